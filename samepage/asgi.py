"""A whole ASGI application: static files, the project's pages and Samepage's sockets."""

from typing import Any
from urllib.parse import urlsplit

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.contrib.staticfiles.handlers import ASGIStaticFilesHandler
from django.core.asgi import get_asgi_application
from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils.module_loading import import_string
from servestatic import ServeStaticASGI

from samepage_core.options import reloading


class SourceFiles(ASGIStaticFilesHandler):
    """Static files from where they are edited. Browsers must ask again each time."""

    def serve(self, request: HttpRequest) -> HttpResponse | FileResponse:
        response = super().serve(request)
        response["Cache-Control"] = "no-cache"
        return response


def with_static_files(inner: Any) -> Any:
    if settings.DEBUG or reloading():
        return SourceFiles(inner)
    # By its path alone, where a CDN would fetch it.
    return ServeStaticASGI(inner, root=settings.STATIC_ROOT, prefix=urlsplit(settings.STATIC_URL).path)


application = ProtocolTypeRouter(
    {
        "http": with_static_files(get_asgi_application()),
        # By name, because consumers import models, which need the set-up above.
        "websocket": URLRouter(import_string("samepage.routing.websocket_urlpatterns")),
    }
)

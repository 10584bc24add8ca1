"""A whole ASGI application: static files, the project's pages and Samepage's sockets."""

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.contrib.staticfiles.handlers import ASGIStaticFilesHandler
from django.core.asgi import get_asgi_application
from django.utils.module_loading import import_string
from servestatic import ServeStaticASGI

pages = get_asgi_application()
application = ProtocolTypeRouter(
    {
        "http": ASGIStaticFilesHandler(pages)
        if settings.DEBUG
        else ServeStaticASGI(pages, root=settings.STATIC_ROOT, prefix=settings.STATIC_URL),
        # By name, because consumers import models, which need the set-up above.
        "websocket": URLRouter(import_string("samepage.routing.websocket_urlpatterns")),
    }
)

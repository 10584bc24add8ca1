"""What a page fetches from the site itself: `client.js`, the tags, and modules that no storage may serve."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from widgets.browser import assets

JAVASCRIPT = "text/javascript; charset=utf-8"


@require_safe
@cache_control(max_age=300)
def client_script(request: HttpRequest) -> HttpResponse:
    """Not a static file's address, so that the script finds the API beside itself under any prefix."""
    return HttpResponse(assets.source("samepage/host/client.js"), content_type=JAVASCRIPT)


@require_safe
@gzip_page
def script(request: HttpRequest, version: str, name: str) -> HttpResponse:
    """One version names all of the modules, so that a browser never mixes those of two releases."""
    if name not in assets.script_names():
        raise Http404
    lasts = version == assets.version() and not assets.are_edited()
    headers = {"Cache-Control": "public, max-age=31536000, immutable" if lasts else "no-cache"}
    return HttpResponse(assets.source(name), content_type=JAVASCRIPT, headers=headers)


@require_safe
@never_cache
def tags(request: HttpRequest) -> HttpResponse:
    """Empty for a visitor who is not signed in."""
    return render(request, "samepage/host/embed.html")

"""What a page that no Django template renders fetches instead of using the tags."""

from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_safe


@require_safe
@cache_control(max_age=300)
def client_script(request: HttpRequest) -> HttpResponse:
    """Not a static file's address, so that the script finds the API beside itself under any prefix."""
    script = Path(str(finders.find("samepage/host/client.js"))).read_bytes()
    return HttpResponse(script, content_type="text/javascript; charset=utf-8")


@require_safe
@never_cache
def tags(request: HttpRequest) -> HttpResponse:
    """Empty for a visitor who is not signed in."""
    return render(request, "samepage/host/embed.html")

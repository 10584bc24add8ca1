from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from samepage.models import Link


def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = Link.find(secret)
    if not (link and link.user and link.user.is_active and link.spend()):
        raise Http404
    login(request, link.user, settings.AUTHENTICATION_BACKENDS[0])
    return redirect(settings.LOGIN_REDIRECT_URL)

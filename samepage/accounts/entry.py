"""Ways in: a password, or a one-time link."""

import time

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from samepage.models import Link
from samepage_core.users import User

from . import forms, links, throttle


class SignIn(LoginView):
    template_name = "samepage/accounts/sign_in.html"
    form_class = forms.SignInForm

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        return throttle.mark(super().form_invalid(form), form)


@login_not_required
@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = Link.find(secret)
    if link and link.user is None and not links.admins().exists():
        return set_up_admin(request, link)
    if link and link.user and link.user.is_active and link.spend():
        response = enter(request, link.user)
        request.session[links.FOLLOWED_AT] = time.time()
        return response
    return spent(request)


def set_up_admin(request: HttpRequest, link: Link) -> HttpResponse:
    form = forms.AdminForm(request.POST or None)
    if not form.is_valid():
        return render(request, "samepage/accounts/set_up.html", {"form": form})
    with transaction.atomic():
        if not link.spend():
            return spent(request)
        Link.objects.filter(user=None).delete()
        user = form.save()
    return enter(request, user)


def enter(request: HttpRequest, user: User) -> HttpResponse:
    login(request, user, settings.AUTHENTICATION_BACKENDS[0])
    # Django's default is a page that few projects have.
    chosen = settings.is_overridden("LOGIN_REDIRECT_URL")  # type: ignore[misc]
    return redirect(settings.LOGIN_REDIRECT_URL if chosen else "/")


def spent(request: HttpRequest) -> HttpResponse:
    return render(request, "samepage/accounts/link_spent.html", status=410)

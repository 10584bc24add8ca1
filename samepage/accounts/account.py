"""The pages on which users look after their own account."""

from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import LogoutView
from django.db import transaction
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from samepage.models import Token
from samepage_core.errors import Refused
from samepage_core.files import downloads
from samepage_core.users import SignedInRequest
from widgets.templatetags.samepage import DEPARTED

from . import admins, archive, forms, links, throttle


@login_required
@never_cache
def overview(request: SignedInRequest) -> HttpResponse:
    form, secret = forms.TokenForm(request.POST or None), None
    if form.is_valid():
        try:
            secret = Token.issue(request.user, form.cleaned_data["name"], unique=True)
            form = forms.TokenForm()
        except Refused as refusal:
            form.add_error(None, str(refusal))
    tokens = Token.objects.filter(user=request.user).order_by("-created")
    context = {"form": form, "secret": secret, "tokens": tokens}
    return render(request, "samepage/accounts/account.html", context)


@login_required
@require_POST
def revoke_token(request: SignedInRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=token_id, user=request.user)
    token.delete()
    messages.success(request, f"Revoked {token.name}.")
    return redirect("samepage:account")


@login_required
@sensitive_post_parameters()
def change_password(request: SignedInRequest) -> HttpResponse:
    form = forms.PasswordForm(request)
    if not form.is_valid():
        return throttle.mark(render(request, "samepage/accounts/password.html", {"form": form}), form)
    update_session_auth_hash(request, form.save())
    request.session.pop(links.FOLLOWED_AT, None)
    throttle.forgive(request.user.get_username())
    messages.success(request, "Your password is changed, and other browsers are signed out.")
    return redirect("samepage:account")


@login_required
@never_cache
@require_safe
def export(request: SignedInRequest) -> FileResponse:
    return downloads.zipped(request, "samepage-export.zip", archive.entries(request.user))


def _discard_drafts(request: HttpRequest) -> None:
    """The form names their owner, since a session that has expired no longer does."""
    if owner := request.POST.get("draft_owner"):
        request.session[DEPARTED] = owner


class SignOut(LogoutView):
    next_page = "samepage:sign_in"

    def post(self, request: HttpRequest, *args: object, **kwargs: object) -> HttpResponse:
        response = super().post(request, *args, **kwargs)
        _discard_drafts(request)
        return response


@login_required
@sensitive_post_parameters()
def erase(request: SignedInRequest) -> HttpResponse:
    form = forms.EraseForm(request)
    confirmed = form.is_valid()
    with transaction.atomic():
        if admins.are_the_last([request.user]):
            return render(request, "samepage/accounts/erase.html", {"only_admin": True})
        if not confirmed:
            return throttle.mark(render(request, "samepage/accounts/erase.html", {"form": form}), form)
        request.user.delete()
    logout(request)
    _discard_drafts(request)
    messages.success(request, "Your account and all of its data are erased.")
    return redirect("samepage:sign_in")

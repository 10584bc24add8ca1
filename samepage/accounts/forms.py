from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth import get_user_model
from django.http import HttpRequest

from samepage_core.users import SignedInRequest, User

from . import links, throttle

Account = get_user_model()


class SignInForm(auth_forms.AuthenticationForm):
    request: HttpRequest

    def clean(self) -> dict[str, object]:
        if self.errors:
            return self.cleaned_data
        with throttle.attempt(self.request, self.cleaned_data["username"]):
            return super().clean()


class AdminForm(auth_forms.BaseUserCreationForm):
    class Meta:
        model = Account
        fields = [Account.USERNAME_FIELD]
        fields += [name for name in Account.REQUIRED_FIELDS if not getattr(Account, name).field.blank]

    def save(self, commit: bool = True) -> User:
        self.instance.is_staff = self.instance.is_superuser = True
        return super().save(commit)


class TokenForm(forms.Form):
    name = forms.CharField(label="Token name", max_length=80, help_text="What will use it.")


class Confirmed(forms.Form):
    """Asks for the current password, if the account has one."""

    password = forms.CharField(
        label="Current password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: SignedInRequest, **kwargs: Any) -> None:
        super().__init__(data=request.POST if request.method == "POST" else None, **kwargs)
        self.request, self.user = request, request.user
        self.order_fields(["password"])
        if not self.user.has_usable_password():
            del self.fields["password"]

    def clean(self) -> dict[str, object] | None:
        if password := self.cleaned_data.get("password"):
            with throttle.attempt(self.request, self.user.get_username()):
                if not self.user.check_password(password):
                    raise forms.ValidationError("That is not your current password.")
        return super().clean()


class PasswordForm(Confirmed, auth_forms.SetPasswordForm):
    def __init__(self, request: SignedInRequest) -> None:
        super().__init__(request, user=request.user)
        if links.followed_lately(request):
            self.fields.pop("password", None)


class EraseForm(Confirmed):
    username = forms.CharField(label="Type your username to confirm")

    def clean_username(self) -> None:
        if self.cleaned_data["username"] != self.user.get_username():
            raise forms.ValidationError("That is not your username.")

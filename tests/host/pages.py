"""Pages as a host would have them, served by the suite's own site."""

from django import forms
from django.core.validators import RegexValidator
from django.urls import path
from django.views.generic import FormView, TemplateView


class SignUpForm(forms.Form):
    name = forms.CharField(label="Full name")
    plan = forms.ChoiceField(choices=[("s", "Starter"), ("t", "Team")])
    email = forms.EmailField()
    tax_id = forms.CharField(required=False, validators=[RegexValidator(r"^\d+$", "%(value)s has letters.")])
    word = forms.CharField(label="Password", widget=forms.PasswordInput(render_value=True), required=False)
    referrer = forms.CharField(widget=forms.HiddenInput, initial="partner-7731", required=False)

    def clean_email(self):
        if (email := self.cleaned_data["email"]).endswith("@taken.example"):
            raise forms.ValidationError(f"{email} is already registered.")
        return email


def page(name, view=TemplateView, **options):
    """A host's own policy may allow inline scripts and styles."""
    render = view.as_view(template_name=f"host/{name}.html", **options)

    def respond(request):
        response = render(request)
        response["Content-Security-Policy"] = "default-src 'self' 'unsafe-inline' data:"
        return response

    return path(f"{name}/", respond)


urlpatterns = [
    page("form", FormView, form_class=SignUpForm, success_url="/test/host/plain/"),
    *map(page, ["labels", "plain", "script"]),
]

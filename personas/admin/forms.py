"""The admin's forms. Each refuses a value that would be stored and then have no effect."""

from django import forms

from samepage_core.errors import NotFound
from uistate.models import WidgetState
from uistate.wording import words
from widgets import registry

from ..models import EVERY_TYPE, Persona, Subscription
from ..noticing import UNWATCHED
from ..providers.keys.probe import MODEL_NAME
from ..providers.table import PROVIDERS, named
from ..roster import shipped


def known_type(text: str) -> str | None:
    """The widget type that an operator means by its kind or its label, in any spelling."""
    if text == EVERY_TYPE or text in registry:
        return text
    published = set(WidgetState.objects.order_by().values_list("widget_type", flat=True).distinct())
    if text in published:
        return text
    # Later ones win: a kind before a label, and the site's own widgets before published ones.
    spellings = {words(kind): kind for kind in published}
    spellings |= {words(widget.declared.label): kind for kind, widget in registry.items()}
    spellings |= {words(kind): kind for kind in registry}
    return spellings.get(words(text))


class PersonaForm(forms.ModelForm):
    def clean_handle(self) -> str:
        handle = self.cleaned_data["handle"]
        if twin := Persona.objects.filter(handle__iexact=handle).exclude(pk=self.instance.pk).first():
            raise forms.ValidationError(f"{twin.name} is already @{twin.handle}, and mentions ignore case.")
        return handle

    def clean_model(self) -> str:
        if not (text := self.cleaned_data["model"]):
            return ""
        provider_name, _, model = (part.strip() for part in text.partition(":"))
        try:
            provider = named(provider_name)
        except NotFound:
            raise forms.ValidationError(
                f"Write the provider first, as in openai:gpt-4o. The providers are {', '.join(PROVIDERS)}."
            ) from None
        if not provider.url:
            raise forms.ValidationError(f"{provider.name} has no address. Set one in PROVIDER_URLS first.")
        if model and not MODEL_NAME.fullmatch(model):
            raise forms.ValidationError("A model's name has only letters, digits and . / : @ + _ -.")
        return f"{provider.slug}:{model}" if model else provider.slug

    def clean(self) -> dict[str, object]:
        given = self.cleaned_data
        if given.get("outside"):
            if given.get("model"):
                self.add_error("model", "An outside persona's program answers, so it has no model here.")
            account = given.get("account")
            if account and not account.is_active and not shipped.was_enrolled(account):
                self.add_error("account", "This account is inactive, so its token would be refused.")
        return super().clean() or given


class SubscriptionForm(forms.ModelForm):
    def clean_widget_type(self) -> str:
        """An unknown type stands, because a front end may publish it later."""
        text = self.cleaned_data["widget_type"]
        kind = known_type(text) or text
        if kind in UNWATCHED:
            raise forms.ValidationError(
                f"No persona can watch {kind}: it shows what personas say and see, so that would be a loop."
            )
        return kind

    def clean(self) -> dict[str, object]:
        given = self.cleaned_data
        persona, kind = given.get("persona"), given.get("widget_type")
        if persona and kind and persona.enabled and not persona.outside:
            same = Subscription.objects.filter(
                widget_type=kind, persona__enabled=True, persona__outside=False
            )
            if rival := same.exclude(persona_id=persona.pk).exclude(pk=self.instance.pk).first():
                self.add_error(
                    "widget_type",
                    f"{rival.persona.name} already watches {kind}, and a type has one watcher. "
                    "Remove it there first.",
                )
        return super().clean() or given

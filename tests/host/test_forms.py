from unittest import mock

import pytest
from django import forms
from django.contrib.auth.forms import SetPasswordForm
from django.core.exceptions import ValidationError as Invalid
from django.core.validators import MaxValueValidator
from django.template import RequestContext, Template, TemplateSyntaxError
from django.urls import ResolverMatch
from django.utils import translation
from django.utils.html import format_html
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from uistate.models import WidgetState
from uistate.screen import screen
from widgets.pages import reading, specs
from widgets.pages.errors import UNKNOWN

from .chatting import ask
from .pages import SignUpForm

FILLED = {"name": "Ada", "plan": "t", "email": "ada@example.org"}


def seen(owner, page):
    widgets = screen(owner.pk, page.evaluate("Samepage.tab")).widgets
    return {widget.label: widget.state for widget in widgets if not widget.frame}


def stored(owner):
    return str(list(WidgetState.objects.filter(user=owner).values()))


def shared(form, *names):
    """As if this module were the view's."""
    return reading.django_form(form, list(names), [], __name__)


def test_only_chosen_fields_are_shared_and_never_a_password_or_a_hidden_one():
    form = SignUpForm(FILLED | {"word": "hunter-two", "referrer": "partner-7731", "tax_id": "4111"})
    form.fields["tax_id"].widget.attrs["autocomplete"] = "cc-number"
    entered = shared(form, "name", "plan", "word", "referrer", "tax_id")["entered"]
    assert entered == {"Full name": "Ada", "Plan": "Team"}
    with pytest.raises(TemplateSyntaxError, match="no field 'nmae'"):
        shared(form, "nmae")


@pytest.mark.parametrize("name", ["card_number", "cvv", "api_key", "billing-cvv", "card[cvc]"])
def test_a_secret_name_is_not_shared_from_a_plain_form(open_tab, owner, name):
    tab = open_tab(owner, f'{{% samepage_share id="pay" fields="city {name}" %}}')
    assert tab.soup.select_one(".sp-shared")["data-chosen"] == "city"
    fields = [
        {"name": "city", "label": "City", "value": "Oslo"},
        {"name": name, "label": "Card", "value": "7"},
    ]
    tab.send("pay", "report", fields=fields)
    assert tab.seen("pay").state["entered"] == {"City": "Oslo"}


@given(st.text(min_size=1).map(lambda text: f"zq{text}qz").filter(lambda text: "\0" not in text))
def test_an_error_does_not_quote_an_unchosen_value(value):
    form = SignUpForm(FILLED | {"tax_id": value, "email": "Grace@taken.example"})
    assert shared(form, "name")["errors"] == [
        "Email: [redacted] is already registered.",
        "Tax id: [redacted] has letters.",
    ]


QUOTING = [
    (
        lambda value: Invalid(f"{value}さんはすでに登録されています。"),
        "[redacted]さんはすでに登録されています。",
    ),
    (lambda value: Invalid(f"No bank has {value.replace(' ', '').upper()}."), "No bank has [redacted]."),
    (lambda value: Invalid(f"Try {value}2 instead."), "Try [redacted]2 instead."),
    (lambda value: Invalid(f"{value} is weak, sorry.", "password_weak"), "[redacted] is weak, sorry."),
    (lambda value: Invalid("It ends in %(end)s.", params={"end": value[-4:]}), "It ends in [redacted]."),
    (lambda value: Invalid(format_html("<b>{}</b> is in use.", value)), "[redacted] is in use."),
    (lambda value: Invalid(format_lazy("{} {}", value, gettext_lazy("is taken.")), "taken"), UNKNOWN),
    (lambda value: Invalid(gettext_lazy(value[::-1]), "invalid"), UNKNOWN),
    (lambda value: "Card was declined", "Card was declined"),
]


@pytest.mark.parametrize(("field", "label"), [("tax_id", "Tax id: "), ("name", "Full name: "), (None, "")])
@pytest.mark.parametrize(("error", "told"), QUOTING)
def test_only_the_words_of_the_source_code_are_shared(field, label, error, told):
    form = SignUpForm(FILLED | {"word": "de89 3704 山田"})
    form.add_error(field, error(form.data["word"]))
    assert shared(form, "name")["errors"] == [label + told]


def test_a_chosen_value_may_be_quoted_and_anything_if_all_are_chosen():
    assert shared(SignUpForm(FILLED | {"tax_id": "12x"}), "tax_id")["errors"] == ["Tax id: 12x has letters."]
    form = type("Seats", (forms.Form,), {"seats": forms.IntegerField()})({"seats": 9})
    form.add_error("seats", f"Only {2 + 2} are left.")
    assert shared(form, "seats")["errors"] == ["Seats: Only 4 are left."]


@pytest.mark.parametrize("language", ["en", "de", "ru", "ja"])
def test_djangos_own_errors_are_shared_in_the_users_language(owner, language):
    class Account(forms.ModelForm):
        code = forms.CharField(min_length=5)
        age = forms.IntegerField(min_value=18)
        born = forms.DateField()
        city = forms.CharField()

        class Meta:
            model = type(owner)
            fields = ["username"]

    with translation.override(language):
        form = Account({"username": owner.username, "code": "abc", "age": "7", "born": "soon"})
        told = [error.partition(": ")[2] for error in shared(form)["errors"]]
        assert told == [form.errors[name][0].replace("3", "[redacted]") for name in form.fields]


@pytest.mark.parametrize(
    ("salary", "loan", "told"),
    [
        ("81234", "90000", "Ensure this value is less than or equal to [redacted]."),
        ("1000", "90000", "Ensure this value is less than or equal to [redacted]."),
        ("81234", "100001", "Ensure this value is less than or equal to 100000."),
        ("81234", "999", "Ensure this value is greater than or equal to 1000."),
        ("81234", "1000.123", "Ensure that there are no more than 2 decimal places."),
    ],
)
def test_a_limit_is_shared_only_if_the_forms_class_declares_it(salary, loan, told):
    class Loan(forms.Form):
        salary = forms.IntegerField()
        loan = forms.DecimalField(min_value=1000, decimal_places=2, validators=[MaxValueValidator(100_000)])

        def clean_loan(self):
            MaxValueValidator(self.cleaned_data["salary"])(self.cleaned_data["loan"])

    assert shared(Loan({"salary": salary, "loan": loan}))["errors"] == [f"Loan: {told}"]


def test_a_passwords_errors_are_shared_without_it(owner):
    form = SetPasswordForm(owner, {"new_password1": "password", "new_password2": "password"})
    (error,) = shared(form)["errors"]
    assert error.endswith("This password is too common.")


def test_an_error_that_the_view_adds_is_shared(rf, owner):
    request, form = rf.get("/"), SignUpForm(FILLED)
    request.user, request.resolver_match = owner, ResolverMatch(shared, (), {})
    form.add_error(None, "Card was declined")
    with mock.patch.object(specs, "of_tag", wraps=specs.of_tag) as placed:
        Template("{% load samepage %}{% samepage_share form %}").render(
            RequestContext(request, {"form": form})
        )
    assert placed.call_args.args[-1]["errors"] == ["Card was declined"]


def test_a_label_does_not_give_away_an_unchosen_value(open_page, owner, eventually):
    page = open_page(owner, "/test/host/labels/")
    page.get_by_label("Salary").fill("87654")
    page.get_by_label("Bonus").fill("4321")
    page.get_by_role("button", name="Apply").click()
    eventually(lambda: len(seen(owner, page)["Job"]["errors"]) == 2)
    assert seen(owner, page)["Job"]["errors"] == ["salary: This is not valid.", "Bonus: This is not valid."]


def test_a_tag_that_fits_two_forms_reads_neither(open_page, owner, eventually):
    page = open_page(owner, "/test/host/labels/")
    page.get_by_label("Private note").fill("Quokka")
    page.get_by_label("City").fill("Oslo")
    eventually(lambda: seen(owner, page)["Job"]["entered"] == {"City": "Oslo"})
    assert seen(owner, page)["Note"]["entered"] == {}


def test_a_form_is_followed_through_typing_and_the_hosts_own_htmx(open_page, owner, eventually):
    page = open_page(owner, "/test/host/form/")
    page.get_by_label("Full name").fill("Ada Byron")
    page.get_by_label("Plan").select_option("Team")
    page.get_by_label("Password").fill("hunter-two")
    eventually(lambda: seen(owner, page).get("Sign-up", {}).get("entered", {}).get("Plan") == "Team")
    assert seen(owner, page)["Sign-up"]["entered"] == {"Full name": "Ada Byron", "Plan": "Team"}

    page.get_by_role("button", name="Join").click()
    expect(ask(page, "Why won't this submit?")).to_contain_text("Email: This field is required")

    page.get_by_label("Email").fill("grace@taken.example")
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_role("main")).to_contain_text("already registered")
    expect(ask(page, "Why won't this submit?")).to_contain_text("already registered")
    assert page.evaluate("htmx.version") == "2.0.11"

    page.get_by_label("Email").fill("grace@free.example")
    eventually(lambda: seen(owner, page)["Sign-up"]["errors"] == [])
    assert not [value for value in ("grace", "hunter", "partner-7731") if value in stored(owner)]

    page.get_by_role("link", name="Delivery").click()
    expect(page.get_by_role("heading", name="Delivery")).to_be_visible()
    expect(page.locator("#sp-panel")).to_be_visible()
    expect(ask(page, "What is the carrier?")).to_contain_text("Night Owl Post")
    assert set(seen(owner, page)) == {"Address", "Order 1042"}


def test_a_plain_page_shares_the_same_way(open_page, owner):
    page = open_page(owner, "/test/host/plain/")
    page.get_by_label("Secret word").fill("hunter-two")
    page.get_by_label("Secret word").evaluate("(box) => box.type = 'text'")
    page.get_by_label("Door code").fill("sesame")
    page.get_by_label("City").fill("Lisbon")
    page.get_by_role("button", name="Save").click()
    expect(ask(page, "Why won't this submit?")).to_contain_text("Door code")
    expect(ask(page, "Which city did I enter?")).to_contain_text("Lisbon")
    assert seen(owner, page)["Address"]["entered"] == {"City": "Lisbon"}
    assert seen(owner, page)["Order 1042"]["details"]["buyer"] == owner.get_username()
    assert not [value for value in ("sesame", "hunter") if value in stored(owner)]


def test_a_hosts_own_tests_can_ask_without_a_browser(open_tab, owner, ask_persona):
    tab = open_tab(owner, '{% samepage_share title="Order" errors="The card was declined." %}')
    assert "The card was declined" in ask_persona(tab, "What is wrong?").text

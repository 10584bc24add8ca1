import pytest
from django import forms
from django.contrib.auth.forms import SetPasswordForm
from django.template import TemplateSyntaxError
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from uistate.models import WidgetState
from uistate.screen import screen
from widgets.pages import reading

from .chatting import ask
from .pages import SignUpForm

FILLED = {"name": "Ada", "plan": "t", "email": "ada@example.org"}


def seen(owner, page):
    widgets = screen(owner.pk, page.evaluate("Samepage.tab")).widgets
    return {widget.label: widget.state for widget in widgets if not widget.frame}


def stored(owner):
    return str(list(WidgetState.objects.filter(user=owner).values()))


def test_only_chosen_fields_are_shared_and_never_a_password_or_a_hidden_one():
    form = SignUpForm(FILLED | {"word": "hunter-two", "referrer": "partner-7731"})
    shared = reading.django_form(form, ["name", "plan", "word", "referrer"], [])
    assert shared["entered"] == {"Full name": "Ada", "Plan": "Team"}
    with pytest.raises(TemplateSyntaxError, match="no field 'nmae'"):
        reading.django_form(form, ["nmae"], [])


@given(st.text(min_size=1).map(lambda text: f"zq{text}qz").filter(lambda text: "\0" not in text))
def test_an_error_does_not_quote_an_unchosen_value(value):
    form = SignUpForm(FILLED | {"tax_id": value, "email": "Grace@taken.example"})
    assert reading.django_form(form, ["name"], [])["errors"] == [
        "Email: [redacted] is already registered.",
        "Tax id: [redacted] has letters.",
    ]


def test_an_error_does_not_quote_a_part_of_one_or_another_field():
    form = SignUpForm(FILLED | {"tax_id": "5500123499", "word": "Correct Horse"})
    form.add_error("name", "This does not match the id ending in 3499.")
    form.add_error(None, forms.ValidationError("%(word)s is weak.", params={"word": "CORRECT HORSE"}))
    form.add_error(None, "We do not deliver to example.org.")
    assert reading.django_form(form, ["name"], [])["errors"] == [
        "[redacted] is weak.",
        "We do not deliver to [redacted].",
        "Full name: This does not match the id ending in [redacted].",
    ]


class LoanForm(forms.Form):
    born = forms.DateField()
    income = forms.DecimalField()
    status = forms.ChoiceField(choices=[("w", "Widowed"), ("s", "Single")])

    def clean_born(self):
        raise forms.ValidationError(f"{self.cleaned_data['born']:%A the 4th of %B, '%y} is too recent.")


def test_an_error_does_not_quote_one_in_other_words():
    form = LoanForm({"born": "2011-03-04", "income": "41249.6", "status": "w"})
    form.add_error(None, "€41,250 is under the 60,000 that widowed applicants need.")
    assert reading.django_form(form, [], [])["errors"] == [
        "€[redacted] is under the 60,000 that [redacted] applicants need.",
        "Born: [redacted] the [redacted] of [redacted], '[redacted] is too recent.",
    ]


def test_parts_of_an_amount_are_masked_however_it_is_rounded_or_written():
    form = LoanForm({"born": "2011-03-04", "income": "41249.6", "status": "w"})
    form.add_error(None, "About 41,000, or 41.249,60 exactly.")
    assert reading.django_form(form, [], [])["errors"][0] == "About [redacted],000, or [redacted] exactly."


def test_masking_does_not_give_a_password_away(owner):
    form = SetPasswordForm(owner, {"new_password1": "password", "new_password2": "password"})
    (error,) = reading.django_form(form, [], [])["errors"]
    assert error.endswith("This password is too common.")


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

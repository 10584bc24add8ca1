"""What is typed into any widget's form, and what fast clicks do."""

import re

import pytest
from playwright.sync_api import expect

from tests import network
from tests.widgets.notes.test_browser import press
from tests.widgets.test_browser import online


@pytest.fixture
def visit(open_page, owner):
    network.attach(open_page(owner, "/healthz", strict=False))
    return lambda path, **options: online(open_page(owner, path, **options))


def test_leaving_asks_while_a_command_is_unanswered_or_a_form_is_unsent(visit):
    page = visit("/test/shop/")
    page.get_by_label("Item").fill("Pen")
    assert network.would_ask(page)
    network.lose_everything(page)
    page.get_by_role("button", name="Add").click()
    assert network.would_ask(page)
    network.restore(page)
    page.evaluate("Samepage.settled()")
    assert not network.would_ask(page)


def test_the_next_message_survives_the_delivery_of_one_sent_offline(visit):
    page = visit("/w/", strict=False)
    box = page.get_by_label("Message", exact=True)
    page.context.set_offline(True)
    expect(page.locator("html")).to_have_attribute("sp-status", "offline")
    box.press_sequentially("hello\nand next")
    page.context.set_offline(False)
    expect(page.locator(".sp-chat-question")).to_have_text("You: hello")
    expect(box).to_have_value("and next")


def test_a_refused_message_returns_ahead_of_the_next(visit):
    page = visit("/w/")
    box = page.get_by_label("Message", exact=True)
    box.evaluate("box => box.form.setAttribute('sp-submit', 'unknown')")
    network.lose_everything(page)
    box.press_sequentially("first\nsecond")
    network.restore(page)
    expect(box).to_have_value("first\nsecond")


def test_each_half_of_a_double_click_counts_on_a_counter(visit):
    page = visit("/test/counter/")
    page.get_by_role("button", name="Mark").click(click_count=3)
    expect(page.locator("#sp-tally p")).to_have_text("Count 3 |||")
    page.get_by_role("button", name="Mark").evaluate("button => button.setAttribute('sp-once', '')")
    page.get_by_role("button", name="Mark").dblclick()
    page.evaluate("Samepage.settled()")
    expect(page.locator("#sp-tally p")).to_have_text("Count 4 ||||")


def test_a_double_click_adds_one_widget(visit):
    page = visit("/")
    widgets = page.locator("[sp-kind=quick-links]")
    before = widgets.count()
    page.get_by_role("button", name="Add widget").click()
    page.locator(":popover-open [sp-value-kind=quick-links]").dblclick()
    page.evaluate("Samepage.settled()")
    expect(widgets).to_have_count(before + 1)


def test_errors_do_not_pile_up_and_go_at_the_next_click(visit):
    page = visit("/test/counter/")
    page.evaluate("for (const text of 'abcde') Samepage.toast(text, {error: true})")
    assert page.get_by_role("alert").all_inner_texts() == ["c", "d", "e"]
    page.get_by_role("button", name="Mark").click()
    assert page.get_by_role("alert").count() == 0


def test_an_unsent_message_and_capture_return_in_a_later_tab(visit):
    page = visit("/")
    page.get_by_label("Message", exact=True).fill("half a question")
    page.get_by_role("button", name="Capture").click()
    page.get_by_label("Note", exact=True).fill("half a note")
    page.evaluate("Samepage.settled()")
    assert not network.would_ask(page)
    page.close()
    page = visit("/")
    expect(page.get_by_label("Message", exact=True)).to_have_value("half a question")
    expect(page.get_by_label("Note", exact=True)).to_have_value("half a note")
    page.goto("/w/")
    online(online(page).reload() and page)
    expect(page.get_by_label("Message", exact=True)).to_have_value("half a question")
    expect(page.locator("#capture textarea")).to_have_value("half a note")


def test_a_widget_that_fails_to_load_keeps_its_form_and_its_commands(visit, owner):
    page = visit("/test/review/")
    network.lose_everything(page)
    page.get_by_label("Text").fill("first")
    press(page, "Send")
    page.get_by_label("Aside").fill("jotted")
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Would buy again").check()
    press(page, "Mark")
    type(owner).objects.filter(pk=owner.pk).update(first_name="down")
    network.restore(page)
    expect(page.locator("#sp-tally p")).to_have_text("Count 1 |")
    press(page, "Try again")
    page.evaluate("Samepage.settled()")
    assert page.get_by_role("alert").all_inner_texts() == ["Review failed to load. The shop is down."]
    assert network.would_ask(page)
    type(owner).objects.filter(pk=owner.pk).update(first_name="")
    press(page, "Try again")
    expect(page.locator("output")).to_have_text("first/jotted")
    expect(page.get_by_label("Name")).to_have_value("Ada")
    expect(page.get_by_label("Would buy again")).to_be_checked()


def test_a_draft_returns_to_its_own_control_and_no_other(visit):
    page = visit("/test/review/?product=1")
    page.get_by_label("Stars").fill("2")
    assert network.would_ask(page)
    page.get_by_label("Text").fill("Too dim")
    press(page, "Toggle")
    expect(page.get_by_label("Text")).to_have_count(0)
    press(page, "Toggle")
    expect(page.get_by_label("Text")).to_have_value("Too dim")
    network.lose_everything(page)
    page.get_by_label("Aside").fill("jotted")
    page.close()
    expect(visit("/test/review/?product=2").get_by_label("Text")).to_have_value("")
    page = visit("/test/review/?product=1")
    expect(page.get_by_label("Text")).to_have_value("Too dim")
    expect(page.locator("output")).to_have_text("/jotted")
    assert page.evaluate("localStorage.length") == 1


def type_through_a_reconnect(page, before, after):
    page.keyboard.type(before)
    network.restore(page)
    page.evaluate("Samepage.settled()")
    page.keyboard.type(after)
    page.evaluate("Samepage.flush(), Samepage.settled()")


def test_a_late_reply_leaves_the_focus_where_the_user_is_typing(visit):
    page = visit("/w/")
    for box in (page.get_by_label("Message", exact=True), page.get_by_label("Filter notes")):
        network.lose_everything(page)
        press(page, "New note")
        press(page, "Chat options")
        box.click()
        type_through_a_reconnect(page, "what is ", "the budget")
        expect(box).to_have_value("what is the budget")
    expect(page.get_by_label("Title", exact=True)).to_have_value(re.compile("^Untitled"))


def test_a_late_reply_closes_no_dialog_and_removes_no_form_that_is_typed_in(visit, owner):
    page = visit("/")
    press(page, "Capture")
    page.keyboard.type("Idea")
    network.lose_everything(page)
    page.keyboard.press("Control+Enter")
    type_through_a_reconnect(page, "And ", "another")
    expect(page.get_by_label("Note", exact=True)).to_have_value("And another")
    page.keyboard.press("Escape")

    links = page.locator("[sp-kind=quick-links] li")
    before = links.count()
    press(page, "Add link")
    expect(page.get_by_label("Address")).to_be_focused()
    network.lose_everything(page)
    links.locator("[sp-click=edit]").first.click()
    page.get_by_label("Address").click()
    type_through_a_reconnect(page, "example.", "org")
    page.get_by_label("Message", exact=True).click()
    expect(page.get_by_label("Address")).to_have_value("example.org")
    press(page, "Save link")
    expect(links).to_have_count(before + 1)
    expect(page.get_by_label("Address")).to_have_count(0)


def test_a_message_is_shown_while_it_waits(visit):
    page = visit("/w/")
    network.lose_everything(page)
    page.get_by_label("Message", exact=True).press_sequentially("hello\n")
    expect(page.locator(".sp-chat-sending")).to_have_text("hello")
    network.restore(page)
    expect(page.locator(".sp-chat-question")).to_have_text("You: hello")
    expect(page.locator(".sp-chat-sending")).to_be_hidden()


def test_signing_out_asks_before_it_discards_drafts(visit):
    page = visit("/w/")
    page.get_by_label("Message", exact=True).fill("half a question")
    press(page, "Account and theme")
    page.once("dialog", lambda dialog: dialog.dismiss())
    press(page, "Sign out")
    assert page.evaluate("localStorage.length") == 1
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Sign out")
    page.wait_for_url("**/sign-in/")
    assert page.evaluate("localStorage.length") == 0


def test_a_sign_out_that_never_happened_discards_nothing_later(visit):
    page = visit("/w/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Message", exact=True).fill("half a question")
    page.evaluate("addEventListener('submit', (event) => event.preventDefault())")
    press(page, "Account and theme")
    press(page, "Sign out")
    page.context.clear_cookies()
    page.goto("/accounts/sign-in/")
    assert page.evaluate("localStorage.length") == 1


def test_erasing_an_account_discards_its_drafts_unless_it_is_refused(visit, owner):
    page = visit("/w/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Message", exact=True).fill("half a question")
    page.goto("/accounts/erase/")
    for answer, drafts in [("wrong", 1), (owner.get_username(), 0)]:
        page.locator("main input:not([type=hidden])").fill(answer)
        with page.expect_navigation():
            press(page, "Erase my account")
        assert page.evaluate("localStorage.length") == drafts


def test_drafts_outlast_a_session_but_neither_their_account_nor_a_month(visit, owner):
    page = visit("/test/review/?product=1")
    page.get_by_label("Text").fill("Too dim")
    page.evaluate("""() => {
        const owner = document.querySelector("meta[name=samepage]").dataset.draftOwner;
        localStorage.setItem(`samepage.drafts.${owner}.form/2`, JSON.stringify({text: "x", keptAt: 0}));
    }""")
    page.reload()
    online(page)
    expect(page.get_by_label("Text")).to_have_value("Too dim")
    assert page.evaluate("localStorage.length") == 1

    session = page.context.cookies()
    page.context.clear_cookies()
    other = page.context.new_page()
    other.goto(page.url.partition("/test/")[0] + "/accounts/")
    assert other.evaluate("localStorage.length") == 1
    page.evaluate("dispatchEvent(new Event('offline'))")
    expect(page.locator(".sp-connection")).to_contain_text("signed out")

    page.context.add_cookies(session)
    page.evaluate("dispatchEvent(new Event('focus'))")
    assert online(page).evaluate("localStorage.length") == 1

    page.close()
    owner.delete()
    other.reload()
    assert other.evaluate("localStorage.length") == 0


def options_of(page):
    page.get_by_role("button", name="Chat options").click()
    return page.locator("[name=rules]")


def test_a_late_reply_leaves_the_text_of_a_field_that_has_lost_the_focus(visit):
    page = visit("/")
    rules = options_of(page)
    page.evaluate("Samepage.settled()")
    network.lose_replies(page)
    rules.press_sequentially("Answer in")
    page.evaluate("Samepage.flush()")
    rules.press_sequentially(" German")
    rules.evaluate("""box => {
        window.shown = [];
        document.addEventListener("sp:updated", () => shown.push(box.value));
        box.blur();
    }""")
    network.restore(page)
    page.evaluate("Samepage.flush(), Samepage.settled()")
    assert set(page.evaluate("shown")) == {"Answer in German"}


def test_another_tabs_edit_replaces_saved_text_and_leaves_unsent_text(visit):
    first, second = visit("/"), visit("/")
    for page, path in ((first, "typed"), (second, "saved")):
        press(page, "Edit Chess puzzles")
        page.locator("[sp-kind=quick-links] [name=url]").fill(f"https://example.org/{path}")
        page.locator("[sp-kind=quick-links] [name=title]").click()
    press(second, "Save link")
    address = first.locator("[sp-kind=quick-links] [name=url]")
    expect(address).to_have_attribute("value", "https://example.org/saved")
    expect(address).to_have_value("https://example.org/typed")

    rules = options_of(first)
    rules.fill("Be brief.")
    first.evaluate("Samepage.flush(), Samepage.settled()")
    options_of(second).fill("Be brief. Answer in German.")
    expect(rules).to_have_value("Be brief. Answer in German.")


def test_half_of_an_emoji_does_not_stop_a_message(visit):
    page = visit("/")
    assert page.evaluate("Samepage.send('chat', 'ask', {text: 'Hello \\ud83d'})")

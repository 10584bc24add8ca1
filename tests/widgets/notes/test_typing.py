"""Typed text survives whatever happens to the network and the page."""

import random
import re
from contextlib import contextmanager

import pytest
from django.db import connection
from playwright.sync_api import expect

from samepage.options import options
from tests import network
from tests.browser import session_cookie
from tests.widgets.test_browser import online
from widgets.notes import queries, writes
from widgets.notes.models import Link

from .test_browser import editor, expect_status, press, switch, title

TITLES = ["Project Plan", "Meeting Notes", "Budget"]
LARGE_NOTE_MS = 90_000
PASTE = "(editor, text) => { editor.value = text; editor.dispatchEvent(new Event('input', {bubbles: true})) }"


@pytest.fixture
def visit(open_page, owner, plan):
    network.attach(open_page(owner, "/healthz", strict=False))
    return lambda: online(open_page(owner, plan.get_absolute_url()))


def append(page, text):
    editor(page).press("Control+End")
    page.keyboard.type(text)


def test_typing_goes_on_where_it_was_though_an_earlier_click_arrives(visit, body):
    page = visit()
    network.lose_everything(page)
    switch(page, "Budget")
    press(page, "New note")
    press(page, "Preview")
    append(page, " before")
    network.restore(page)
    page.keyboard.type(" and all the way through the return of the network", delay=20)
    page.evaluate("Samepage.flush(), Samepage.settled()")
    page.keyboard.type(" and after")
    expect_status(page, "Saved")
    assert body("Project Plan").endswith(
        " before and all the way through the return of the network and after"
    )
    expect(title(page)).to_have_value("Project Plan")
    switch(page, "Budget")
    expect(title(page)).to_have_value("Budget")


@pytest.mark.parametrize("fault", [network.lose_everything, network.lose_replies])
def test_a_tab_closed_in_a_silent_outage_asks_and_a_later_tab_saves_its_text(visit, body, fault):
    page = visit()
    assert not network.would_ask(page)
    fault(page)
    append(page, " one")
    assert network.would_ask(page)
    page.keyboard.type(" two")
    page.close()
    page = visit()
    expect(editor(page)).to_have_value(re.compile(" one two$"))
    expect_status(page, "Saved")
    assert body("Project Plan").endswith(" one two")
    assert (network.would_ask(page), page.evaluate("localStorage.length")) == (False, 0)


@contextmanager
def failing_loads():
    table = Link._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(f"ALTER TABLE {table} RENAME TO away")
        try:
            yield
        finally:
            cursor.execute(f"ALTER TABLE away RENAME TO {table}")


def load_again(page):
    """A mount or a notice may have done so already."""
    page.get_by_role("button", name="Try again").evaluate_all("buttons => buttons[0]?.click()")
    expect(editor(page)).to_be_editable()


def test_typing_goes_on_after_the_workspace_has_failed_to_load(visit, body):
    with failing_loads():
        page = visit()
    load_again(page)
    network.lose_everything(page)
    append(page, " one")
    page.evaluate("Samepage.flush()")
    with failing_loads():
        network.restore(page)
        expect(page.get_by_text("failed to load").first).to_be_visible()
    load_again(page)
    append(page, " two")
    expect_status(page, "Saved")
    assert body("Project Plan").endswith(" one two")


def test_text_that_the_browser_cannot_store_is_not_said_to_be_kept(visit):
    page = visit()
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('Full') } }")
    page.evaluate("window.WebSocket = class { close() {} }, dispatchEvent(new Event('offline'))")
    append(page, " one")
    expect_status(page, "Offline, so keep this tab open")


def test_a_draft_is_not_offered_to_another_user_of_the_browser(visit, owner, stranger, site):
    page = visit()
    network.lose_everything(page)
    append(page, " quince")
    page.context.add_cookies([session_cookie(stranger, site.url)])
    page.goto("/w/")
    online(page).evaluate("Samepage.settled()")
    assert "quince" not in page.content() + editor(page).input_value()
    expect(page.locator("[data-stray]")).to_be_hidden()
    page.context.add_cookies([session_cookie(owner, site.url)])
    expect(editor(visit())).to_have_value(re.compile(" quince$"))


def test_a_refused_title_is_plainly_not_saved_even_after_a_reload(visit):
    page = visit()
    title(page).fill("Budget")
    title(page).press("Enter")
    expect_status(page, "Not saved")
    page.reload()
    expect(page.get_by_role("alert").filter(has_text="already a note")).to_be_visible()
    expect(title(page)).to_have_value("Budget")
    press(page, "Keep the old title")
    expect(title(page)).to_have_value("Project Plan")
    expect_status(page, "Saved")


def test_a_title_typed_just_before_a_reload_is_saved(visit):
    page = visit()
    title(page).fill("Roadmap")
    expect_status(page, "Editing the title")
    page.reload()
    expect(page).to_have_title(re.compile("^Roadmap"))
    expect_status(page, "Saved")


def test_keep_mine_follows_a_rename_that_came_while_offline(visit, owner, plan, body):
    target = writes.create(owner, plan.workspace_id, "Accounts")
    writes.save(owner, plan.pk, "[[Accounts]]", plan.version)
    page = visit()
    network.lose_everything(page)
    append(page, " mine")
    writes.rename(owner, target.pk, "Books")
    network.restore(page)
    expect_status(page, "Not saved")
    press(page, "Keep mine")
    expect_status(page, "Saved")
    assert body("Project Plan") == "[[Books]] mine"


def test_keep_mine_joins_edits_of_different_lines(visit, owner, plan, body):
    saved = writes.save(owner, plan.pk, "One\nTwo", plan.version)
    page = visit()
    network.lose_everything(page)
    append(page, " mine")
    writes.save(owner, plan.pk, "One theirs\nTwo", saved.version)
    network.restore(page)
    expect_status(page, "Not saved")
    page.evaluate("Samepage.settled()")
    assert page.locator(".sp-toast").count() == 0
    press(page, "Keep mine")
    expect_status(page, "Saved")
    assert editor(page).input_value() == body("Project Plan") == "One theirs\nTwo mine"


def test_a_note_of_the_largest_size_is_pasted_reopened_and_edited(visit, body):
    line = '"\\' * 30 + "\x01\x02" * 20 + "😀\n"
    text = line * ((options().MAX_NOTE_BYTES - 1) // len(line.encode()))
    page = visit()
    editor(page).evaluate(PASTE, text)
    expect(page.locator("[data-status]")).to_have_text("Saved", timeout=LARGE_NOTE_MS)
    page.reload(timeout=LARGE_NOTE_MS)
    expect(page.locator("html")).to_have_attribute("sp-status", "online", timeout=LARGE_NOTE_MS)
    append(page, "!")
    expect(page.locator("[data-status]")).to_have_text("Saved", timeout=LARGE_NOTE_MS)
    assert body("Project Plan") == f"{text}!"


@pytest.mark.parametrize(
    ("line", "size"), [('{"a": "b", "c": "d"},\n', 829_000), ("- [ ] A task\n", 244_000)]
)
def test_a_large_note_opens_and_is_previewed(visit, owner, plan, line, size):
    page = visit()
    writes.save(owner, plan.pk, line * (size // len(line)) + "\n# End", plan.version)
    page.locator("[sp-value-view=preview]").dispatch_event("click", timeout=LARGE_NOTE_MS)
    expect(page.locator(".sp-note-preview h1")).to_have_text("End", timeout=LARGE_NOTE_MS)


def test_a_double_click_makes_one_note(visit, owner):
    page = visit()
    for delay in (0, 200):
        page.get_by_role("button", name="New note").dblclick(delay=delay)
        page.evaluate("Samepage.settled()")
        expect(title(page)).to_be_focused()
    assert queries.notes(owner).filter(title__startswith="Untitled").count() == 2


class Typist:
    """Types numbered words, without looking at where they go."""

    def __init__(self, visit, seed):
        self.visit, self.page, self.random = visit, visit(), random.Random(seed)
        self.words = []

    def type_on(self):
        for _ in range(self.random.randint(1, 3)):
            self.words.append(f"w{len(self.words)}x")
            # A word arrives whole, as from an input method, so it is in one note whenever a switch comes.
            self.page.keyboard.insert_text(f" {self.words[-1]} ")
            self.page.wait_for_timeout(self.random.choice([0, 0, 30, 120]))

    def type(self):
        self.page.wait_for_function("""() => {
            const editor = document.querySelector(".sp-note-editor");
            editor.focus();
            editor.setSelectionRange(editor.value.length, editor.value.length);
            return !editor.readOnly;
        }""")
        self.type_on()

    def type_through_a_reconnect(self):
        self.type()
        network.restore(self.page)
        self.type_on()

    def type_elsewhere(self):
        """Just after a command whose reply would move the focus, or close what is typed in."""
        self.lose_traffic()
        box = self.random.choice([self.enter_the_chat, self.enter_a_capture, self.enter_a_form])()
        first = len(self.words)
        self.type_on()
        network.restore(self.page)
        self.type_on()
        self.page.evaluate("Samepage.settled()")
        self.type_on()
        expect(box).to_have_value(re.compile("  ".join(self.words[first:])))
        del self.words[first:]
        box.fill("")
        self.page.keyboard.press("Escape")

    def enter_the_chat(self):
        press(self.page, "New note")
        box = self.page.get_by_label("Message", exact=True)
        box.click()
        return box

    def enter_a_capture(self):
        press(self.page, "Capture")
        self.page.keyboard.insert_text("Idea")
        self.page.keyboard.press("Control+Enter")
        return self.page.locator("#capture textarea")

    def enter_a_form(self):
        self.page.locator(".sp-notes-switcher").click()
        press(self.page, "Rename workspace")
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text("Studio")
        self.page.keyboard.press("Enter")
        return self.page.get_by_role("dialog", name="Rename workspace").get_by_label("Name")

    def click(self):
        switch(self.page, self.random.choice(TITLES))

    def save(self):
        self.page.evaluate("Samepage.flush()")

    def lose_traffic(self):
        self.random.choice([network.lose_everything, network.lose_replies])(self.page)

    def reload(self):
        # Chromium logs an error if a page that nobody has touched asks before it is left.
        self.page.keyboard.press("End")
        self.page.reload()

    def close_the_tab(self):
        self.page.close()
        self.page = self.visit()

    def act(self):
        often = [self.type, self.type_through_a_reconnect, self.type_elsewhere, self.click, self.lose_traffic]
        self.random.choice([*often, *often, self.save, self.reload, self.close_the_tab])()


@pytest.mark.parametrize("seed", range(2))
def test_no_order_of_typing_clicks_and_faults_loses_a_word(visit, owner, eventually, seed):
    typist = Typist(visit, seed)
    for _ in range(24):
        typist.act()
    page = typist.page
    network.restore(page)
    # A draft may be in conflict with what a closed page sent last.
    review, keep = (page.get_by_role("button", name=name, exact=True) for name in ("Review", "Keep mine"))

    def is_all_saved():
        for choice in (keep, review):
            if choice.is_visible():
                choice.dispatch_event("click")
        return not page.evaluate("localStorage.length")

    eventually(is_all_saved)
    stored = " ".join(queries.notes(owner).values_list("body", flat=True)).split()
    assert [word for word in typist.words if word not in stored] == []

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import ask
from widgets.notes import queries, writes

from .test_transfer import VAULT, unzipped, zipped


@pytest.fixture
def visit(open_page, owner, plan):
    def visit(**options):
        page = open_page(owner, plan.get_absolute_url(), **options)
        expect(page.locator("html")).to_have_attribute("sp-status", "online")
        return page

    return visit


def editor(page):
    return page.get_by_label("Note text")


def title(page):
    return page.get_by_label("Title", exact=True)


def expect_status(page, text):
    expect(page.locator("[data-status]")).to_have_text(text)


def switch(page, name):
    page.get_by_label("Open notes").get_by_role("link", name=name).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def type_offline(page, text):
    page.context.set_offline(True)
    expect(page.locator("html")).to_have_attribute("sp-status", "offline")
    editor(page).fill(text)
    expect_status(page, "Offline, kept here")


def test_typing_is_saved_and_an_idle_tab_follows(visit, body):
    idle, page = visit(), visit()
    editor(page).fill("")
    # Every key starts a save, so most are typed while one is under way.
    editor(page).evaluate("editor => editor.addEventListener('keyup', Samepage.flush)")
    editor(page).press_sequentially("\nGlaze <b>twice</b> & fire")
    expect_status(page, "Saved")
    assert body("Project Plan") == "\nGlaze <b>twice</b> & fire"
    for tab in (page, idle):
        expect(editor(tab)).to_have_value("\nGlaze <b>twice</b> & fire")


def test_switching_note_at_once_loses_nothing_and_back_returns(visit, plan):
    page = visit()
    editor(page).fill("Typed in a hurry")
    switch(page, "Budget")
    expect(page).to_have_title(re.compile("^Budget · Studio"))
    page.go_back()
    expect(page).to_have_url(plan.get_absolute_url())
    expect(editor(page)).to_have_value("Typed in a hurry")


def test_text_typed_offline_is_saved_on_return(visit, body):
    page = visit(strict=False)
    type_offline(page, "From the train")
    switch(page, "Budget")
    page.context.set_offline(False)
    expect(title(page)).to_have_value("Budget")
    switch(page, "Project Plan")
    expect(editor(page)).to_have_value("From the train")
    expect_status(page, "Saved")
    assert body("Project Plan") == "From the train"


@pytest.mark.parametrize(
    ("choice", "kept", "copy"),
    [("Keep mine", "Mine", None), ("Take theirs", "Theirs", None), ("Keep both", "Theirs", "Mine")],
)
def test_a_conflict_waits_for_a_choice_even_across_a_reload(visit, owner, plan, body, choice, kept, copy):
    page = visit(strict=False)
    page.on("dialog", lambda dialog: dialog.accept())
    type_offline(page, "Mine")
    writes.save(owner, plan.pk, "Theirs", plan.version)
    page.context.set_offline(False)
    expect_status(page, "Not saved")
    page.reload()
    expect(editor(page)).to_have_value("Mine")
    assert body("Project Plan") == "Theirs"
    press(page, choice)
    expect_status(page, "Saved")
    expect(editor(page)).to_have_value(copy or kept)
    assert (body("Project Plan"), body("Project Plan (my version)")) == (kept, copy)


def test_text_in_a_note_deleted_elsewhere_can_be_kept(visit, owner, plan, body):
    page = visit(strict=False)
    type_offline(page, "Still needed")
    switch(page, "Budget")
    writes.delete(owner, plan.pk)
    page.context.set_offline(False)
    press(page, "Review")
    expect(editor(page)).to_have_value("Still needed")
    press(page, "Restore note")
    expect_status(page, "Saved")
    assert body("Project Plan") == "Still needed"


def test_typing_goes_on_when_the_note_is_deleted_elsewhere(visit, owner, plan, body):
    page = visit()
    editor(page).fill("Before")
    expect_status(page, "Saved")
    writes.delete(owner, plan.pk)
    expect_status(page, "Deleted")
    page.keyboard.type(" and after")
    press(page, "Restore note")
    expect_status(page, "Saved")
    assert body("Project Plan") == "Before and after"


def test_a_click_ticks_a_task(visit, owner, plan, body):
    writes.save(owner, plan.pk, "---\na: b\n---\n- [x] One\n- [ ] Two", plan.version)
    page = visit()
    page.get_by_role("img", name="To do").click()
    expect(page.get_by_role("img", name="Done")).to_have_count(2)
    assert body("Project Plan").endswith("- [x] One\n- [x] Two")


def test_a_preview_that_lags_ticks_no_other_task(visit, owner, plan):
    writes.save(owner, plan.pk, "- [ ] One\n- [ ] Two\n- [ ] Three\n- [ ] Four", plan.version)
    page = visit()
    page.evaluate(
        """() => {
            const editor = document.querySelector(".sp-note-editor");
            editor.value = "- [ ] One\\n- [ ] Two\\n- [ ] Four\\n- [ ] Three";
            for (const box of document.querySelectorAll("[data-line]")) box.click();
        }"""
    )
    expect(editor(page)).to_have_value("- [x] One\n- [x] Two\n- [ ] Four\n- [ ] Three")


def test_an_oversized_note_says_so_and_keeps_the_draft(visit):
    page = visit()
    editor(page).evaluate(
        "e => { e.value = 'long '.repeat(200001); e.dispatchEvent(new Event('input', {bubbles: true})) }"
    )
    expect(page.get_by_text("the limit is 1000 KB")).to_be_visible()
    switch(page, "Budget")
    press(page, "Review")
    expect(title(page)).to_have_value("Project Plan")
    assert len(editor(page).input_value()) == 1_000_005
    editor(page).fill("Short")
    expect_status(page, "Saved")


def test_a_dangling_link_creates_its_note_and_follows_a_rename(visit):
    page = visit()
    page.get_by_label("Rendered note").get_by_role("link", name="Timetable").click()
    expect(title(page)).to_have_value("Timetable")
    expect(editor(page)).to_be_focused()
    title(page).fill("Classes")
    title(page).press("Enter")
    expect(page).to_have_title(re.compile("^Classes"))
    press(page, "1 backlink")
    page.locator(":popover-open").get_by_role("link", name="Project Plan").click()
    expect(editor(page)).to_have_value(re.compile(r"\[\[Classes\]\]"))


def test_import_edit_and_export_lose_nothing(open_page, owner, empty):
    page = open_page(owner, empty.get_absolute_url())
    with page.expect_file_chooser() as chooser:
        press(page, "Import Markdown")
    chooser.value.set_files({"name": "vault.zip", "mimeType": "application/zip", "buffer": zipped(VAULT)})
    expect(page.get_by_text("Imported 5 notes")).to_be_visible()
    page.get_by_label("Filter notes").fill("home")
    page.keyboard.press("Enter")
    editor(page).press("Control+End")
    page.keyboard.type(" today")
    press(page, "Empty")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export this workspace").click()
    edited = VAULT | {"Home.md": VAULT["Home.md"] + b" today"}
    assert unzipped(Path(download.value.path()).read_bytes()) == edited


def test_a_phone_shows_the_list_or_the_note(visit, owner):
    page = visit(width=390)
    press(page, "All notes")
    expect(editor(page)).to_be_hidden()
    press(page, "New note")
    expect(title(page)).to_be_focused()
    page.keyboard.type("Errands\nBuy clay")
    expect(page).to_have_title(re.compile("^Errands"))
    expect_status(page, "Saved")
    assert queries.find(owner, "Errands").body == "Buy clay"


def test_the_persona_names_the_open_notes_and_the_active_one(visit):
    page = visit()
    expect(ask(page, "what notes are open?")).to_contain_text("Project Plan, Meeting Notes and Budget")
    active = ask(page, "what note am I in?")
    expect(active).to_contain_text("Project Plan")
    expect(active).not_to_contain_text("Budget")

    page.get_by_label("Message", exact=True).fill("what note am I in?")
    page.get_by_label("Message", exact=True).evaluate(
        """box => {
            document.querySelector(".sp-notes-tab:last-child a").click();
            box.form.requestSubmit();
        }"""
    )
    expect(page.locator(".sp-chat-reply").last).to_contain_text("Budget")


def test_the_persona_counts_words_that_were_just_typed(visit):
    page = visit()
    editor(page).fill("Seven small words are all it has")
    expect(ask(page, "how long is this note?")).to_contain_text("word count of the active note is 7")


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_the_page_is_accessible(visit, axe, width, scheme):
    axe(visit(width=width, color_scheme=scheme))

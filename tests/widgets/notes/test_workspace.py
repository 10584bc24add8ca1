from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from rag.answers import answer
from uistate.models import WidgetState
from widgets import Context, Refused
from widgets.notes import queries, receivers, writes
from widgets.notes.models import Note
from widgets.notes.widgets import Workspace


@pytest.fixture
def tab(open_tab, owner, studio):
    return open_tab(owner, studio.get_absolute_url())


def tabs_of(tab):
    seen = tab.seen("workspace").state
    return [note["title"] for note in seen["open_notes"]], (seen["active_note"] or {}).get("title")


def crowd(workspace, count):
    writes.add_notes(workspace, [Note(title=f"Entry {number:03}") for number in range(count)])


def test_a_new_account_finds_the_sample_notes_open(tab):
    assert tab.seen("workspace").summary == (
        "Workspace “Studio” with 4 notes. Open notes: Project Plan (active), Meeting Notes, Budget."
    )


def test_questions_tell_open_notes_from_all_notes(tab):
    screen = tab.screen
    for question, words in {
        "is Budget open?": "Yes, Budget is open.",
        "list all my notes": "There are 4 notes: Budget, How notes work",
        "how many notes are in this workspace?": "There are 4 notes",
        "what notes are open?": "There are 3 open notes",
        "do I have a note called Timetable?": "No, there is no such",
        "what does my budget note say?": "text is not shared",
    }.items():
        assert words in answer(question, screen).text, question


def test_a_hundred_titles_are_shared_with_the_true_total(open_tab, owner, studio):
    crowd(studio, 120)
    state = open_tab(owner, studio.get_absolute_url()).seen("workspace").state
    assert (len(state["notes"]), state["total_notes"]) == (100, 124)
    assert [(n["title"], n["open"]) for n in state["notes"][:2]] == [("Budget", True), ("Entry 000", False)]


def test_backlinks_are_shared_by_title_and_a_cut_list_gives_no_count(open_tab, owner, studio):
    sources = [Note(title=f"Entry {number:03}", body="[[Project Plan]]") for number in range(60)]
    writes.add_notes(studio, sources)
    tab = open_tab(owner, studio.get_absolute_url())
    note = tab.seen("workspace").state["active_note"]
    assert "Entry 000" in note["backlinks"]
    assert (len(note["backlinks"]), note["backlink_count"], note["has_more_backlinks"]) == (50, None, True)


def test_bodies_and_the_filter_never_reach_a_persona(owner, tab, plan):
    tab.send("workspace", "save", note_id=plan.pk, body="Quince jam", version=1, draft="a")
    tab.fill("[name=query]", "medlar")
    state = tab.seen("workspace").state
    assert state["active_note"]["word_count"] == 2
    assert "medlar" not in str(state)
    assert "Quince" not in str(list(WidgetState.objects.filter(user=owner).values()))


def test_tasks_and_links_are_shared_as_counts_and_existing_titles(owner, studio, tab, plan):
    body = (
        "- [x] Quince\n1. [ ] Quince\n```\n- [ ] code\n```\n> - [ ] [[budget]] [[Meeting Notes]] [[Quince]]"
    )
    tab.send("workspace", "save", note_id=plan.pk, body=body, version=1, draft="a")
    note = tab.seen("workspace").state["active_note"]
    assert (note["task_count"], note["tasks_done"], note["tasks_left"]) == (3, 1, 2)
    assert (note["outgoing_links"], note["broken_link_count"]) == (["Budget", "Meeting Notes"], 1)
    tab.send("workspace", "delete", note_id=studio.notes.get(title="Budget").pk)
    state = tab.seen("workspace").state
    assert (state["notes_in_trash"], state["active_note"]["broken_link_count"]) == (1, 2)
    assert "Quince" not in str(state)


def test_a_closed_notes_word_count_follows_a_save(studio, tab):
    closed = studio.notes.get(title="How notes work")
    tab.send("workspace", "save", note_id=closed.pk, body="Two words", version=1, draft="a")
    assert {"title": closed.title, "open": False, "word_count": 2} in tab.seen("workspace").state["notes"]


def test_tabs_survive_a_reconnect_and_start_a_new_browser_tab(open_tab, owner, studio, tab):
    tab.click("How notes work")
    tab.click("Close Meeting Notes")
    tab.reconnect()
    expected = (["Project Plan", "Budget", "How notes work"], "How notes work")
    assert tabs_of(tab) == tabs_of(open_tab(owner, studio.get_absolute_url())) == expected


def test_a_draft_may_follow_its_own_save_but_not_another(tab, plan, body):
    def save(text, draft):
        tab.send("workspace", "save", note_id=plan.pk, body=text, version=1, draft=draft)

    save("One", "here")
    save("One two", "here")
    with pytest.raises(Refused, match="changed somewhere else"):
        save("Other", "there")
    assert body("Project Plan") == "One two"


def test_a_deletion_can_be_undone(tab):
    tab.click("Delete note")
    assert tabs_of(tab) == (["Meeting Notes", "Budget"], "Meeting Notes")
    tab.click("Undo")
    assert tabs_of(tab)[1] == "Project Plan"
    assert "Recently deleted" not in tab.text


def test_the_filter_finds_a_deleted_note_behind_a_hundred_later_ones(open_tab, owner, empty):
    crowd(empty, 100)
    writes.delete(owner, writes.create(owner, empty.pk, "Kiln log").pk)
    Note.objects.filter(workspace=empty).update(deleted_at=timezone.now())
    tab = open_tab(owner, empty.get_absolute_url())
    tab.fill("[name=query]", "kiln")
    tab.click("Kiln log")
    tab.click("Restore note")
    assert queries.find(owner, "Kiln log")


def test_deleted_notes_are_erased_after_a_month(owner, studio, plan):
    for note in (plan, queries.find(owner, "Budget")):
        writes.delete(owner, note.pk)
    Note.with_deleted.filter(pk=plan.pk).update(deleted_at=timezone.now() - timedelta(days=31))
    receivers.prune()
    assert [note.title for note in studio.notes.exclude(deleted_at=None)] == ["Budget"]


def test_workspaces_are_made_renamed_deleted_and_restored(owner, tab):
    tab.submit("[sp-submit=create_workspace]", name="Garden")
    tab.visit(tab.effects[-1][1])
    assert tabs_of(tab) == ([], None)
    with pytest.raises(Refused, match="already have"):
        tab.submit("[sp-submit=rename_workspace]", name="studio")
    tab.submit("[sp-submit=rename_workspace]", name="Orchard")
    tab.click("Delete workspace")
    assert [workspace.name for workspace in queries.workspaces(owner)] == ["Studio"]
    tab.click("Restore “Orchard”")
    assert queries.workspaces(owner).count() == 2


def test_a_persona_opens_a_note_by_its_name(owner, empty, tab):
    tab.send("workspace", "open_note", title="meeting")
    assert tabs_of(tab)[1] == "Meeting Notes"
    elsewhere = writes.create(owner, empty.pk, "Seeds")
    tab.send("workspace", "open_note", title="seeds")
    assert tab.effects[-1] == ["navigate", elsewhere.get_absolute_url()]
    for title, cause in [("Taxes", "no note titled"), ("notes", "Several notes match"), (" ", "no note")]:
        with pytest.raises(Refused, match=cause):
            tab.send("workspace", "open_note", title=title)


def test_a_long_list_is_paged_and_filtered(open_tab, owner, empty):
    crowd(empty, 130)
    tab = open_tab(owner, empty.get_absolute_url())
    assert "1–100 of 130" in tab.text and "Entry 100" not in tab.text
    tab.click("Next notes")
    assert "Entry 100" in tab.text
    tab.fill("[name=query]", "007 entry")
    assert tab.find(".sp-notes-list").text.split() == ["Entry", "007"]


def test_a_save_does_not_read_the_list_of_notes(owner, studio, plan):
    crowd(studio, 30)
    widget, ctx = Workspace(workspace_id=studio.pk, query="entry"), Context(owner, "workspace")
    widget.load(ctx)
    with CaptureQueriesContext(connection) as ran:
        widget.save(ctx, plan.pk, "New", 1, "a")
        widget.load(ctx)
    assert widget.active_note.word_count == 1
    assert not [query for query in ran if "COUNT(" in query["sql"] or "LIKE" in query["sql"]]


def test_a_stranger_sees_and_opens_nothing(open_tab, stranger, studio, plan):
    client = Client()
    client.force_login(stranger)
    own = client.get("/w/").url
    for path in (studio.get_absolute_url(), plan.get_absolute_url(), f"{own}{plan.pk}/"):
        assert client.get(path).status_code == 404
    tab = open_tab(stranger, own)
    for name, args in [("open", {}), ("delete", {}), ("follow", {"target": "Budget"})]:
        with pytest.raises(Refused, match="not yours"):
            tab.send("workspace", name, note_id=plan.pk, **args)


def test_it_works_on_any_page(open_tab, owner):
    tab = open_tab(owner, '{% widget "workspace" %}')
    tab.click("Budget")
    assert (tabs_of(tab)[1], tab.effects) == ("Budget", [])

import pytest

from widgets import Refused
from widgets.dashboard import links
from widgets.dashboard.layout import writes
from widgets.notes import queries
from widgets.notes import writes as notes


def offered(tab, query):
    tab.fill("#navigator-query", query)
    return [" ".join(option.text.split()) for option in tab.soup.select("#navigator [role=option]")]


def test_navigator_finds_places_notes_and_commands(owner, stranger, desk, open_tab):
    notes.capture(stranger, "Project secrets")
    tab = open_tab(owner, desk)
    assert offered(tab, "")[:2] == ["Desk Dashboard", "Studio Workspace"]
    assert offered(tab, "PROJ") == ["Project Plan Studio Note"]
    assert offered(tab, "links quick") == ["Quick Links Desk Widget", "Add widget: Quick Links Command"]
    assert offered(tab, "budgte") == ["Budget Studio Note"]
    assert offered(tab, "zzz%") == []
    assert "zzz" not in tab.screen.model_dump_json()
    offered(tab, "add recent")
    tab.click("#entry-1")
    assert tab.find("#card-recent-2")


def test_navigator_tells_things_of_one_name_apart(owner, desk, open_tab):
    work = writes.create(owner, "Work")
    for _ in range(2):
        writes.retitle(owner, writes.add(owner, work.pk, "recent").instance, "Recent")
    notes.first_workspace(owner)
    notes.create(owner, notes.create_workspace(owner, "Home").pk, "Budget", folder="Money")
    tab = open_tab(owner, desk)
    widgets = ["Recent Desk Widget", "Recent Work, card 1 Widget", "Recent Work, card 2 Widget"]
    assert offered(tab, "recent")[:3] == widgets
    assert offered(tab, "recent desk") == widgets[:1]
    assert offered(tab, "budget") == ["Budget Studio Note", "Budget Home/Money Note"]


def test_navigator_forgives_a_slip_in_each_word(owner, desk, open_tab):
    for name in ("Work", "Reading list"):
        writes.create(owner, name)
    tab = open_tab(owner, desk)
    for typed in ("wrok", "owrk", "wokr", "wrk", "worrk", "wotk"):
        assert offered(tab, typed)[0] == "Work Dashboard", typed
    for typed in ("lsit raeding", "raed", "readinglist"):
        assert offered(tab, typed)[0] == "Reading list Dashboard", typed


def test_navigator_finds_links_by_name_or_site_and_recent_hears_of_them(owner, stranger, desk, open_tab):
    links.save(stranger, "quick-links", "Foreign puzzles", "lichess.org")
    links.remove(owner, links.save(owner, "quick-links", "Old puzzles", "lichess.org").pk)
    links.save(owner, "quick-links", "Puzzles", "lichess.org/training")
    tab = open_tab(owner, desk)
    assert offered(tab, "puzz") == offered(tab, "lichess") == ["Puzzles lichess.org Link"]
    assert tab.find("#entry-1[target=_blank]")["href"] == "https://lichess.org/training"
    tab.click("#entry-1")
    assert tab.seen("recent").state["last_opened_item"] == "Puzzles"


def test_capture_saves_a_note_that_personas_cannot_read(owner, desk, open_tab):
    tab = open_tab(owner, desk)
    with pytest.raises(Refused, match="Write something"):
        tab.submit("#capture form", text=" ")
    tab.submit("#capture form", text="Call the electrician\nAsk about three-phase power")
    assert "three-phase" in queries.find(owner, "Call the electrician").body
    assert tab.seen("recent").state["last_opened_item"] == "Call the electrician"
    assert "three-phase" not in tab.screen.model_dump_json()

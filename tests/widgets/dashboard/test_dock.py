import pytest

from widgets import Refused
from widgets.notes import queries
from widgets.notes import writes as notes


def offered(tab, query):
    tab.fill("#navigator-query", query)
    return [" ".join(option.text.split()) for option in tab.soup.select("#navigator [role=option]")]


def test_navigator_finds_places_notes_and_commands(owner, stranger, desk, open_tab):
    notes.capture(stranger, "Project secrets")
    tab = open_tab(owner, desk)
    assert offered(tab, "")[:2] == ["Desk Dashboard", "Studio Workspace"]
    assert offered(tab, "PROJ") == ["Project Plan Note"]
    assert offered(tab, "links quick") == ["Quick Links Widget", "Add widget: Quick Links Command"]
    assert offered(tab, "budgte") == ["Budget Note"]
    assert offered(tab, "zzz%") == []
    assert "zzz" not in tab.screen.model_dump_json()
    offered(tab, "add recent")
    tab.click("#entry-1")
    assert tab.find("#card-recent-2")


def test_capture_saves_a_note_that_personas_cannot_read(owner, desk, open_tab):
    tab = open_tab(owner, desk)
    with pytest.raises(Refused, match="Write something"):
        tab.submit("#capture form", text=" ")
    tab.submit("#capture form", text="Call the electrician\nAsk about three-phase power")
    assert "three-phase" in queries.find(owner, "Call the electrician").body
    assert "three-phase" not in tab.screen.model_dump_json()

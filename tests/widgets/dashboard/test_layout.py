from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from rag.models import Passage
from samepage_core import upkeep
from widgets import Refused, registry
from widgets.dashboard import starter
from widgets.dashboard.layout import writes
from widgets.dashboard.models import Dashboard, Link, Placement, Visit


def titles(tab):
    return [card["aria-label"] for card in tab.soup.select(".sp-card")]


def places(user):
    found = Passage.objects.filter(user=user, source="places").exclude(meta__type="workspace")
    return set(found.values_list("title", flat=True))


def test_a_new_account_gets_its_dashboards_once(owner):
    def visit(_):
        try:
            return starter.first_dashboard(owner)
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        (home,) = set(pool.map(visit, range(3)))
    wanted = {"settings", "chess", "recent", "quick-links"} & registry.keys()
    assert {placed.kind for placed in home.placements.all()} == wanted
    assert Link.objects.filter(user=owner).count() == 3


def test_without_sample_content_there_is_one_dashboard_and_no_links(owner, settings):
    settings.SAMEPAGE = settings.SAMEPAGE | {"SAMPLE_CONTENT": False}
    starter.first_dashboard(owner)
    assert Dashboard.objects.filter(user=owner).count() == 1
    assert not Link.objects.filter(user=owner).exists()


def test_layout_changes_are_saved_and_reach_other_tabs(owner, desk, open_tab):
    tab, other = open_tab(owner, desk), open_tab(owner, desk)
    tab.click("#add-menu [sp-value-kind=quick-links]")
    tab.submit("#menu-quick-links-2 form", title="  Work   links ")
    tab.click("#menu-quick-links-2 [sp-value-by='-1']")
    tab.click("#menu-quick-links-2 [sp-value-width=full]")
    tab.click("#menu-quick-links-2 [sp-value-rows='2']")
    tab.click("#menu-recent [sp-click=remove]")
    tab.click("Collapse Quick Links")
    other.wait_for(lambda: other.soup.select("#card-quick-links > [hidden]"))
    for view in (tab, other, open_tab(owner, desk)):
        assert titles(view) == ["Work links", "Quick Links"]
        assert view.find("#card-quick-links-2[data-width=full][data-rows='2']")
    assert tab.seen("quick-links-2").label == "Work links"
    assert "with Work links, Quick Links (collapsed)." in tab.seen("dashboard").summary
    assert places(owner) == {"Desk", "Work links", "Quick Links"}


def test_a_move_past_either_end_stops_there(owner, desk, open_tab):
    tab = open_tab(owner, desk)
    tab.send("dashboard", "move", instance="recent", by=10**18)
    assert titles(tab) == ["Quick Links", "Recent"]
    tab.send("dashboard", "move", instance="recent", by=-5)
    assert titles(tab) == ["Recent", "Quick Links"]


def test_dashboards_are_created_renamed_and_deleted(owner, desk, open_tab):
    tab = open_tab(owner, desk)
    tab.submit("#new-dashboard form", name="Reading")
    tab.visit(tab.effects[-1][1])
    assert "Nothing here yet" in tab.text
    with pytest.raises(Refused, match="already have a dashboard named “desk”"):
        tab.submit("#dashboard-menu form", name="desk")
    tab.submit("#dashboard-menu form", name="Library")
    assert tab.seen("navigation").state["dashboards"] == ["Desk", "Library"]
    assert tab.screen.ui_context.dashboard.entry_name == "Library"

    other = open_tab(owner, desk)
    other.click("Delete dashboard")
    assert "has been deleted" in other.text
    assert places(owner) == {"Library"}
    with pytest.raises(Refused, match="only dashboard"):
        tab.click("Delete dashboard")


def test_a_widget_keeps_its_state_in_the_drawer(owner, desk, open_tab):
    tab = open_tab(owner, desk)
    tab.click("Add link")
    tab.click("Open Quick Links in the drawer")
    assert tab.find("#drawer #sp-quick-links form")
    assert tab.effects[-1] == ["push", f"{desk}?drawer=quick-links"]
    layout = tab.screen.ui_context.dashboard
    assert (layout.open_drawer.panel_id, layout.open_drawer.title) == ("quick-links", "Quick Links")
    assert (layout.floating_dock.open, layout.floating_dock.items) == (True, ["Navigator", "Capture"])
    tab.click("Close the drawer")
    tab.click("Close the dock")
    layout = tab.screen.ui_context.dashboard
    assert (layout.open_drawer, layout.floating_dock.open) == (None, False)
    assert tab.find("#card-quick-links form")


def test_the_drawer_opens_from_an_address(owner, desk, open_tab):
    empty = writes.create(owner, "Empty").get_absolute_url()
    assert open_tab(owner, f"{empty}?drawer=recent").find("#drawer #sp-recent")
    for bad in ("chat", "nothing", "%00", "<b>"):
        assert not open_tab(owner, f"{desk}?drawer={bad}").soup.select("#drawer")


def test_personas_name_things_by_title(owner, desk, open_tab):
    reading = writes.create(owner, "Reading list")
    writes.create(owner, "Reading group")
    tab = open_tab(owner, desk)
    tab.send("dashboard", "open_in_drawer", title="quick links")
    assert tab.screen.ui_context.dashboard.open_drawer.title == "Quick Links"
    tab.send("navigation", "go_to_dashboard", name="LIST")
    assert tab.effects[-1] == ["navigate", reading.get_absolute_url()]
    with pytest.raises(Refused, match="“Reading list” or “Reading group”"):
        tab.send("navigation", "go_to_dashboard", name="reading")
    with pytest.raises(Refused, match="no note named “Diary”"):
        tab.send("navigation", "open_note", title="Diary")
    tab.send("navigation", "open_note", title="budget")
    tab.visit(tab.effects[-1][1])
    assert [note.title for note in tab.screen.ui_context.workspace.open_notes if note.active] == ["Budget"]


def test_limits_and_bad_input_are_refused(owner, desk, open_tab, settings):
    settings.SAMEPAGE = settings.SAMEPAGE | {"MAX_DASHBOARDS_PER_USER": 1, "MAX_WIDGETS_PER_DASHBOARD": 2}
    tab = open_tab(owner, desk)
    for widget, action, args, cause in [
        ("navigation", "create_dashboard", {"name": "More"}, "up to 1 dashboards"),
        ("dashboard", "add", {"kind": "recent"}, "up to 2 widgets"),
        ("dashboard", "add", {"kind": "dock"}, "cannot be added"),
        ("dashboard", "rename", {"name": " "}, "Give the dashboard a name"),
        ("dashboard", "retitle", {"instance": "recent", "title": "x" * 81}, "up to 80 characters"),
        ("dashboard", "resize", {"instance": "recent", "width": "huge"}, "width"),
        ("dashboard", "stretch", {"instance": "recent", "rows": 0}, "rows"),
    ]:
        with pytest.raises(Refused, match=cause):
            tab.send(widget, action, **args)
    assert titles(open_tab(owner, desk)) == ["Recent", "Quick Links"]


def test_a_stranger_can_neither_see_nor_change_a_dashboard(owner, stranger, desk, open_tab):
    client = Client()
    assert client.get(desk).status_code == 302
    client.force_login(stranger)
    assert client.get(desk).status_code == 404
    tab = open_tab(stranger, f'{{% widget "dashboard" entry_id={Dashboard.objects.get(user=owner).pk} %}}')
    assert "Desk" not in tab.html
    for action, args in [
        ("rename", {"name": "Mine"}),
        ("delete", {}),
        ("add", {"kind": "recent"}),
        ("remove", {"instance": "recent"}),
        ("collapse", {"instance": "recent", "collapsed": True}),
    ]:
        with pytest.raises(Refused, match="not yours"):
            tab.send("dashboard", action, **args)


def test_a_load_makes_the_same_few_queries_however_much_is_saved(owner, desk):
    client = Client()
    client.force_login(owner)

    def count():
        client.get(desk)
        with CaptureQueriesContext(connection) as queries:
            client.get(desk)
        return len(queries)

    before = count()
    for number in range(5):
        other = writes.create(owner, f"Dashboard {number}")
        writes.add(owner, other.pk, "recent")
        client.get(other.get_absolute_url())
        Link.objects.create(user=owner, instance="quick-links", title="Site", url="https://example.com")
    assert count() == before <= 25


def test_more_widgets_of_a_kind_make_no_more_queries(owner):
    client, home = Client(), starter.first_dashboard(owner)
    client.force_login(owner)
    counts = []
    for _ in range(2):
        for kind in ("recent", "quick-links", "chess", "settings", "search"):
            writes.add(owner, home.pk, kind)
        client.get("/")
        with CaptureQueriesContext(connection) as queries:
            client.get("/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_everything_is_exported_and_goes_with_its_user(owner):
    Dashboard.objects.create(user=owner, name="Desk").placements.create(user=owner, title="Recent")
    Link.objects.create(user=owner, title="Inbox", url="https://example.com")
    Visit.objects.create(user=owner, key="note:1", title="Glazes")
    parts = [dict(part) for _, part in upkeep.exporting.send(None, user=owner)]
    files = {name: data for part in parts for name, data in part.items()}
    assert files["dashboards.json"][0]["widgets"][0]["title"] == "Recent"
    assert (files["quick-links.json"][0]["title"], files["recent.json"][0]["title"]) == ("Inbox", "Glazes")
    user_id = owner.pk
    owner.delete()
    assert not any(model.objects.filter(user=user_id) for model in (Dashboard, Placement, Link, Visit))

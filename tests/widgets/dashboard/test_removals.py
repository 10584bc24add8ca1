"""Whatever is removed from a dashboard can be brought back, and goes to no other widget."""

from datetime import timedelta

import pytest
from django.db.models import F

from widgets import Refused
from widgets.dashboard import links, receivers
from widgets.dashboard.layout import writes
from widgets.dashboard.models import Dashboard, Link, Placement

from .test_layout import places, titles


def with_link(user, name):
    """A dashboard whose one widget is Quick Links, with one link."""
    dashboard = writes.create(user, name)
    instance = writes.add(user, dashboard.pk, "quick-links").instance
    return dashboard, links.save(user, instance, f"{name} link", "example.com")


def shown(tab):
    return [link["title"] for w in tab.screen.widgets for link in w.state.get("links", [])]


def test_quick_links_added_back_has_its_own_dashboards_links(owner, open_tab):
    first, second = (open_tab(owner, with_link(owner, name)[0].get_absolute_url()) for name in "AB")
    third = open_tab(owner, writes.create(owner, "C").get_absolute_url())
    for tab in (first, second):
        tab.click("Remove from dashboard")
    for tab, expected in ((third, []), (second, ["B link"]), (first, ["A link"])):
        tab.click("#add-menu [sp-value-kind=quick-links]")
        assert shown(tab) == expected


def test_undo_puts_a_widget_back_as_and_where_it_was(owner, desk, open_tab):
    tab = open_tab(owner, desk)
    tab.submit("#menu-recent form", title="Lately")
    tab.click("#menu-recent [sp-value-width=full]")
    tab.click("#menu-recent [sp-click=remove]")
    tab.click("Undo removing Lately")
    assert titles(tab) == ["Lately", "Quick Links"]
    assert tab.find("#card-recent[data-width=full]")
    assert "Removed" not in tab.text
    assert "Lately" in places(owner)


def test_a_removed_widget_can_be_put_on_another_dashboard(owner, desk, open_tab):
    writes.remove(owner, with_link(owner, "Old")[1].instance)
    tab = open_tab(owner, desk)
    tab.click('#add-menu [sp-click=restore]:-soup-contains("from Old")')
    assert titles(tab) == ["Recent", "Quick Links", "Quick Links 2"]
    assert shown(tab) == ["Old link"]


def test_a_deleted_dashboard_is_restored_whole_even_if_its_name_was_taken(owner, desk, open_tab):
    work, _ = with_link(owner, "Work")
    writes.remove(owner, writes.add(owner, work.pk, "recent").instance)
    tab = open_tab(owner, work.get_absolute_url())
    tab.click("Delete dashboard")
    with_link(owner, "work")
    tab.visit(desk)
    tab.click("Restore “Work”")
    tab.visit(tab.effects[-1][1])
    assert tab.seen("dashboard").state["name"] == "Work 2"
    assert (titles(tab), shown(tab)) == (["Quick Links"], ["Work link"])


def test_a_removed_link_comes_back_by_undo_or_later_in_any_tab(owner, open_tab):
    dashboard, link = with_link(owner, "Work")
    tab = open_tab(owner, dashboard.get_absolute_url())
    tab.click("Edit Work link")
    tab.click("Remove")
    assert shown(tab) == []
    tab.click("Undo removing Work link")
    assert shown(tab) == ["Work link"]
    links.remove(owner, link.pk)
    later = open_tab(owner, dashboard.get_absolute_url())
    later.click("Add link")
    later.click("#sp-quick-links [sp-click=restore]")
    assert shown(later) == ["Work link"]


def test_a_stranger_restores_nothing(owner, stranger, desk, open_tab):
    work, link = with_link(owner, "Work")
    links.remove(owner, link.pk)
    writes.delete(owner, work.pk)
    tab = open_tab(stranger, "/")
    for widget, action, args in [
        ("navigation", "restore_dashboard", {"dashboard_id": work.pk}),
        ("dashboard", "restore", {"instance": link.instance}),
        ("quick-links", "restore", {"link_id": link.pk}),
        ("dock", "follow_link", {"link_id": link.pk}),
    ]:
        with pytest.raises(Refused, match="not yours"):
            tab.send(widget, action, **args)


def test_pruning_takes_what_is_old_but_never_the_way_to_a_link(owner, desk):
    writes.delete(owner, with_link(owner, "Linked")[0].pk)
    emptied, link = with_link(owner, "Emptied")
    links.remove(owner, link.pk)
    writes.delete(owner, emptied.pk)
    links.save(owner, "quick-links", "Kept", "example.com")
    for instance in ("recent", "quick-links"):
        writes.remove(owner, instance)
    rows = [model.with_deleted.filter(user=owner) for model in (Dashboard, Placement, Link)]
    for own in rows:
        own.update(deleted_at=F("deleted_at") - Link.KEPT - timedelta(hours=1))
    writes.delete(owner, writes.create(owner, "Fresh").pk)
    receivers.prune()
    assert [sorted(row.title for row in own) for own in rows] == [
        ["Desk", "Fresh", "Linked"],
        ["Quick Links", "Quick Links"],
        ["Kept", "Linked link"],
    ]

"""Stored fields belong to the record that a tag names, and a denied widget takes its children's past."""

import pytest
from django.contrib.auth.models import Permission
from django.core.exceptions import PermissionDenied

from uistate import history
from uistate.models import AsideState, Event, Tab, WidgetState
from widgets import Widget

TICKETS = '{% widget "tickets" %}'
KEY = "sk-ant-api03-" + "aB3" * 20


def ticket(number):
    return f'{{% widget "ticket" number={number} %}}'


def draft(tab):
    return WidgetState.objects.get(tab__key=tab.key, instance="ticket").restorable()["draft"]


@pytest.mark.parametrize("nested", [False, True])
def test_each_record_has_its_own_stored_fields(open_tab, owner, nested):
    tab = open_tab(owner, TICKETS if nested else ticket(1))

    def show(number):
        return tab.send("tickets", "pick", number=number) if nested else tab.visit(ticket(number))

    tab.send("ticket", "write", draft=f"Refund {KEY}")
    show(2)
    assert draft(tab) == "" and "Refund" not in tab.screen.model_dump_json()
    assert tab.seen("ticket").recent_actions == []
    assert KEY not in str(list(AsideState.objects.values()))
    tab.send("ticket", "write", draft="For two")
    tab.reconnect()
    show(1)
    assert draft(tab) == f"Refund {KEY}"
    show(2)
    assert draft(tab) == "For two"
    tab.close()
    Tab.objects.filter(key=tab.key).delete()
    assert not AsideState.objects.filter(user=owner)


@pytest.mark.parametrize("then", [0, 2])
def test_a_draft_cleared_by_the_action_that_moves_on_stays_cleared(open_tab, owner, then):
    tab = open_tab(owner, TICKETS)
    tab.send("ticket", "write", draft="Refund")
    tab.send("ticket", "close", then=then)
    tab.send("tickets", "pick", number=1)
    assert draft(tab) == ""


def test_only_the_latest_records_are_kept(open_tab, owner, settings):
    settings.SAMEPAGE = settings.SAMEPAGE | {"MAX_RECORDS_ASIDE": 2}
    tab = open_tab(owner, TICKETS)
    for number in range(2, 6):
        tab.send("ticket", "write", draft="Kept")
        tab.send("tickets", "pick", number=number)
    assert sorted(row.private["number"] for row in AsideState.objects.filter(user=owner)) == [3, 4]


@pytest.mark.parametrize("detour", [False, True])
def test_a_row_of_the_first_release_is_restored_to_its_record(open_tab, owner, detour):
    tab = open_tab(owner, ticket(1))
    tab.send("ticket", "write", draft="Refund")
    WidgetState.objects.filter(user=owner).update(record="")
    if detour:
        tab.visit(ticket(2))
        assert draft(tab) == ""
    tab.visit(ticket(1))
    assert draft(tab) == "Refund"


def test_the_dock_stays_closed_on_another_dashboard(open_tab, owner):
    tab = open_tab(owner, '{% widget "dock" dashboard_id=1 %}')
    tab.send("dock", "toggle")
    tab.visit('{% widget "dock" dashboard_id=2 %}')
    assert tab.seen("dock").state["open"] is False


@pytest.fixture
def guarded(declare, owner):
    class Folder(Widget, kind="folder", template="widgets/tickets.html"):
        picked: int = 1

        def load(self, ctx):
            if not ctx.user.has_perm("auth.view_group"):
                raise PermissionDenied

    owner.user_permissions.add(Permission.objects.get(codename="view_group"))
    return '{% widget "folder" %}'


@pytest.mark.parametrize("where", ["open page", "same tab", "new tab"])
def test_a_denied_widget_takes_its_childrens_past(open_tab, owner, guarded, worker, eventually, where):
    def remembered():
        pending = [WidgetState.objects.filter(user=owner, dirty=True), Event.objects.filter(user=owner)]
        eventually(lambda: not any(rows.exists() for rows in pending))
        return history.timeline(owner.pk).filter(summary__contains="98765").exists()

    tab = open_tab(owner, guarded)
    tab.send("ticket", "write", draft="Salary 98765")
    assert remembered()
    if where != "open page":
        tab.close()
    if where == "new tab":
        Tab.objects.filter(key=tab.key).delete()
    owner.user_permissions.clear()
    if where == "same tab":
        tab.visit(guarded)
    elif where == "new tab":
        tab = open_tab(owner, guarded)
    tab.wait_for("is not yours")
    assert not remembered()

"""What a user deletes, or loses the right to see, is taken back from personas."""

import pytest
from django.contrib.auth.models import Permission
from django.core.exceptions import PermissionDenied

from personas import rooms, withholding
from personas.models import Room
from rag.models import Passage
from tests.stand_in import Call
from uistate import history
from uistate.models import Event, WidgetState
from widgets import Shared, Widget
from widgets.notes import writes

from .test_withholding import diary, exchange, prompt_for

PAYROLL = '{% widget "payroll" %}'


@pytest.mark.parametrize("whole_workspace", [False, True])
@pytest.mark.parametrize("attached", [False, True])
def test_deleting_a_note_takes_it_back(unseen, owner, attached, whole_workspace):
    note = diary(owner)
    rooms.allow_notes(owner.pk, "general", not attached)
    rooms.attach(owner.pk, "general", str(note.pk), attached)
    exchange(owner, "What does it say?", "Numbat")
    if whole_workspace:
        writes.delete_workspace(owner, note.workspace_id)
        writes.restore_workspace(owner, note.workspace_id)
    else:
        writes.delete(owner, note.pk)
        writes.restore(owner, note.pk)
    assert "Numbat" not in prompt_for(owner)
    assert Room.objects.get(user=owner).attached == []


def test_a_rename_or_the_deletion_of_an_unread_note_withholds_nothing(unseen, owner):
    note, other = diary(owner), diary(owner)
    rooms.attach(owner.pk, "general", str(note.pk), True)
    writes.rename(owner, note.pk, "Journal")
    writes.delete(owner, other.pk)
    assert withholding.cutoff(owner.pk) is None
    assert Room.objects.get(user=owner).attached == [str(note.pk)]


@pytest.fixture
def right(declare, worker, owner):
    class Payroll(Widget, kind="payroll", template="widgets/tally.html"):
        count: Shared[int] = 0

        def load(self, ctx):
            if not ctx.user.has_perm("auth.view_group"):
                raise PermissionDenied
            self.count = 98765

    right = Permission.objects.get(codename="view_group")
    owner.user_permissions.add(right)
    return right


@pytest.fixture
def drained(owner, eventually):
    pending = [WidgetState.objects.filter(user=owner, dirty=True), Event.objects.filter(user=owner)]
    return lambda: eventually(lambda: not any(rows.exists() for rows in pending))


@pytest.mark.parametrize("page_is_open", [True, False])
def test_a_lost_right_takes_a_widgets_past_from_personas(
    right, drained, owner, open_tab, remote, give_key, page_is_open
):
    tab, asker = open_tab(owner, PAYROLL + '{% widget "basket" %}'), remote(owner)
    if not page_is_open:
        drained()
        tab.visit('{% widget "basket" %}')
    drained()
    assert Passage.objects.filter(user=owner, source="history", text__contains="98765")
    account = give_key(owner, "It is 98765.", Call("ui_history"), Call("ui_history", {"query": "pay"}), "Hi.")
    asker.ask("hello")

    owner.user_permissions.remove(right)
    if not page_is_open:
        tab = open_tab(owner, PAYROLL)
    tab.wait_for("is not yours")
    drained()

    asker.ask("hello again")
    assert len(account.chats) == 4 and "98765" not in account.chats[-1].text
    assert not Passage.objects.filter(user=owner, text__contains="98765")
    assert not history.timeline(owner.pk).filter(summary__contains="98765")
    assert history.timeline(owner.pk).filter(widget_type="basket")


@pytest.mark.parametrize("paused", [False, True])
def test_the_cutoff_moves_once_for_each_loss_of_a_right(right, drained, owner, open_tab, paused):
    history.set_paused(owner.pk, paused)
    tab = open_tab(owner, PAYROLL)
    owner.user_permissions.remove(right)
    tab.wait_for("is not yours")
    drained()
    first = withholding.cutoff(owner.pk)

    tab.click("Try again")
    tab.reconnect()
    tab.visit('{% widget "basket" %}')
    tab.visit(PAYROLL)
    drained()
    assert first and withholding.cutoff(owner.pk) == first

    owner.user_permissions.add(right)
    tab.wait_for("98765")
    drained()
    tab.visit('{% widget "basket" %}')
    owner.user_permissions.remove(right)
    tab.visit(PAYROLL)
    drained()
    assert withholding.cutoff(owner.pk) > first


def test_a_tab_that_moves_on_does_not_repeat_what_another_copy_showed(right, drained, owner, open_tab):
    tab = open_tab(owner, '{% widget "payroll" id="march" %}')
    drained()
    tab.close()
    owner.user_permissions.remove(right)
    tab.visit('{% widget "payroll" id="april" %}')
    drained()
    assert history.timeline(owner.pk).exists()
    assert not history.timeline(owner.pk).filter(summary__contains="98765").exists()

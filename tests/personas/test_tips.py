from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from personas import inbox, noticing, tips
from personas.models import InboxItem, Message, Mute, Tip
from personas.replies import serving
from personas.tips import rechecking, tracking
from samepage_core.errors import Refused
from uistate.models import Event, Kind

from .conftest import CHAT

LIMITED = {"key": "xai", "message": "xAI is rate-limited", "advice": "Wait a minute."}
FULL = {"key": "disk", "message": "The disk is full", "advice": ""}


def event(user, *problems, kind=Kind.UPDATED, state=1, widget_type="status", instance="status", **fields):
    return Event(
        user=user,
        kind=kind,
        tab_key=uuid4(),
        state_id=state,
        widget_type=widget_type,
        instance=instance,
        label="Status",
        summary="Status",
        problems=list(problems),
        **fields,
    )


@pytest.fixture
def happen(owner):
    """Deliver a change, serve the inbox, and return the tips that then stand."""

    def deliver(*problems, **fields):
        with transaction.atomic():
            noticing.notice([event(owner, *problems, **fields)])
            while item := inbox.claim(inbox.due().filter(user=owner)):
                serving.serve(item)
        return list(Message.objects.shown().filter(user=owner).order_by("id"))

    return deliver


def test_published_trouble_brings_one_tip_and_its_fix_withdraws_it(remote, owner, stranger, eventually):
    tab = remote(owner)
    tab.publish("uploads", status="failed", errors=["Quota exceeded", "Try later"])

    (tip,) = eventually(tab.tips)
    assert "Quota exceeded" in tip["text"]
    assert remote(stranger).tips() == []

    tab.publish("uploads", status="done", errors=[])
    eventually(lambda: not tab.tips())


def test_a_tip_quotes_the_problem_and_comes_from_its_watcher(happen):
    assert happen() == []
    assert [(m.author, m.text) for m in happen(LIMITED, widget_type="settings")] == [
        ("Settings assistant", "Status reports “xAI is rate-limited”. Wait a minute.")
    ]
    assert [m.author for m in happen(FULL)] == ["Settings assistant", "Guide"]


def test_a_problem_in_several_tabs_is_one_tip_until_the_last_is_fixed(happen):
    first = happen(LIMITED, state=1)
    assert happen(LIMITED, state=2) == happen(LIMITED, state=3, instance="elsewhere") == first
    assert happen(state=1) == happen(state=2) == first
    assert happen(state=3, instance="elsewhere") == []


def test_leaving_the_page_is_no_fix_and_coming_back_does_not_nag(happen):
    first = happen(LIMITED)
    assert happen(LIMITED, kind=Kind.DELETED) == first
    assert happen(LIMITED, kind=Kind.CREATED, state=2) == first
    happen(LIMITED, kind=Kind.DELETED, state=2)
    assert happen(kind=Kind.CREATED, state=3) == []


def test_a_problem_that_returns_is_told_once_at_the_end(happen):
    happen(LIMITED)
    happen(FULL, widget_type="disks")
    for _ in range(3):
        assert len(happen()) == 1
        assert ["xAI" in message.text for message in happen(LIMITED)] == [False, True]


def test_a_dismissal_holds_while_a_status_flaps_and_a_later_relapse_gets_a_new_tip(happen, owner):
    tips.dismiss(owner.pk, happen(LIMITED)[0].tip_id)
    assert happen() == happen(LIMITED) == happen() == []
    Tip.objects.filter(user=owner).update(changed_at=timezone.now() - 2 * tracking.QUIET)
    assert len(happen(LIMITED)) == 1


def test_a_fix_made_while_the_widget_is_on_no_page_withdraws_its_tip(worker, owner, open_tab):
    user = type(owner).objects.filter(pk=owner.pk)
    user.update(first_name="low")
    tab = open_tab(owner, '{% widget "gauge" %}{% widget "chat" %}')
    tab.wait_for("The tank is low")
    tab.visit(CHAT)
    tip = Tip.objects.filter(user=owner)
    tab.wait_for(lambda: not tip.get().problems["low"]["shown_by"])

    for name, fixed in [("low", False), ("full", True)]:
        user.update(first_name=name)
        tip.update(checked_at=timezone.now() - 2 * rechecking.EVERY)
        rechecking.recheck()
        tab.wait_for(lambda: tip.get().fixed == fixed)  # noqa: B023
    tab.wait_for(lambda: "The tank is low" not in tab.text)


def test_a_tip_stops_quoting_the_part_that_was_fixed(happen):
    (both,) = happen(LIMITED, FULL)
    assert "xAI" in both.text
    assert [message.text for message in happen(FULL)] == ["Status reports “The disk is full”."]


def test_a_snooze_ends_and_a_stranger_cannot_dismiss(happen, owner, stranger):
    (message,) = happen(LIMITED)
    tips.dismiss(stranger.pk, message.tip_id)
    tips.snooze(owner.pk, message.tip_id)
    assert happen(LIMITED) == []
    Tip.objects.filter(user=owner).update(snoozed_until=timezone.now() - timedelta(seconds=1))
    tips.end_snoozes()
    (back,) = happen(LIMITED)
    assert (back.text, back.pk > message.pk) == (message.text, True)


def test_a_mute_silences_one_type_of_widget(happen, owner):
    tips.mute(owner.pk, happen(LIMITED)[0].tip_id)
    assert happen(LIMITED, FULL) == []
    assert len(happen(FULL, widget_type="disks")) == 1


def test_unmuting_brings_the_tips_whose_problems_stand(happen, owner, stranger):
    tips.mute(owner.pk, happen(LIMITED)[0].tip_id)
    happen(LIMITED, FULL)
    mute = Mute.objects.get(user=owner)
    tips.unmute(stranger.pk, mute.pk)
    assert happen(LIMITED, FULL) == []
    tips.unmute(owner.pk, mute.pk)
    assert len(happen(LIMITED, FULL)) == 2


def test_a_problem_that_was_fixed_while_muted_is_told_when_it_returns(happen, owner):
    tips.mute(owner.pk, happen(LIMITED)[0].tip_id)
    happen()
    tips.unmute(owner.pk, Mute.objects.get(user=owner).pk)
    assert (len(happen()), len(happen(LIMITED))) == (0, 1)


def test_the_chat_and_the_inspector_set_off_no_persona(happen, owner):
    assert happen(LIMITED, widget_type="chat") == happen(LIMITED, widget_type="inspector") == []
    assert not InboxItem.objects.filter(user=owner)


def test_a_batch_takes_the_same_few_queries_whatever_its_size(make_user):
    changes = [event(user, state=number) for user in [make_user() for _ in range(5)] for number in range(20)]
    with CaptureQueriesContext(connection) as queries:
        noticing.notice(changes)
    assert len([query for query in queries if query["sql"] not in ("BEGIN", "COMMIT")]) <= 4


def test_a_dismissal_holds_in_every_tab_and_after_a_reload(chat, owner, open_tab):
    other = open_tab(owner, CHAT)
    for tab in (chat, other):
        tab.send("basket", "pay", card="5000 0000")
        tab.wait_for("Try another card.")
    assert "Shown because Basket has a new problem" in chat.text

    chat.click("Dismiss")
    other.wait_for(lambda: "Try another card." not in other.text)
    chat.visit(CHAT)
    assert "Try another card." not in chat.text
    assert Message.objects.filter(user=owner).count() == 1


def test_repeated_failures_of_one_action_count_as_struggling(chat):
    for _ in range(tracking.STRUGGLE):
        with pytest.raises(Refused):
            chat.send("basket", "remove", name="Sofa")
    chat.wait_for("“Remove” keeps failing in Basket.")
    chat.send("basket", "remove", name="Cable")
    chat.wait_for(lambda: "keeps failing" not in chat.text)


def test_two_failures_are_not_yet_a_struggle(happen):
    failure = {"kind": Kind.FAILED, "action": "save", "error": "No."}
    assert [len(happen(**failure)) for _ in range(5)] == [0, 0, 1, 1, 1]

from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from personas import inbox, noticing, serving, tips, troubles
from personas.models import InboxItem, Message, Tip
from uistate.errors import Refused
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


def test_a_flapping_status_reuses_its_tip_and_a_later_relapse_gets_a_new_one(happen, owner):
    first = happen(LIMITED)
    for _ in range(3):
        assert (happen(), happen(LIMITED)) == ([], first)
    happen()
    Tip.objects.filter(user=owner).update(changed_at=timezone.now() - 2 * troubles.QUIET)
    assert happen(LIMITED) not in ([], first)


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
    assert happen(LIMITED) == [message]


def test_a_mute_silences_one_type_of_widget(happen, owner):
    tips.mute(owner.pk, happen(LIMITED)[0].tip_id)
    assert happen(LIMITED, FULL) == []
    assert len(happen(FULL, widget_type="disks")) == 1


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
    for _ in range(troubles.STRUGGLE):
        with pytest.raises(Refused):
            chat.send("basket", "remove", name="Sofa")
    chat.wait_for("“Remove” keeps failing in Basket: “There is no Sofa in the basket.”")
    chat.send("basket", "remove", name="Cable")
    chat.wait_for(lambda: "keeps failing" not in chat.text)


def test_two_failures_are_not_yet_a_struggle(happen):
    failure = {"kind": Kind.FAILED, "action": "save", "error": "No."}
    assert [len(happen(**failure)) for _ in range(5)] == [0, 0, 1, 1, 1]

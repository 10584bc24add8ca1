from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from personas import asking, inbox, noticing, receivers, roster
from personas.models import InboxItem, Message, Persona, Prompt, Room
from personas.replies import delivery, serving
from personas.turns import Reply, Turn
from samepage.options import options
from samepage_core import upkeep
from uistate import history

from .test_tips import FULL, event


def pose(user, text="Hello"):
    return asking.pose(user.pk, "someone", text, asking.Given(tab=uuid4()), "general", "")


def kinds(user):
    return list(InboxItem.objects.filter(user=user).order_by("-priority").values_list("kind", flat=True))


def test_routine_changes_coalesce_per_widget_at_low_priority(unseen, owner):
    for _ in range(3):
        noticing.notice([event(owner, state=1), event(owner, state=2), event(owner, state=1)])
    assert list(InboxItem.objects.filter(user=owner).values_list("priority", flat=True)) == [0.3, 0.3]


def test_erasing_history_erases_the_changes_that_wait_for_a_persona(unseen, owner, stranger):
    noticing.notice([event(owner), event(stranger, state=2)])
    history.erase(owner.pk)
    assert (kinds(owner), kinds(stranger)) == ([], ["change"])


def test_the_inbox_is_bounded_for_each_user(unseen, owner, stranger):
    noticing.notice([event(stranger)])
    noticing.notice([event(owner, state=number) for number in range(200)])
    assert (len(kinds(owner)), len(kinds(stranger))) == (options().MAX_INBOX_ITEMS, 1)


def test_with_a_full_inbox_the_person_is_answered_first_and_by_one_persona(unseen, owner):
    types = ["settings", "chess", "other"]
    noticing.notice([event(owner, state=number) for number in range(60)])
    noticing.notice([event(owner, FULL, widget_type=f"{kind}{n or ''}") for kind in types for n in range(60)])
    question = pose(owner, "@coach @settings @guide hello")

    assert "change" not in InboxItem.objects.filter(user=owner, persona__handle="guide").values_list(
        "kind", flat=True
    )
    claimed = inbox.claim(inbox.due().filter(user=owner))
    assert claimed == question
    delivery.finish(Turn(claimed), Reply("Ask @settings or @guide.", "none"))
    assert list(
        Message.objects.filter(user=owner, question__isnull=False).values_list("author", flat=True)
    ) == ["Chess coach"]
    assert "question" not in kinds(owner)


def test_priority_rises_with_mention_recency_room_and_expertise_but_kinds_keep_their_order():
    now, old = timezone.now(), timezone.now() - timedelta(hours=1)
    plain = inbox.priority("question", old, None, 0)
    raised = [(now, None, 0), (old, now, 0), (old, None, 1), (old, None, 0, True)]
    assert all(inbox.priority("question", *reasons) > plain for reasons in raised)
    assert plain > inbox.priority("problem", now, now, 9) > inbox.BASE["change"]


@pytest.mark.parametrize(
    ("text", "room", "handle"),
    [
        ("What is on screen?", {}, "guide"),
        ("Is my bishop safe?", {}, "coach"),
        ("@Settings is my bishop safe?", {}, "settings"),
        ("Write to me@coach.example", {}, "guide"),
        ("What now?", {"widget_context": "chess"}, "coach"),
        ("Is my bishop safe?", {"widget_context": "settings", "pattern": "lead"}, "settings"),
    ],
)
def test_who_answers(text, room, handle):
    assert roster.assign(Room(pk=0, **room), text).persona.handle == handle


def test_an_item_that_is_delivered_twice_has_one_effect_from_its_last_holder(unseen, owner):
    pose(owner)
    first = inbox.claim(inbox.due().filter(user=owner))
    assert inbox.claim(inbox.due().filter(user=owner)) is None
    InboxItem.objects.filter(user=owner).update(leased_until=Now())
    second = inbox.claim(inbox.due().filter(user=owner))
    effects = []

    assert not delivery.show(first, "Stale ")
    delivery.give_up(first, "Stale")
    for item, text in ((first, "First"), (second, "Second"), (second, "Again")):
        delivery.finish(Turn(item), Reply(text, "none", effect=lambda: effects.append(1)))

    assert (Message.objects.get(pk=first.answer_id).text, effects) == ("Second", [1])


def test_a_question_whose_persona_was_deleted_is_ended(unseen, owner):
    persona = Persona.objects.create(handle="passing", name="Passing")
    answer = Message.objects.filter(pk=pose(owner, "@passing hello").answer_id)
    persona.delete()
    assert (answer.get().pending, answer.get().error) == (False, delivery.GONE)


def test_only_its_asker_can_stop_a_question(unseen, owner, stranger):
    answer = Message.objects.filter(pk=pose(owner).answer_id)
    asking.stop(stranger.pk, answer.get().pk)
    assert answer.get().pending
    asking.stop(owner.pk, answer.get().pk)
    assert answer.get().status == "stopped"


def test_pruning_keeps_a_question_that_still_waits(unseen, owner):
    pose(owner)
    InboxItem.objects.filter(user=owner).update(created_at=timezone.now() - timedelta(days=999))
    receivers.prune()
    assert kinds(owner) == ["question"]


def test_half_a_key_is_not_shown_while_a_reply_streams(unseen, owner):
    item = pose(owner)
    delivery.show(item, "Use sk-proj-Ab3dEf6hIj")
    assert Message.objects.get(pk=item.answer_id).text == "Use "


def test_the_sweep_answers_what_a_lost_task_or_a_dead_worker_left(worker, owner, eventually):
    with transaction.atomic():
        pose(owner, "Lost")
        InboxItem.objects.filter(pk=pose(owner, "Claimed").pk).update(attempts=1)
    receivers.sweep()
    eventually(lambda: Message.objects.filter(user=owner, question__isnull=False, status="done").count() == 2)


def test_a_question_that_keeps_failing_ends_visibly_and_an_operator_retries_it(
    worker, owner, make_user, client, eventually
):
    with transaction.atomic():
        item = pose(owner)
        InboxItem.objects.filter(pk=item.pk).update(attempts=inbox.MAX_ATTEMPTS)
        serving.serve(inbox.claim(inbox.due().filter(pk=item.pk)))
    assert "interrupted" in Message.objects.get(pk=item.answer_id).error

    client.force_login(make_user(is_staff=True, is_superuser=True))
    for model in ("persona", "subscription", "inboxitem", "room", "message", "usage"):
        assert client.get(f"/admin/personas/{model}/", {"q": owner.username}).status_code == 200
    assert "Hello" not in client.get(f"/admin/personas/message/{item.answer.question_id}/change/").text
    client.post("/admin/personas/inboxitem/", {"action": "retry", "_selected_action": [item.pk]})
    eventually(Message.objects.filter(pk=item.answer_id, status="done", error="").exists)


def test_the_sites_own_personas_are_no_users(worker):
    shipped = Persona.objects.filter(handle__in=["guide", "coach", "settings"])
    assert [persona.account for persona in shipped] == [None] * 3


def test_a_users_chat_is_exported_pruned_and_deleted_with_them(remote, owner, stranger):
    for user in (owner, stranger):
        remote(user).ask(f"Remember that I am {user.username}")
    exported = str(receivers.export(owner))
    assert (f"I am {owner.username}" in exported, stranger.username in exported) == (True, False)

    Message.objects.filter(user=stranger).update(created_at=timezone.now() - timedelta(days=999))
    upkeep.prune.send(None)
    assert (Message.objects.filter(user=stranger).count(), Message.objects.filter(user=owner).count()) == (
        0,
        2,
    )

    user_id = owner.pk
    owner.delete()
    assert not Prompt.objects.filter(message__user=user_id)


def test_a_retry_that_fails_does_not_repeat_the_first_attempts_tool_call(unseen, owner):
    turn = Turn(pose(owner))
    delivery.finish(turn, Reply("", "model", tool_calls=[{"id": "1", "name": "pay", "args": {}}]))
    asking.retry(owner.pk, turn.answer.pk)
    delivery.give_up(InboxItem.objects.get(user=owner), delivery.FAULT)
    assert Message.objects.get(pk=turn.answer.pk).tool_calls == []


def test_a_problem_whose_item_failed_is_told_when_it_returns(unseen, owner):
    noticing.notice([event(owner, FULL)])
    delivery.give_up(InboxItem.objects.get(user=owner, kind="problem"), delivery.FAULT)
    noticing.notice([event(owner), event(owner, FULL)])
    assert inbox.due().filter(user=owner)

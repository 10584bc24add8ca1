"""What a user has forgotten, erased, paused or never shared does not return by way of old messages."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from uuid import uuid4

import pytest
from django.db import connection, transaction

from personas import asking, inbox, noticing, outside, receivers, rooms, tips
from personas.memories import forgetting
from personas.models import Memory, Message, Persona, Prompt, Tip
from personas.providers import keys
from personas.providers import receivers as provider_receivers
from personas.providers.table import PROVIDERS
from personas.replies import briefing, delivery, serving
from personas.turns import Call as Proposed
from personas.turns import Given, Reply, Turn
from samepage_core.errors import NotFound
from tests.stand_in import Call, Say
from uistate import history
from widgets.notes import writes

from .conftest import say, send
from .test_inbox import pose
from .test_tips import FULL, event

TOLD = "Remember that my door code is 4471"
rolled_back = pytest.mark.usefixtures("unseen")


def forget(user):
    forgetting.delete(user.pk, [Memory.objects.create(user=user, text="I drink tea").pk])


def erase(user):
    history.erase(user.pk)


def resume(user):
    history.set_paused(user.pk, True)
    history.set_paused(user.pk, False)


def diary(user):
    return writes.create(user, writes.first_workspace(user).pk, "Diary", "Quokka entry")


def detach(user):
    note = str(diary(user).pk)
    for attached in (True, False):
        rooms.attach(user.pk, "general", note, attached)


def untick(user):
    for allowed in (True, False):
        rooms.allow_notes(user.pk, "general", allowed)


def turn_of(user, text, room="general", **given):
    return Turn(asking.pose(user.pk, "someone", text, Given(tab=uuid4(), **given), room, ""))


def exchange(user, question, answer):
    delivery.finish(turn_of(user, question), Reply(answer, "model"))


def prompt_for(user, **given):
    return str(briefing.lines_for(turn_of(user, "hello", **given)))


def sent_to(persona):
    return json.dumps(outside._unsent(persona, set())[1])


def switch(persona, user, *, to_outside):
    Persona.objects.filter(pk=persona.pk).update(outside=to_outside)
    if to_outside:
        rooms.invite(user.pk, "general", persona.handle)


@pytest.mark.parametrize("way", ["words", "api"])
def test_a_forgotten_memory_goes_to_no_provider_in_any_words(chat, owner, give_key, api, way):
    for text in (TOLD, "what do you remember?"):
        say(chat, text)
    reworded = "Press four twice, then seven and one.\n"
    account = give_key(owner, reworded, "Lovely weather.", Call("need_context"), "Hi.")
    say(chat, "How do I get in?")
    if way == "words":
        say(chat, "Forget that my door code is 4471")
    else:
        api(owner).delete(f"/api/memories/{Memory.objects.get(user=owner).pk}").raise_for_status()

    for text in ("Is it sunny?", "hello"):
        say(chat, text)
    copied = [("user", TOLD), ("assistant", reworded)]
    answer = asking.ask(owner, "hello", Given(tab=chat.key, history=copied))
    chat.wait_for(lambda: answer.refresh_from_db() or not answer.pending)

    sent = str([request.json["messages"] for request in account.chats[1:]])
    assert "4471" not in sent and "four twice" not in sent
    assert "Lovely weather" in account.chats[-1].text
    assert "four twice" in chat.text


def test_a_forgotten_memory_in_a_stopped_reply_goes_to_no_provider(chat, owner, give_key):
    say(chat, "Remember that my locker code is Wombat")
    gate = threading.Event()
    account = give_key(owner, Say("Wombat opens it", gate), "Hi.")
    send(chat, "Tell me something")
    chat.wait_for(Message.objects.filter(user=owner, source="model", text__contains="Wombat").exists)
    asking.stop(owner.pk, Message.objects.filter(user=owner).latest("id").pk)
    gate.set()
    say(chat, "Forget that my locker code is Wombat")
    say(chat, "hello")
    assert len(account.chats) == 2 and "Wombat" not in account.chats[1].text


def test_erased_history_is_not_repeated_from_old_replies(remote, owner, give_key, eventually):
    tab = remote(owner)
    tab.publish("oven", error="Quokka is burnt")
    tab.publish("oven", dish="Pie")
    eventually(lambda: history.timeline(owner.pk).count() == 2)
    assert "Quokka" in tab.ask("What went wrong earlier?")["answer"]

    erase(owner)

    assert "Quokka" not in tab.ask("What did you show me earlier?")["answer"]
    account = give_key(owner, Call("need_context"), "Hi.")
    tab.ask("hello")
    assert "Quokka" not in account.chats[-1].text


def test_erasing_during_a_reply_stops_its_next_request_and_keeps_no_prompt(remote, owner, give_key):
    def erase_meanwhile(request):
        erase(owner)
        return Call("ui_history")

    account = give_key(owner, erase_meanwhile, "Hi.")
    assert "nothing more was sent" in remote(owner).ask("hello")["error"]
    assert len(account.chats) == 1
    assert not Prompt.objects.filter(message__user=owner)


@rolled_back
@pytest.mark.parametrize("cut", [forget, erase, resume, detach, untick])
def test_all_that_came_before_is_withheld_from_every_persona(owner, stranger, make_persona, cut):
    guest = make_persona(outside=True)
    rooms.invite(owner.pk, "general", guest.handle)
    exchange(owner, f"@{guest.handle} Numbat?", "Numbat!")
    for user in (owner, stranger):
        exchange(user, "Quokka?", "Quokka!")
    unfinished = turn_of(owner, "And?")

    cut(owner)
    delivery.finish(unfinished, Reply("Quokka again", "model"))
    exchange(owner, "Emu?", "Emu!")

    prompt = prompt_for(owner)
    assert "Emu!" in prompt and "Quokka" not in prompt and "Numbat" not in prompt
    assert "Quokka!" in prompt_for(stranger)
    pose(owner, f"@{guest.handle} hello")
    assert "Numbat" not in sent_to(guest)
    rooms.clear(owner.pk, "general")
    assert "Quokka" not in prompt_for(owner, room="new", history=[("user", "Quokka?")])


@rolled_back
def test_an_outside_persona_gets_its_own_exchanges_and_no_clients_history(owner, make_persona):
    guest = make_persona(outside=True)
    rooms.invite(owner.pk, "general", guest.handle)
    exchange(owner, f"@{guest.handle} Emu?", "Emu!")
    turn_of(owner, f"@{guest.handle} hi", history=[("user", "My code?"), ("assistant", "Wombat.\n")])
    sent = sent_to(guest)
    assert "Emu?" in sent and "Emu!" in sent and "Wombat" not in sent


@rolled_back
def test_a_persona_that_is_switched_to_outside_gets_nothing_from_before(owner, make_persona):
    persona = make_persona()
    persona.subscriptions.create(widget_type="ovens")
    exchange(owner, f"@{persona.handle} Wombat?", "Wombat!")
    answered = Message.objects.filter(user=owner).latest("id")
    pose(owner, f"@{persona.handle} Numbat?")
    noticing.notice([event(owner, FULL, widget_type="ovens")])

    switch(persona, owner, to_outside=True)
    with pytest.raises(NotFound):
        asking.retry(owner.pk, answered.pk)
    pose(owner, f"@{persona.handle} hello")

    [frame] = json.loads(sent_to(persona)).values()
    assert frame["text"] == "hello" and "Wombat" not in str(frame) and "Numbat" not in str(frame)


@rolled_back
def test_a_question_for_an_outside_persona_is_not_answered_from_inside(owner, make_persona):
    persona = make_persona()
    Memory.objects.create(user=owner, text="my code is Wombat")
    switch(persona, owner, to_outside=True)
    item = pose(owner, f"@{persona.handle} what do you remember?")
    switch(persona, owner, to_outside=False)
    serving.serve(inbox.claim(inbox.due().filter(pk=item.pk)))
    assert Message.objects.get(pk=item.answer_id).error == delivery.GONE


@rolled_back
def test_a_tip_that_returns_from_a_snooze_is_still_withheld(owner):
    noticing.notice([event(owner, FULL)])
    serving.serve(inbox.claim(inbox.due().filter(user=owner)))
    forget(owner)
    Tip.objects.filter(user=owner).update(snoozed_until="2000-01-01T00:00Z")
    tips.end_snoozes()
    assert Message.objects.shown().filter(user=owner)
    assert not turn_of(owner, "hello").earlier


@rolled_back
def test_erasing_history_deletes_the_screens_beside_the_messages(owner):
    widget = {"widget_type": "pets", "instance": "pets", "label": "Pets", "state": {}, "summary": "Numbat"}
    turn = turn_of(owner, "Which?", widgets=[widget])
    delivery.finish(turn, Reply("Two.", "uiState", values=["Numbat"], work={"rows": ["Numbat"]}))
    erase(owner)
    assert "Numbat" not in str(receivers.export(owner))
    assert Message.objects.get(pk=turn.question.pk).given == {"tab": str(turn.given.tab)}


@rolled_back
def test_an_outside_persona_is_not_told_what_a_widget_showed_during_a_pause(owner, make_persona):
    guest = make_persona(outside=True)
    guest.subscriptions.create(widget_type="*")
    rooms.invite(owner.pk, "general", guest.handle)
    history.set_paused(owner.pk, True)
    noticing.notice([event(owner, FULL)])
    for paused in (True, False):
        history.set_paused(owner.pk, paused)
        told = {frame["kind"]: frame["change"] for frame in json.loads(sent_to(guest)).values()}
        assert [change["summary"] for change in told.values()] == ["", ""]
        assert told["problem"]["problems"] and not told["change"]["problems"]


@rolled_back
@pytest.mark.parametrize("address", ["", "@{} "])
def test_memory_commands_are_obeyed_and_go_to_no_outside_persona(owner, make_persona, address):
    guest = make_persona(outside=True, expertise="flight, hotel, yes, undo")
    rooms.invite(owner.pk, "general", guest.handle)
    given = Given(tab=uuid4())

    def tell(*texts):
        said = [address.format(guest.handle) + text for text in texts]
        items = [asking.pose(owner.pk, "someone", text, given, "general", "") for text in said]
        assert sent_to(guest) == "{}"
        for item in items:
            serving.serve(item)
        return list(Memory.objects.filter(user=owner).values_list("text", flat=True))

    assert tell("Remember that my hotel code is 4471") == ["my hotel code is 4471"]
    assert tell("Forget that my hotel code is 4471") == []
    assert tell("undo") == ["my hotel code is 4471"]
    assert tell("Forget everything", "yes") == []
    assert not Message.objects.filter(user=owner, withheld=False)
    for text in ("Which hotel?", "yes"):
        assert asking.pose(owner.pk, "someone", text, given, "general", "").persona == guest


def test_no_prompt_is_stored_while_history_is_paused(chat, owner):
    say(chat, "thanks")
    history.set_paused(owner.pk, True)
    say(chat, "thanks")
    assert Prompt.objects.filter(message__user=owner).count() == 1


def test_no_prompt_is_stored_while_a_pause_is_being_committed(owner):
    begun, recorded = threading.Event(), threading.Event()

    def pause():
        with transaction.atomic():
            history.set_paused(owner.pk, True)
            begun.set()
            recorded.wait(30)
        connection.close()

    with ThreadPoolExecutor() as pool, transaction.atomic():
        pool.submit(pause)
        assert begun.wait(30)
        turn = turn_of(owner, "hello")
        delivery.record(turn, briefing.prompt_of(turn, []))
        recorded.set()
        assert not Prompt.objects.filter(message__user=owner)
        transaction.set_rollback(True)


def test_the_admin_shows_no_row_that_a_proposal_failed_to_find(owner, open_tab, make_user, client):
    tab = open_tab(owner, '{% widget "basket" %}')
    with transaction.atomic():
        turn = Turn(asking.pose(owner.pk, "someone", "Remove it", Given(tab=tab.key), "general", ""))
        delivery.finish(turn, Reply("Sure.", "app", calls=[Proposed("basket", "remove", {"name": "Quokka"})]))
    assert "Quokka" in Message.objects.get(pk=turn.answer.pk).error
    client.force_login(make_user(is_staff=True, is_superuser=True))
    for page in ("", f"{turn.answer.pk}/change/"):
        response = client.get(f"/admin/personas/message/{page}")
        assert response.status_code == 200 and "Quokka" not in response.text


@rolled_back
def test_the_export_has_invitations_inboxes_and_the_choice_of_built_in_answers(owner, make_persona):
    guest = make_persona(outside=True)
    rooms.invite(owner.pk, "general", guest.handle)
    noticing.notice([event(owner)])
    keys.choose(owner.pk, None)
    exported = receivers.export(owner) | provider_receivers.export(owner)
    assert [row["persona_id"] for row in exported["chat-guests.json"]] == [guest.pk]
    assert [row["kind"] for row in exported["persona-inboxes.json"]] == ["change"]
    assert exported["built-in-answers.json"] == {"chosen": True}


@pytest.mark.parametrize("change", ["untick", "detach", "delete", "switch off", "pick a model"])
def test_consent_that_ends_during_a_reply_stops_its_next_request(
    remote, owner, give_key, make_persona, change
):
    note, persona = diary(owner), make_persona()
    rooms.allow_notes(owner.pk, "general", change == "untick")
    rooms.attach(owner.pk, "general", str(note.pk), change != "untick")
    changes = {
        "untick": lambda: rooms.allow_notes(owner.pk, "general", False),
        "detach": lambda: rooms.attach(owner.pk, "general", str(note.pk), False),
        "delete": lambda: writes.delete(owner, note.pk),
        "switch off": lambda: Persona.objects.filter(pk=persona.pk).update(enabled=False),
        "pick a model": lambda: keys.pick_model(owner.pk, PROVIDERS["openai"], "another"),
    }

    def meanwhile(request):
        changes[change]()
        return Call("retrieve_from_app", {"query": "Diary"})

    account = give_key(owner, meanwhile, "Hi.")
    error = remote(owner).ask("hello", persona=persona.handle)["error"]
    assert "nothing more was sent" in error or error == delivery.GONE
    assert len(account.chats) == 1


@rolled_back
def test_a_note_that_is_detached_just_after_the_claim_is_in_no_prompt(owner):
    note = str(diary(owner).pk)
    rooms.attach(owner.pk, "general", note, True)
    item = pose(owner)
    rooms.attach(owner.pk, "general", note, False)
    assert "Quokka" not in str(briefing.lines_for(Turn(item)))


def test_a_call_to_a_clients_tool_is_sent_again_only_until_the_next_cutoff(worker, owner, give_key, api):
    forget(owner)
    account, client = give_key(owner, Call("fill", {"code": "4471"}), "Done."), api(owner)
    asked = {"id": "1", "role": "user", "content": "Fill in my code"}
    tools = [{"name": "fill", "description": "Fill", "parameters": {"type": "object"}}]
    run = {"threadId": "t", "runId": "r", "tools": tools, "messages": [asked]}
    client.post("/api/agui", json=run)
    answer = Message.objects.filter(user=owner).latest("id")
    call = {"id": answer.tool_calls[0]["id"], "function": {"name": "fill", "arguments": '{"code": "4471"}'}}
    run["messages"] += [
        {"id": "2", "role": "assistant", "toolCalls": [call]},
        {"id": "3", "role": "tool", "toolCallId": call["id"], "content": "ok"},
    ]
    assert "Done." in client.post("/api/agui", json=run).text
    assert "-at-" not in str(account.chats[1].json)

    forget(owner)
    for thread in ("t", "another", "another"):
        assert "nothing more was sent" in client.post("/api/agui", json=run | {"threadId": thread}).text
    assert len(account.chats) == 2


def test_a_drain_that_overlaps_an_erasure_brings_no_fixed_problem_back(owner):
    problems = {key: {"message": key, "advice": "", "fixed": key == "Quokka"} for key in ("Quokka", "Emu")}
    tip = Tip.objects.create(user=owner, problems=problems)

    def erase_tips():
        tips.erase_past(owner.pk)
        connection.close()

    with ThreadPoolExecutor() as pool, transaction.atomic():
        assert history.is_recording(owner.pk)
        wait([pool.submit(erase_tips)], timeout=0.5)
        tips.restate(tip, problems | {"Emu": problems["Emu"] | {"advice": "Run."}}, tip.changed_at)
    assert list(Tip.objects.get(pk=tip.pk).problems) == ["Emu"]

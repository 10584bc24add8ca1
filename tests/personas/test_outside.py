import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from personas import outside, rooms
from personas.models import InboxItem, Memory, Message, Persona, Tip
from personas.roster import shipped
from samepage.models import Token
from uistate import history
from uistate.store import publishing

from .conftest import last_reply, say, send

EXAMPLE = Path(__file__).parents[2] / "examples" / "echo_persona.py"


@pytest.fixture
def guest(owner):
    persona = Persona.objects.create(handle=f"bot{uuid.uuid4().hex[:8]}", name="Echo", outside=True)
    shipped.enrol(persona)
    persona.token = Token.issue(persona.account, "Test")
    rooms.invite(owner.pk, "general", persona.handle)
    yield persona
    persona.delete()


@pytest.fixture
def dial(site):
    url = site.url.replace("http", "ws") + "/ws/samepage/persona/"
    return lambda token: connect(url, additional_headers={"Authorization": f"Bearer {token}"}, proxy=None)


def hear(socket, **wanted):
    while not wanted.items() <= (frame := json.loads(socket.recv(30))).items():
        pass
    return frame


def tell(socket, kind, item, text=""):
    socket.send(json.dumps({"type": kind, "id": item["id"], "text": text}))


def test_the_example_answers_where_it_was_invited(site, guest, remote, owner, stranger):
    env = {**os.environ, "TOKEN": guest.token, "no_proxy": "*"}
    with subprocess.Popen([sys.executable, EXAMPLE, site.url.replace("http", "ws")], env=env) as program:
        try:
            tab = remote(owner)
            tab.publish("oven", temperature=180)
            answer = tab.ask(f"@{guest.handle} what is here?")
            assert (answer["author"], answer["answer"]) == ("Echo", "You asked “what is here?”. I see: Oven.")
            assert remote(stranger).ask(f"@{guest.handle} hello")["author"] == "Guide"
        finally:
            program.terminate()


def test_a_disconnect_loses_and_doubles_nothing(chat, guest, dial, owner):
    say(chat, "Remember that my locker is 41")
    chat.send("chat", "clear")
    send(chat, f"@{guest.handle} tell me")
    with dial(guest.token) as socket:
        item = hear(socket, kind="question")
        tell(socket, "delta", item, "Half an ")
        chat.wait_for("Half an")
    assert "locker" not in json.dumps(item)

    with dial(guest.token) as socket:
        assert hear(socket, kind="question")["id"] == item["id"]
        for text in ("A whole answer", "A second answer"):
            tell(socket, "reply", item, text)
            hear(socket, type="settled")
    chat.wait_for(lambda: last_reply(chat).select_one(".sp-prose").text.strip() == "A whole answer")
    assert Message.objects.filter(user=owner).count() == 2


def test_changes_of_watched_types_arrive_from_inviting_users_only(
    guest, dial, remote, owner, stranger, eventually
):
    guest.subscriptions.create(widget_type="oven")
    with dial(guest.token) as socket:
        remote(stranger).publish("oven", error="Too cold")
        remote(owner).publish("oven", error="Too hot")
        item = hear(socket, kind="problem")
        assert item["change"]["problems"][0]["message"] == "Too hot"
        tell(socket, "ack", item)
        hear(socket, type="settled")
    eventually(remote(stranger).tips)
    assert not InboxItem.objects.filter(persona=guest, kind="problem")


def test_a_persona_cannot_settle_the_item_of_another(chat, guest, dial, owner):
    rival = Persona.objects.create(handle=f"{guest.handle}x", name="Rival", outside=True)
    rooms.invite(owner.pk, "general", rival.handle)
    send(chat, f"@{rival.handle} tell me")
    with dial(guest.token) as socket:
        socket.send("not json")
        hear(socket, type="error")
        tell(socket, "reply", {"id": rival.inbox.get().pk}, "Mine")
        hear(socket, type="settled")
    assert rival.inbox.get().answer.pending

    rooms.uninvite(owner.pk, "general", rival.handle)
    chat.wait_for("Stopped")
    rival.delete()


def test_a_revoked_token_and_an_ordinary_one_are_turned_away(guest, dial, owner):
    with dial(guest.token) as revoked, dial(Token.issue(owner, "Test")) as ordinary:
        Token.objects.filter(user=guest.account).delete()
        for socket in (revoked, ordinary):
            with pytest.raises(ConnectionClosed) as closed:
                socket.recv(30)
            assert closed.value.rcvd.code == 4401


@pytest.mark.parametrize("change", ["account", "enabled", "outside"])
def test_an_account_that_no_longer_speaks_for_the_persona_is_sent_nothing(
    chat, guest, dial, make_user, change
):
    send(chat, f"@{guest.handle} before")
    with dial(guest.token) as socket:
        hear(socket, kind="question")
        Persona.objects.filter(pk=guest.pk).update(**{change: make_user() if change == "account" else False})
        send(chat, f"@{guest.handle} after")
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(30)
    assert closed.value.rcvd.code == 4401
    assert outside._unsent(guest, set())[1] == {}


def test_a_question_comes_without_other_tabs_or_memories(chat, guest, remote, owner):
    remote(owner).publish("biopsy", result="Quokka")
    Memory.objects.create(user=owner, text="my Wombat code is 1")
    say(chat, "Which items are in the basket?")
    assert "Wombat" in say(chat, "what do you remember?").text
    send(chat, f"@{guest.handle} hello")
    sent = json.dumps(outside._unsent(guest, set())[1])
    assert "hello" in sent and "Desk lamp" in sent
    assert "Which items" not in sent and "Quokka" not in sent and "Wombat" not in sent


def test_erasing_history_leaves_only_the_problems_that_stand(guest, remote, owner, eventually):
    guest.subscriptions.create(widget_type="*")
    tab, tips = remote(owner), Tip.objects.filter(user=owner)
    tab.publish("oven", dish="Quokka", error="Quokka is burnt")
    tab.publish("fridge", dish="Quokka", errors=["Quokka is warm", "Door open"])
    eventually(lambda: guest.inbox.filter(kind="problem").count() == 2)
    tab.publish("oven", dish="Pie")
    tab.publish("fridge", errors=["Door open"])
    eventually(lambda: sum(p["fixed"] for tip in tips.all() for p in tip.problems.values()) == 2)

    history.erase(owner.pk)

    kept = str([outside._unsent(guest, set())[1], list(tips.values())])
    assert "Door open" in kept and "Quokka" not in kept
    assert "Fridge" not in str(tips.get())


def test_a_question_that_waits_through_an_erasure_is_withdrawn(chat, guest, owner):
    send(chat, f"@{guest.handle} tell me")
    history.erase(owner.pk)
    assert outside._unsent(guest, set())[1] == {}
    chat.wait_for("so it was withdrawn")


def test_a_large_screen_is_cut_to_fit_a_frame(chat, guest, dial, owner):
    for number in range(6):
        publishing.publish(owner.pk, chat.key, f"log{number}", "log", {"lines": ["строка " * 20] * 800})
    send(chat, f"@{guest.handle} tell me")
    with dial(guest.token) as socket:
        assert hear(socket, kind="question")["context"]["screen"]["leftOut"] == 3

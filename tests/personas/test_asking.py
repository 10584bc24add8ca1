import uuid

import pytest

from personas.models import Message, Prompt
from uistate import history

from .conftest import say


def test_a_question_over_http_is_answered_from_the_tab(api, owner, stranger):
    client, tab = api(owner), str(uuid.uuid4())
    client.put(f"/api/tabs/{tab}/widgets/oven", json={"widgetType": "oven", "state": {"temperature": 180}})
    question = {"question": "What is the oven temperature?", "tab": tab}

    answer = client.post("/api/ask", json=question).json()

    assert "180" in answer["answer"]
    assert (answer["source"], answer["widgets"]) == ("uiState", ["oven"])
    said = client.get("/api/messages").json()["items"]
    assert [(m["author"], m["proactive"]) for m in said] == [("Guide", False), (owner.username, False)]
    assert api(stranger).get("/api/messages").json()["items"] == []
    assert api(stranger).post("/api/ask", json=question).json()["source"] == "none"


def test_a_question_in_the_chat_is_answered_over_the_socket(worker, owner, open_tab):
    tab = open_tab(owner, '{% widget "basket" %}{% widget "chat" %}')
    tab.submit(".sp-chat-composer", text="Which items are in the basket?")
    tab.wait_for(lambda: "Desk lamp" in tab.find(".sp-chat-reply").text)


def test_a_new_tab_is_answered_from_the_context_that_its_client_sends(remote, owner):
    context = {"mode": "dashboard", "dashboard": {"openDrawer": {"panelId": "d", "title": "Quick Links D"}}}
    answer = remote(owner).ask("what's open on the right?", uiContext=context)
    assert ("Quick Links D" in answer["answer"], answer["source"]) == (True, "uiContext")


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"question": " "}, 422),
        ({"question": "a\0"}, 422),
        ({"question": "x" * 9000}, 413),
        ({"persona": "nobody"}, 404),
    ],
)
def test_a_bad_question_is_refused_and_not_stored(remote, owner, fields, status):
    tab = remote(owner)
    reply = tab.client.post("/api/ask", json={"question": "Hello", "tab": tab.tab, **fields})
    assert (reply.status_code, tab.messages()) == (status, [])


def test_one_conversation_follows_the_tab_and_widgets_that_left_are_out_of_context(chat):
    say(chat, "Which items are in the basket?")
    chat.visit('{% widget "chat" %}')
    assert "Desk lamp" in chat.text
    assert "Desk lamp" not in say(chat, "Which items are in the basket?").text
    assert (chat.seen("chat").state, chat.seen("chat").summary) == ({}, "The chat")


def test_a_stranger_can_neither_stop_retry_nor_inspect_a_reply(chat, owner, stranger, open_tab):
    say(chat, "Which items are in the basket?")
    answer = Message.objects.get(user=owner, question__isnull=False)
    other = open_tab(stranger, '{% widget "chat" %}')

    other.send("chat", "retry", answer=answer.pk)
    other.send("chat", "stop", answer=answer.pk)
    other.send("chat", "show", panel="inspector", reply=answer.pk)

    assert "No prompt yet" in other.text
    assert Message.objects.values_list("status", "text").get(pk=answer.pk) == ("done", answer.text)


def test_the_inspector_shows_the_screen_and_searches_pauses_and_erases_history(
    worker, owner, open_tab, eventually
):
    tab = open_tab(owner, '{% widget "basket" %}{% widget "inspector" %}')
    tab.send("basket", "pay", card="5000 0000")
    tab.send("inspector", "follow_screen")
    assert 'problem "The card was declined"' in tab.find(".sp-inspector pre").text
    eventually(history.timeline(owner.pk).filter(action="pay").exists)

    tab.click("History")
    tab.fill("[name=query]", "card was declined")
    assert len(tab.soup.select(".sp-inspector-entry")) == 1
    tab.click("Pause")
    tab.click("Erase history")
    assert (history.is_paused(owner.pk), history.timeline(owner.pk).count()) == (True, 0)


def test_erasing_history_also_erases_the_screens_kept_in_prompts(remote, owner, stranger):
    for user in (owner, stranger):
        remote(user).ask("what is here?")
    remote(owner).client.delete("/api/ui-state/history")
    assert [Prompt.objects.filter(message__user=user).count() for user in (owner, stranger)] == [0, 1]

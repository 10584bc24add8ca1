import uuid

import pytest
from django.db import transaction

from personas.models import Persona

CHAT = '{% widget "basket" %}{% widget "chat" %}'


class Remote:
    """One tab of a front end that speaks HTTP."""

    def __init__(self, client):
        self.client, self.tab = client, str(uuid.uuid4())

    def publish(self, kind, instance=None, **state):
        url = f"/api/tabs/{self.tab}/widgets/{instance or kind}"
        self.client.put(url, json={"widgetType": kind, "state": state}).raise_for_status()

    def ask(self, question, **fields):
        reply = self.client.post("/api/ask", json={"question": question, "tab": self.tab, **fields})
        return reply.raise_for_status().json()

    def messages(self):
        return self.client.get("/api/messages").json()["items"]

    def tips(self):
        return [message for message in self.messages() if message["proactive"]]


@pytest.fixture
def remote(api):
    return lambda user: Remote(api(user))


@pytest.fixture
def chat(worker, owner, open_tab):
    return open_tab(owner, CHAT)


@pytest.fixture
def make_persona():
    made = []

    def make(**fields):
        made.append(Persona.objects.create(handle=f"p{uuid.uuid4().hex[:8]}", name="Expert", **fields))
        return made[-1]

    yield make
    for persona in made:
        persona.delete()


@pytest.fixture
def unseen():
    """Nothing is committed, so no worker takes the items first."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def last_reply(tab):
    return tab.soup.select(".sp-chat-reply")[-1]


def send(tab, text):
    tab.submit(".sp-chat-composer", text=text)


def say(tab, text):
    """Ask in the chat, and return the finished reply's element."""
    send(tab, text)
    tab.wait_for(lambda: last_reply(tab)["aria-busy"] == "false")
    return last_reply(tab)

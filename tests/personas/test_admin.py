import uuid

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth import get_user_model
from django.test import Client
from django.urls import reverse

from personas import asking, rooms, roster
from personas.models import Persona


class Console:
    def __init__(self, user):
        self.client, self.handle = Client(), f"p{uuid.uuid4().hex[:8]}"
        self.client.force_login(user)

    @property
    def persona(self):
        return Persona.objects.get(handle=self.handle)

    def post(self, page, *args, **data):
        """The page's errors and warnings."""
        response = self.client.post(reverse(f"admin:personas_{page}", args=args), data, follow=True)
        assert response.status_code == 200
        said = BeautifulSoup(response.content, "html.parser").select(".errorlist, .messagelist .warning")
        return " ".join(element.text for element in said)

    def save(self, *watched, **fields):
        data = {"handle": self.handle, "name": "Expert", "icon": "bot", "enabled": "on"}
        data |= {"subscriptions-TOTAL_FORMS": len(watched), "subscriptions-INITIAL_FORMS": 0}
        data |= {f"subscriptions-{number}-widget_type": kind for number, kind in enumerate(watched)}
        if known := Persona.objects.filter(handle=self.handle).first():
            return self.post(
                "persona_change", known.pk, **{**data, "account": known.account_id or "", **fields}
            )
        return self.post("persona_add", **data | fields)


@pytest.fixture
def console(make_user):
    console = Console(make_user("admin", is_staff=True, is_superuser=True))
    yield console
    Persona.objects.filter(handle=console.handle).delete()


def pose(user, handle):
    return asking.pose(user.pk, "Someone", "Hello", asking.Given(tab=uuid.uuid4()), "general", handle).answer


@pytest.mark.parametrize("from_list", [False, True])
def test_a_persona_with_a_waiting_question_can_be_deleted(console, owner, from_list):
    console.save(outside="on")
    persona = console.persona
    rooms.invite(owner.pk, "general", persona.handle)
    answer = pose(owner, persona.handle)

    if from_list:
        console.post("persona_changelist", action="delete_selected", _selected_action=persona.pk, post="yes")
    else:
        console.post("persona_delete", persona.pk, post="yes")

    answer.refresh_from_db()
    assert (answer.persona, answer.pending, "no longer" in answer.error) == (None, False, True)
    assert not get_user_model().objects.filter(pk=persona.account_id)


def test_an_account_that_the_operator_chose_is_left_alone(console, owner):
    assert console.save(account=owner.pk) == ""
    console.post("persona_delete", console.persona.pk, post="yes")
    owner.refresh_from_db()
    assert owner.is_active


def test_a_widget_can_be_watched_by_its_label(console):
    assert console.save("Quick Links") == ""
    assert roster.watcher(roster.enabled(), "quick-links") == console.persona


def test_a_watch_that_would_have_no_effect_is_explained(console):
    assert "Chess coach already watches chess" in console.save("Chess")
    assert "Guide already watches *" in console.save("*")
    assert "loop" in console.save("chat")
    assert "duplicate" in console.save("Quick Links", "quick-links")
    assert "No widget has the type “kwik-links”" in console.save("kwik-links")
    assert "already watches" in console.post(
        "subscription_add", persona=console.persona.pk, widget_type="chess"
    )


def test_an_outside_persona_may_watch_what_another_does(console):
    assert console.save("chess", outside="on") == ""


def test_a_handle_cannot_shadow_another(console):
    assert "already @guide" in console.save(handle="Guide")


def test_a_model_needs_its_provider(console):
    for model in ("gpt-4o", "llama3.2:3b"):
        assert "as in openai:gpt-4o" in console.save(model=model)
    assert console.save(model="Ollama: llama3.2:3b") == ""
    assert console.persona.model == "ollama:llama3.2:3b"


def test_the_account_is_active_while_the_persona_is_outside(console):
    assert (console.save(), console.persona.account) == ("", None)
    for fields in ({"outside": "on"}, {}, {"outside": "on"}):
        assert console.save(**fields) == ""
        assert console.persona.account.is_active == bool(fields)


def test_an_outside_persona_needs_an_active_account(console, make_user):
    assert "inactive" in console.save(outside="on", account=make_user("gone", is_active=False).pk)


def test_ticking_outside_hands_over_no_waiting_question(console, owner):
    console.save()
    answer = pose(owner, console.handle)
    # Held as by a worker, so that a real one leaves it alone.
    console.persona.inbox.update(leased_until="2999-01-01T00:00Z")
    console.save(outside="on")
    answer.refresh_from_db()
    assert not answer.pending

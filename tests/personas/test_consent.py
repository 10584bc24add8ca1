import ast
import json
import tomllib
from pathlib import Path

import pytest
from django.utils import timezone

from personas import outside, rooms
from personas.models import Message
from personas.providers import choice, keys
from personas.providers.keys import health
from personas.providers.models import Credential
from personas.providers.table import PROVIDERS
from tests.stand_in import Call, Fail

from .conftest import last_reply, say, send
from .providers.test_choice import converse_with

ROOT = Path(__file__).parents[2]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
CAN_CALL_OUT = (
    *("aiohttp", "http.client", "httpcore", "httpcore2", "httpx", "httpx2", "requests", "smtplib"),
    *("urllib.request.urlopen", "urllib3", "websockets", "mcp.client"),
    *("anthropic", "google.genai", "openai", "pydantic_ai.providers", "langsmith.Client"),
)
# Each way out, and who may take it. Every chain ends in a module that asks `consent.allows`.
WAYS_OUT = {
    "personas.providers.calls.network": {"personas.providers.clients", "personas.providers.keys.probe"},
    "personas.providers.clients": {"personas.providers.choice"},
    "personas.providers.keys.probe.probe": {"personas.providers.keys.health"},
} | {
    library: {
        "personas.providers.calls.network",
        "personas.providers.clients",
        "personas.providers.keys.probe",
    }
    for library in CAN_CALL_OUT
}


def imports_of(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)


def module_of(path):
    """The clients, one for each protocol, count as one."""
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(parts[:3] if "clients" in parts else parts)


def test_no_module_has_a_way_out_that_avoids_consent():
    taken = {
        (module_of(path), way)
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        for name in imports_of(path)
        for way in WAYS_OUT
        if f"{name}.".startswith(f"{way}.")
    }
    assert ("personas.providers.choice", "personas.providers.clients") in taken
    assert not {(module, way) for module, way in taken if module not in WAYS_OUT[way]}


@pytest.mark.parametrize("provider", ["openai", "ollama"])
def test_with_built_in_answers_no_route_reaches_a_personas_model(
    chat, owner, give_key, remote, api, make_persona, eventually, provider
):
    account, expert = give_key(owner, provider=provider), make_persona(model=f"{provider}:its-own")
    say(chat, f"@{expert.handle} hello")
    assert account.chats[0].json["model"] == "its-own"
    keys.choose(owner.pk, None)

    chat.click("Retry")
    chat.wait_for(lambda: last_reply(chat)["aria-busy"] == "false" and "stand-in" not in chat.text)
    assert "Desk lamp" in say(chat, f"@{expert.handle} which items are in the basket?").text
    tab = remote(owner)
    tab.publish("oven", error="Too hot")
    assert tab.ask("What is wrong?", persona=expert.handle)["source"] != "model"
    eventually(tab.tips)
    run = {"threadId": "t", "runId": "r", "messages": [{"id": "1", "role": "user", "content": "Hello"}]}
    assert "RUN_FINISHED" in api(owner).post(f"/api/agui?persona={expert.handle}", json=run).text

    assert len(account.requests) == 1


def test_a_persona_cannot_send_the_screen_to_a_provider_that_was_not_chosen(owner, give_key, settings):
    for provider in ("openai", "compatible", "ollama"):
        give_key(owner, provider=provider)
    urls = settings.SAMEPAGE["PROVIDER_URLS"] | {"compatible": "http://models.invalid"}
    settings.SAMEPAGE = settings.SAMEPAGE | {"PROVIDER_URLS": urls}
    for override in ("openai:gpt-4o", "compatible:any"):
        assert choice.language_model(owner.pk, override).provider == "ollama"


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_a_model_that_was_handed_out_does_not_outlast_the_choice(owner, give_key, provider):
    account = give_key(owner, provider=provider)
    chosen = choice.language_model(owner.pk)
    keys.choose(owner.pk, None)
    assert "nothing more was sent" in converse_with(owner, chosen)
    assert (account.requests, Credential.objects.get(user=owner).status) == ([], "untested")


def test_a_choice_made_during_a_reply_stops_its_next_request(remote, owner, give_key):
    def change_mind(request):
        keys.choose(owner.pk, None)
        return Call("read_widget", {"label": "oven"})

    account = give_key(owner, change_mind, "It is hot.")
    tab = remote(owner)
    tab.publish("oven", temperature=180)
    answer = tab.ask("What is the temperature?")
    assert "180" in answer["answer"]
    assert "nothing more was sent to OpenAI" in answer["error"]
    assert len(account.requests) == 1


def test_with_built_in_answers_a_key_is_tested_only_on_request(owner, give_key, worker, eventually):
    account = give_key(owner, probe=Fail(429))
    keys.choose(owner.pk, None)
    rows = Credential.objects.filter(user=owner)
    rows.update(result="RATE_LIMITED", due_at=timezone.now())
    health.run_test(rows.get().pk)
    eventually(rows.filter(due_at=None).exists)
    assert not account.requests

    keys.test(owner.pk, rows.get().provider)
    eventually(lambda: account.requests)


def test_an_invitation_to_one_room_hands_over_no_question_from_another(chat, owner, make_persona):
    guest = make_persona(outside=True)
    rooms.invite(owner.pk, "general", guest.handle)
    rooms.invite(owner.pk, "elsewhere", guest.handle)
    send(chat, f"@{guest.handle} my secret")
    guest.rooms.remove(*guest.rooms.filter(key="general"))

    assert "my secret" not in json.dumps(outside._unsent(guest, set())[1])
    assert not Message.objects.get(user=owner, persona=guest).pending


def test_a_cloud_model_behind_ollama_is_used_only_if_the_user_picks_it(owner, give_key):
    cloud = "gpt-oss:120b-cloud"
    give_key(owner, provider="ollama")
    Credential.objects.filter(user=owner).update(picked_model="", listed_models=[cloud, "llama3.2"])
    assert choice.language_model(owner.pk, f"ollama:{cloud}").name == "llama3.2"
    keys.pick_model(owner.pk, PROVIDERS["ollama"], cloud)
    assert choice.language_model(owner.pk).name == cloud


def test_built_in_answers_stay_chosen_when_the_only_key_is_replaced(owner, give_key, stand_in):
    give_key(owner)
    openai = PROVIDERS["openai"]
    keys.choose(owner.pk, None)
    keys.drop(owner.pk, openai, saved=True)
    keys.enter(owner.pk, openai, stand_in.account().key)
    keys.save(owner.pk, openai)
    assert choice.language_model(owner.pk) is None
    keys.choose(owner.pk, openai)
    assert choice.language_model(owner.pk).provider == "openai"

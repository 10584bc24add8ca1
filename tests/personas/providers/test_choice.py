import asyncio

import pytest
from pydantic_ai import Agent

from personas.providers import choice
from personas.providers.models import Credential
from personas.providers.table import PROVIDERS
from tests.stand_in import Call, Cut, Fail, Hang

PROTOCOLS = ["openai", "anthropic", "gemini"]


def converse(user, override=""):
    return converse_with(user, choice.language_model(user.pk, override))


def converse_with(user, chosen):
    """The streamed answer, or our sentence about the failure."""
    agent = Agent(chosen.model)

    @agent.tool_plain
    def count(what: str) -> str:
        return f"seven {what}"

    async def run():
        async with agent, agent.run_stream("How many?") as stream:
            return await stream.get_output()

    try:
        answer = asyncio.run(run())
    except Exception as error:
        return choice.report(user.pk, chosen, error)
    assert choice.report(user.pk, chosen, None) == ""
    return answer


def status(user):
    return Credential.objects.get(user=user, chosen=True).status


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_provider_streams_and_calls_tools_with_its_suggested_model(owner, give_key, provider):
    script = [Call("count", {"what": "lamps"}), "Seven of them."]
    account = give_key(owner, *script, provider=provider, model=PROVIDERS[provider].model or "local")
    assert converse(owner) == "Seven of them."
    assert "seven lamps" in account.chats[1].text
    assert status(owner) == "operational"


@pytest.mark.parametrize("provider", PROTOCOLS)
@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (Fail(401), "invalid"),
        (Fail(429, headers={"Retry-After": "1"}), "rate-limited"),
        (Fail(500), "unreachable"),
        (Fail(502, "<html>Bad gateway</html>"), "unreachable"),
        (Cut("Half an"), "unreachable"),
    ],
)
def test_a_failed_call_is_made_once_and_told_in_our_words(owner, give_key, provider, step, expected):
    account = give_key(owner, step, provider=provider)
    sentence = converse(owner)
    assert PROVIDERS[provider].name in sentence
    assert account.key not in sentence and "stand-in" not in sentence
    assert (status(owner), len(account.chats)) == (expected, 1)


@pytest.mark.parametrize("provider", PROTOCOLS)
def test_a_redirect_is_not_followed(owner, give_key, provider):
    account = give_key(owner, Fail(307, headers={"Location": f"/{provider}/elsewhere"}), provider=provider)
    assert "stand-in" not in converse(owner)
    assert len(account.requests) == 1


@pytest.mark.parametrize("provider", PROTOCOLS)
def test_a_silent_model_times_out(owner, give_key, settings, provider):
    settings.SAMEPAGE = settings.SAMEPAGE | {"MODEL_SILENCE_SECONDS": 0.2}
    give_key(owner, Hang(), provider=provider)
    assert "did not answer in time" in converse(owner)


def test_an_unknown_model_does_not_condemn_the_key(owner, give_key):
    give_key(owner, Fail(404))
    assert "does not offer the chosen model" in converse(owner)
    assert status(owner) == "untested"


def test_a_rejected_key_is_not_used_again(owner, give_key):
    give_key(owner, Fail(401))
    converse(owner)
    assert choice.language_model(owner.pk) is None


def test_a_personas_own_model_needs_the_users_choice(owner, stranger, give_key):
    give_key(owner, provider="ollama")
    give_key(stranger, provider="groq")
    chosen = choice.language_model(owner.pk, "ollama:llama3.2:3b")
    assert (chosen.provider, chosen.name) == ("ollama", "llama3.2:3b")
    give_key(owner, provider="openai")
    assert choice.language_model(owner.pk, "ollama:llama3.2:3b").provider == "openai"
    chosen = choice.language_model(owner.pk, "groq:any")
    assert (chosen.provider, chosen.name) == ("openai", "stand-in-large")


def test_a_user_without_a_key_has_no_model(owner, stranger, give_key):
    give_key(stranger)
    assert choice.language_model(owner.pk, "openai:any") is None


def test_requests_suit_each_providers_rules(owner, stranger, give_key):
    reasoning = give_key(owner, model=PROVIDERS["openai"].model)
    mistral = give_key(stranger, provider="mistral")
    assert converse(owner) == converse(stranger) == "The stand-in answers."
    assert (reasoning.chats[0].path, reasoning.chats[0].json["store"]) == ("/openai/responses", False)
    assert "stream_options" not in mistral.chats[0].json

import asyncio
import socket
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.http import http_date
from hypothesis import given
from hypothesis import strategies as st

from personas.providers.calls import failures
from personas.providers.calls.outcomes import Outcome
from personas.providers.keys import health
from personas.providers.keys.probe import chat_models, probe
from personas.providers.models import Credential
from personas.providers.table import PROVIDERS
from tests.stand_in import Fail, Hang
from tests.stand_in.server import MODELS


def run(slug, key):
    return asyncio.run(probe(PROVIDERS[slug], key))


def error(**fields):
    return {"error": fields}


@pytest.mark.parametrize("slug", PROVIDERS)
def test_a_good_key_passes_and_brings_the_chat_models(stand_in, slug):
    account = stand_in.account()
    result = run(slug, account.key)
    assert (result.outcome.status, result.models) == ("operational", MODELS)
    assert result.response_ms is not None
    assert not account.chats
    assert not any(account.key in request.path for request in account.requests)


@pytest.mark.parametrize("slug", PROVIDERS)
def test_a_bad_key_fails_even_where_the_model_list_is_public(stand_in, slug):
    result = run(slug, "nobody-issued-this")
    assert (result.outcome, result.models) == (Outcome.REJECTED, [])


CASES = [
    ("anthropic", 400, error(message="You have reached your specified API usage limits."), "out of credit"),
    ("anthropic", 400, error(message="Your credit balance is too low to access the API."), "out of credit"),
    ("anthropic", 402, error(type="billing_error"), "out of credit"),
    ("anthropic", 429, error(details={"error_code": "enforced_spend_limit_reached"}), "out of credit"),
    ("anthropic", 429, error(type="rate_limit_error"), "rate-limited"),
    ("anthropic", 529, error(type="overloaded_error"), "unreachable"),
    ("openai", 429, error(type="insufficient_quota"), "out of credit"),
    ("openai", 429, error(code="project_spend_limit_exceeded"), "out of credit"),
    ("openai", 429, error(message="Rate limit reached. Add a payment method under billing."), "rate-limited"),
    ("openai", 401, error(message="Missing scopes: api.model.read"), "restricted"),
    ("openai", 502, "<html>Bad gateway</html>", "unreachable"),
    ("openai", 403, "<html>Blocked by the proxy</html>", "unreachable"),
    ("openai", 200, "<html>Sign in to this network</html>", "unreachable"),
    ("openai", 404, None, "unreachable"),
    ("xai", 400, {"error": "Incorrect API key provided: xa***yz"}, "invalid"),
    ("xai", 403, {"error": "Your team doesn't have any credits yet."}, "out of credit"),
    ("xai", 429, {"error": "Your team has reached its monthly spending limit."}, "out of credit"),
    ("xai", 429, {"error": "Too many requests"}, "rate-limited"),
    ("xai", 403, {"error": "Not permitted"}, "restricted"),
    ("xai", 200, {"api_key_blocked": True}, "invalid"),
    ("xai", 200, {"team_blocked": True}, "invalid"),
    ("together", 402, None, "out of credit"),
    ("groq", 400, error(code="blocked_api_access"), "out of credit"),
    ("groq", 498, None, "unreachable"),
    ("mistral", 401, {"message": "Unauthorized"}, "invalid"),
    ("deepseek", 200, {"is_available": False}, "out of credit"),
    ("gemini", 402, error(status="RESOURCE_EXHAUSTED"), "out of credit"),
    ("gemini", 400, error(status="FAILED_PRECONDITION", message="Enable billing."), "out of credit"),
    (
        "gemini",
        429,
        error(status="RESOURCE_EXHAUSTED", message="Check your billing details."),
        "rate-limited",
    ),
    ("openrouter", 200, {"data": {"limit_remaining": 0}}, "out of credit"),
    ("openrouter", 402, error(message="Your in-flight budget is used up."), "rate-limited"),
    ("ollama", 503, {"error": "server busy"}, "unreachable"),
]


@pytest.mark.parametrize(("slug", "code", "body", "status"), CASES)
def test_a_reply_is_read_by_provider_and_body(stand_in, slug, code, body, status):
    assert run(slug, stand_in.account(probe=Fail(code, body)).key).outcome.status == status


def test_a_long_prompt_does_not_condemn_a_together_key():
    assert failures.of_reply(PROVIDERS["together"], 403, error(message="Too many tokens")).status == ""


def test_a_hang_times_out(stand_in, settings):
    settings.SAMEPAGE = settings.SAMEPAGE | {"KEY_TEST_SECONDS": 0.2}
    assert run("groq", stand_in.account(probe=Hang()).key).outcome is Outcome.TIMED_OUT


def test_a_closed_port_is_unreachable(settings):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        settings.SAMEPAGE = {"PROVIDER_URLS": {"ollama": f"http://127.0.0.1:{bound.getsockname()[1]}"}}
        assert run("ollama", "").outcome is Outcome.NO_CONNECTION


def test_a_redirect_is_not_followed(stand_in):
    account = stand_in.account(probe=Fail(302, headers={"Location": "/groq/models"}))
    assert run("openai", account.key).outcome is Outcome.UNEXPECTED
    assert len(account.requests) == 1


def run_due(user):
    rows = Credential.objects.filter(user=user)
    rows.update(due_at=timezone.now())
    health.run_test(rows.get().pk)
    return rows.get()


@pytest.mark.parametrize(
    ("headers", "least", "most"),
    [
        (lambda: {"Retry-After": "300"}, 300, 300),
        (lambda: {"retry-after-ms": "200000", "Retry-After": "300"}, 200, 200),
        (lambda: {"Retry-After": http_date(timezone.now().timestamp() + 900)}, 800, 900),
        (lambda: {"Retry-After": "9" * 30}, 3600, 3600),
        (lambda: {"Retry-After": "soon"}, 60, 75),
        (dict, 60, 75),
    ],
)
def test_a_rate_limited_key_is_due_again_when_the_provider_says(
    owner, give_key, eventually, headers, least, most
):
    give_key(owner, probe=Fail(429, headers=headers()))
    run_due(owner)
    row = eventually(Credential.objects.filter(user=owner, result="RATE_LIMITED").first)
    assert timedelta(seconds=least) <= row.due_at - row.checked_at <= timedelta(seconds=most)


def test_retries_end_and_the_key_is_kept(owner, give_key, eventually):
    account = give_key(owner, probe=Fail(429))
    Credential.objects.filter(user=owner).update(attempts=health.MAX_ATTEMPTS - 1)
    run_due(owner)
    row = eventually(Credential.objects.filter(user=owner, result="RATE_LIMITED").first)
    assert (row.due_at, row.reveal()) == (None, account.key)


json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["data", "models", "id", "name", "type"]), inner)
    ),
    max_leaves=8,
)


@given(json)
def test_any_listing_gives_plain_names(body):
    assert all(name.isascii() and name.isprintable() for name in chat_models(body, ""))


def test_a_listing_that_echoes_the_key_is_not_kept():
    assert chat_models([{"id": "a-long-secret-key"}, {"id": "fine"}], "a-long-secret-key") == ["fine"]

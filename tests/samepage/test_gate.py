from unittest.mock import Mock

import httpx
import pytest
from django.db import OperationalError
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st
from redis import RedisError

from samepage.models import Token
from tests.browser import session_cookie

KEY = "hunter2-hunter2"


@pytest.fixture
def post(client, owner):
    headers = {"Authorization": f"Bearer {Token.issue(owner, 'Test')}"}
    return lambda body="{}": client.post("/gate/sync", body, "application/json", headers=headers)


@pytest.mark.parametrize("view", ["sync", "async"])
def test_a_token_or_a_cookie_with_csrf_gets_in(web, owner, view):
    with httpx.Client(base_url=web.url) as http:

        def call(**headers):
            return http.post(f"/gate/{view}", json={}, headers=headers)

        assert call().status_code == 401
        reply = call(Authorization=f"Bearer {Token.issue(owner, 'Test')}").json()
        assert reply["user"] == owner.pk
        assert not reply.get("connected")
        (csrf,) = http.get("/accounts/sign-in/").cookies.values()
        cookie = session_cookie(owner, web.url)
        http.cookies.set(cookie["name"], cookie["value"])
        assert call().status_code == 403
        assert call(**{"X-CSRFToken": csrf}).json()["user"] == owner.pk
        assert call(Authorization="Bearer samepage_wrong").status_code == 401


def test_a_deactivated_users_token_is_refused(post, owner):
    owner.is_active = False
    owner.save()
    assert post().status_code == 401


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"anything": ' + KEY, 400, "not valid JSON"),
        ('{"anything": "\\ud800"}', 400, "not valid JSON"),
        ('{"anything": NaN}', 400, "not valid JSON"),
        ('{"anything": 1e999}', 422, "too large"),
        ('{"anything": {"a\\u0000": 1}}', 422, "NUL"),
        ("[" * 100 + "]" * 100, 422, "nested"),
        ("[" * 100_000, 422, "nested"),
        ('"' + "x" * 2_200_000 + '"', 413, "limit"),
        ('"' + "x" * 9_000_000 + '"', 413, "limit"),
        ('{"someCount": "' + KEY + '"}', 422, "someCount: Input should be a valid integer"),
    ],
    ids=range(10),
)
def test_bad_bodies_get_a_sentence_that_quotes_nothing(post, body, status, cause):
    response = post(body)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert KEY not in response.text


def test_no_body_is_a_server_error(post):
    @given(st.binary(max_size=40) | st.text('{}[]":,\\u0d8e1 anything', max_size=40))
    def check(body):
        assert post(body).status_code in {200, 400, 422}

    check()


def test_the_rate_limit_is_per_user(post, stranger, settings):
    settings.SAMEPAGE = settings.SAMEPAGE | {"MAX_REQUESTS_PER_MINUTE": 2}
    refusals = [response for response in (post() for _ in range(5)) if response.status_code == 429]
    assert 0 < int(refusals[0]["Retry-After"]) <= 60
    other = Client(headers={"Authorization": f"Bearer {Token.issue(stranger, 'Test')}"})
    assert other.post("/gate/sync", {}, "application/json").status_code == 200


@pytest.mark.parametrize("outage", [OperationalError, RedisError])
def test_a_service_that_is_down_gives_503(post, monkeypatch, outage):
    monkeypatch.setattr(Token, "holder", Mock(side_effect=outage))
    assert post().status_code == 503

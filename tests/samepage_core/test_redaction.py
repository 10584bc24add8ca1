import random
import string

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samepage_core.redaction import MASK, redact, redact_json, redact_text

rng = random.Random(7)


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(rng.choices(alphabet, k=length))


HEX = "0123456789abcdef"
KEYS = [
    f"sk-ant-api03-{noise(40)}_{noise(50)}",
    f"sk-proj-{noise(100)}",
    f"sk-{noise(32, HEX)}",
    f"sk-or-v1-{noise(64, HEX)}",
    f"xai-{noise(80)}",
    f"gsk_{noise(52)}",
    f"tgp_v1_{noise(43)}",
    f"AIza{noise(35)}",
    f"ghp_{noise(36)}",
    f"samepage_{noise(43)}",
    f"AKIA{noise(16, string.ascii_uppercase)}",
    f"eyJ{noise(20)}.eyJ{noise(40)}.{noise(43)}",
    noise(32),
]
ORDINARY = [
    "123e4567-e89b-12d3-a456-426614174000",
    "commit 9c24454dcea4f8a30259d811a2f10b26e911deb4",
    "d41d8cd98f00b204e9800998ecf8427e",
    "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1",
    "OPENAI_API_KEY",
    "task-management-for-very-small-teams",
    "Password: This field is required.",
    "My password is too short",
    "AbstractSingletonProxyFactoryBn2",
    "https://example.org:8080/path?q=1",
]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:8])
@given(st.sampled_from(["{}", "use {} now", '"{}"', "KEY={}", "a\n{}.", "({})"]))
def test_keys_are_removed_wherever_they_stand(key, around):
    assert key[-12:].encode() not in redact_json(orjson.dumps({"note": [around.format(key)]}))


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_values_are_left_intact(text):
    assert redact({"key": text, "maxTokens": 5, "hasPassword": True})["key"] == text


@pytest.mark.parametrize(
    "text",
    [
        "my password is hunter2!",
        "postgres://me:hunter2@db/x",
        "?password=hunter2&a=1",
        f"api key: hunter2{noise(57, HEX)}",
    ],
)
def test_a_secret_is_known_by_what_introduces_it(text):
    assert "hunter2" not in redact_text(text)


@pytest.mark.parametrize(
    "name", ["password", "newPassword", "password2", "api_key", "clientSecret", "cvv", "token"]
)
def test_fields_named_as_secrets_lose_their_values(name):
    state = {"form": {name: "open sesame"}, "fields": [{"name": name, "value": "open sesame"}]}
    assert orjson.loads(redact_json(orjson.dumps(state)))["form"] == {name: MASK}
    assert "sesame" not in str(redact(state))


words = st.lists(
    st.sampled_from([*KEYS, *ORDINARY, " ", "=", "\n", "password", "bearer "]) | st.text(max_size=5)
)
data = st.recursive(
    words.map("".join), lambda inner: st.lists(inner) | st.dictionaries(words.map("".join), inner)
)


@given(data)
def test_the_quick_check_hides_nothing_from_the_full_one(value):
    assert orjson.loads(redact_json(orjson.dumps(value))) == redact(value)


@pytest.mark.parametrize(
    "text",
    [
        'The user is {"plan": "pro", "password": "open \\"sesame"}.',
        "{'cvv': 'sesame'}",
        "{\"reply\": \"{'pin': 'sesame'}\"}",
        '{"card_number":4242, "access_token":"cut off at sesame',
    ],
)
def test_names_count_in_data_that_is_written_as_text(text):
    redacted = orjson.loads(redact_json(orjson.dumps(text)))
    assert "sesame" not in redacted and "4242" not in redacted and redact_text(redacted) == redacted


def test_all_under_a_secrets_name_is_redacted_but_for_what_describes_it():
    state = {
        "password": {"current": "hunterA", "error": "Too short"},
        "apiKeys": [{"name": "Stripe", "live": "hunterB"}],
        "env": [{"key": "DB_PASSWORD", "value": "hunterC"}],
        "headers": [["Authorization", "Basic aHVudGVyOmh1bnRlcjI="]],
    }
    redacted = str(redact(state))
    assert "hunter" not in redacted
    assert "aHVu" not in redacted
    assert "Too short" in redacted
    assert "Stripe" in redacted

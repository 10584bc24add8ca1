import uuid

import pytest

from uistate.models import WidgetState

PROVIDERS = {
    "providers": [{"name": "xAI", "status": "rate-limited"}, {"name": "OpenAI", "status": "operational"}]
}


@pytest.fixture
def client(api, owner):
    return api(owner)


@pytest.fixture
def tab():
    return f"/api/tabs/{uuid.uuid4()}"


def put(client, tab, state, instance="main", **more):
    return client.put(
        f"{tab}/widgets/{instance}", json={"widgetType": "provider-status", "state": state, **more}
    )


def test_published_state_is_what_a_persona_sees(client, tab):
    assert put(client, tab, PROVIDERS).json() == {"version": 1}
    context = client.get(f"{tab}/context").json()
    (widget,) = context["widgets"]
    assert (widget["widgetType"], widget["widgetInstanceId"], widget["state"]) == (
        "provider-status",
        "main",
        PROVIDERS,
    )
    assert [problem["message"] for problem in widget["problems"]] == ["xAI is rate-limited"]
    assert context["uiContext"]["dashboard"]["visibleWidgets"][0]["title"] == "Provider status"
    assert "workspace" not in context["uiContext"]
    assert "## Current UI Context" in context["prompt"] and widget["summary"] in context["prompt"]


def test_a_stale_version_is_refused_and_no_version_wins(client, tab):
    put(client, tab, {"n": 1})
    assert put(client, tab, {"n": 2}, version=1).json() == {"version": 2}
    assert put(client, tab, {"n": 3}, version=1).status_code == 409
    assert put(client, tab, {"n": 4}).json() == {"version": 3}


def test_a_deleted_widget_leaves_the_context(client, tab):
    put(client, tab, {"n": 1})
    assert [client.delete(f"{tab}/widgets/main").status_code for _ in range(2)] == [204, 204]
    assert client.get(f"{tab}/context").json()["widgets"] == []


def test_a_sockets_widget_cannot_be_written_over_http(client, open_tab, owner):
    tab = f"/api/tabs/{open_tab(owner, '/test/counter/').key}"
    assert (
        put(client, tab, {}, "tally").status_code == client.delete(f"{tab}/widgets/tally").status_code == 409
    )
    assert put(client, tab, {}, "beside").status_code == 200


def test_another_users_tab_is_out_of_reach(client, tab, api, stranger):
    put(client, tab, {"mine": True})
    other = api(stranger)
    assert other.get(f"{tab}/context").status_code == 404
    other.delete(f"{tab}/widgets/main")
    put(other, tab, {"mine": False})
    assert client.get(f"{tab}/context").json()["widgets"][0]["state"] == {"mine": True}


def test_secrets_are_redacted_before_they_are_stored(client, tab, owner):
    key = "xai-" + "Zy9" * 20
    put(client, tab, {"password": "swordfish", "note": key, "env": "OPENAI_API_KEY"}, summary=f"Using {key}")
    row = str(WidgetState.objects.filter(user=owner).values().get())
    assert key not in row and "swordfish" not in row and "OPENAI_API_KEY" in row


@pytest.mark.parametrize(
    "state",
    [
        "[1]",
        '{"a": "\\u0000"}',
        '{"\\u0000": 1}',
        '{"a": "\\ud800"}',
        '{"a": NaN}',
        "{",
        '{"a": "%s"}' % ("x" * 300_000),
    ]
    + ['{"a": %s}' % ("[" * depth + "]" * depth) for depth in (20, 300, 100_000)],
    ids=lambda state: f"{state[:12]}-{len(state)}",
)
def test_bad_state_gets_a_clear_error_and_changes_nothing(client, tab, owner, state):
    response = client.put(f"{tab}/widgets/main", content=f'{{"widgetType": "x", "state": {state}}}')
    assert response.status_code in (400, 413, 422) and response.json()["detail"]
    assert not WidgetState.objects.filter(user=owner).exists()

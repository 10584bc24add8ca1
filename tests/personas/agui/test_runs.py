import json
import threading

import pytest

from personas.models import Message, Persona, Prompt
from personas.providers.models import Credential
from tests.stand_in import Call, Cut, Fail, Say
from widgets.models import Proposal

ORDERS = [
    {"name": "A-17", "status": "shipped", "total": 40},
    {"name": "B-22", "status": "failed", "total": 75},
]
THEME = {
    "name": "setTheme",
    "description": "Change the colour theme of the page.",
    "parameters": {
        "type": "object",
        "properties": {"theme": {"type": "string", "enum": ["light", "dark"]}},
        "required": ["theme"],
    },
}


def context(**entries):
    return [{"description": name, "value": json.dumps(value)} for name, value in entries.items()]


def test_context_in_json_strings_is_answered_without_a_key(agent, owner):
    client, entries = agent(owner), context(**{"The current list of orders": ORDERS})
    run = client.run("What is the status of B-22?", context=entries)
    assert "failed" in run.text
    assert run.last["result"]["source"] == "uiState"
    assert "Orders" in client.run("Which widgets are visible?", context=entries).text


def test_plain_context_and_a_bundle_are_read_too(agent, owner):
    bundle = {"mode": "dashboard", "dashboard": {"visibleWidgets": [{"title": "Sales"}, {"title": "Stock"}]}}
    entries = [{"description": "Delivery city", "value": "Lisbon"}, *context(uiContext=bundle)]
    client = agent(owner)
    assert "Lisbon" in client.run("What is the delivery city?", context=entries).text
    assert "Stock" in client.run("Which widgets are visible?", context=entries).text


def test_state_is_answered_and_survives_the_snapshot(agent, owner, open_tab):
    tab = open_tab(owner, '{% widget "settings" %}')
    state = {"cart": {"coupon": "SPRING", "note": None}}
    run = agent(owner, f"?tab={tab.key}", initialState=state).run("Which coupon is in the cart?")
    assert "SPRING" in run.text
    assert run.state["cart"] == state["cart"]
    assert run.state["samepage"]["widgets"][0]["summary"] == "Settings: no provider keys yet"


def test_a_stranger_sees_nothing_of_a_tab(agent, owner, stranger, open_tab):
    tab = open_tab(owner, '{% widget "settings" %}')
    assert agent(stranger, f"?tab={tab.key}").run().state["samepage"]["widgets"] == []


def test_any_persona_can_be_named(agent, owner):
    for persona in Persona.objects.filter(enabled=True, outside=False)[:3]:
        run = agent(owner).run("Hello", forwardedProps={"persona": persona.handle})
        assert run.messages[-1]["name"] == persona.name
    assert "404" in agent(owner, "?persona=nobody").attempt("Hello").thrown


def test_a_model_is_told_the_clients_history_and_no_secret(agent, owner, give_key):
    account = give_key(owner, "It is in Lisbon.")
    earlier = [
        {"role": "system", "content": "Write like a sailor."},
        "Where is my parcel?",
        {"role": "assistant", "content": "Which parcel?"},
    ]
    run = agent(owner).run(*earlier, "The blue one.", context=context(Form={"password": "hunter2hunter2"}))
    assert run.text == "It is in Lisbon."
    sent = account.chats[0].text
    assert all(words in sent for words in ("like a sailor", "Which parcel?", "The blue one."))
    assert "hunter2" not in sent + str(list(Message.objects.filter(user=owner).values()))


def test_text_streams_and_hanging_up_stops_the_reply(agent, owner, give_key, eventually):
    gate = threading.Event()
    give_key(owner, Say("First words and the rest.", gate))
    run = agent(owner).attempt("Tell me.", abort_on="TEXT_MESSAGE_CONTENT")
    assert [event["delta"] for event in run.events if "delta" in event] == ["First "]
    eventually(Message.objects.filter(user=owner, status="stopped").exists)
    gate.set()


@pytest.mark.parametrize("step", [Fail(429), Cut("Half of an ")])
def test_a_failed_model_ends_in_an_error_after_the_keyless_answer(agent, owner, give_key, step):
    account = give_key(owner, step)
    run = agent(owner).attempt("What is the status of B-22?", context=context(Orders=ORDERS))
    assert (run.last["type"], run.warnings) == ("RUN_ERROR", [])
    assert "OpenAI" in run.last["message"] and account.key not in json.dumps(run.events)
    assert "failed" in run.text


def answer_call(client, run, **result):
    [call] = run.messages[-1]["toolCalls"]
    assert (call["function"]["name"], json.loads(call["function"]["arguments"])) == (
        "setTheme",
        {"theme": "dark"},
    )
    assert run.last["outcome"]["pendingToolCallIds"] == [call["id"]]
    return client.run({"role": "tool", "toolCallId": call["id"], **result}, tools=[THEME])


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_a_model_calls_a_front_end_tool_and_reads_its_result(agent, owner, give_key, provider):
    account = give_key(owner, Call("setTheme", {"theme": "dark"}), "It is dark now.", provider=provider)
    client = agent(owner)
    run = answer_call(client, client.run("My eyes hurt.", tools=[THEME]), content="theme applied")
    assert run.text == "It is dark now."
    assert "theme applied" in account.chats[1].text
    assert Message.objects.filter(user=owner).count() == 2


def test_a_front_end_tool_is_called_without_a_key(agent, owner):
    client = agent(owner)
    run = client.run("Set the theme to dark", tools=[THEME])
    run = answer_call(client, run, content="", error="the theme is locked")
    assert "the theme is locked" in run.text
    assert "toolCalls" not in client.run("What is the theme?", tools=[THEME]).messages[-1]


@pytest.fixture
def interrupted(agent, owner, give_key, open_tab):
    """A client whose run waits for approval to test a key, and that key's account."""
    account = give_key(owner, provider="groq")
    Credential.objects.filter(user=owner).update(chosen=False)
    tab = open_tab(owner, '{% widget "settings" %}')
    client = agent(owner, f"?tab={tab.key}")
    [interrupt] = client.run("Retest the Groq key").last["outcome"]["interrupts"]
    assert "Groq" in interrupt["message"] and not account.requests
    return (
        client,
        {"interruptId": interrupt["id"], "status": "resolved", "payload": {"approved": True}},
        account,
    )


def test_an_approved_action_runs_once(interrupted, agent, owner, eventually):
    client, entry, account = interrupted
    assert client.run(resume=[entry]).text.startswith("Done")
    eventually(Credential.objects.filter(user=owner, result="ACCEPTED").exists)
    assert agent(owner).run(resume=[entry]).text.startswith("Done")
    assert len(account.requests) == 1


@pytest.mark.parametrize("answer", [{"payload": {"approved": False}}, {"status": "cancelled"}])
def test_a_declined_action_does_not_run(interrupted, answer):
    client, entry, account = interrupted
    assert client.run(resume=[entry | answer]).text.startswith("Declined")
    assert not account.requests


def test_only_the_owners_plain_yes_approves(interrupted, agent, owner, stranger):
    client, entry, _ = interrupted
    assert agent(stranger).attempt(resume=[entry]).last["type"] == "RUN_ERROR"
    assert client.attempt(resume=[entry | {"payload": {"approved": "no"}}]).last["type"] == "RUN_ERROR"
    assert Proposal.objects.get(user=owner).status == "proposed"


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"messages": "hello"}, 422),
        ({"forwardedProps": {"tab": "the left one"}}, 422),
        ({"tools": [{"name": "two words", "description": ""}]}, 422),
        ({"tools": [{"name": "wordy", "description": "word " * 9000}]}, 413),
        ({"state": {"essay": "word " * 90_000}}, 413),
        ({"context": [{"description": "Text", "value": '"\\u0000"'}]}, 422),
    ],
)
def test_bad_input_is_refused_before_the_stream(api, owner, change, status):
    body = {"threadId": "t", "runId": "r", "messages": [{"id": "1", "role": "user", "content": "Hello"}]}
    reply = api(owner).post("/api/agui", json=body | change)
    assert (reply.status_code, bool(reply.json()["detail"])) == (status, True)
    assert not Message.objects.filter(user=owner)


def test_secrets_in_json_text_reach_neither_the_provider_nor_storage(agent, owner, give_key):
    account = give_key(owner, Call("setTheme", {"theme": "dark"}), "Done.")
    client = agent(owner)
    login = json.dumps({"password": "quokkahorse"})
    told = [{"role": "system", "content": f"The user: {login}"}, {"role": "assistant", "content": login}]
    run = client.run(*told, "My eyes hurt.", tools=[THEME])
    fields = [{"value": "quokkafield", "name": "pin"}]
    result = {
        "plan": "goldplan",
        "card_number": "quokka 4242",
        "fields": fields,
        "raw": login,
        "z": "z " * 3000,
    }
    answer_call(client, run, content=json.dumps(result))
    stored = [Message.objects.filter(user=owner), Prompt.objects.filter(message__user=owner)]
    assert "goldplan" in account.chats[1].text
    assert "quokka" not in str(
        [chat.text for chat in account.chats] + [list(rows.values()) for rows in stored]
    )

import json

from personas.models import Memory

YES = {"status": "resolved", "payload": {"approved": True}}
CANCEL = {
    "name": "cancelOrder",
    "description": "Cancel an order.",
    "parameters": {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]},
}


def test_a_memory_is_forgotten_on_a_yes_and_comes_back_on_undo(agent, owner):
    Memory.objects.create(user=owner, text="my home door code is 4471")
    client = agent(owner)
    for said, left in [("forget my office door code", 1), ("yes", 0), ("undo", 1)]:
        client.run(said)
        assert Memory.objects.filter(user=owner).count() == left, said


def test_a_widgets_refusal_is_not_told_to_the_client(agent, owner, open_tab):
    tab = open_tab(owner, '{% widget "purchases" %}')
    client = agent(owner, f"?tab={tab.key}")
    [interrupt] = client.run("Refund order 2041").last["outcome"]["interrupts"]
    run = client.run(resume=[{"interruptId": interrupt["id"], **YES}])
    assert run.text == "Failed: Refund in Purchases: “PO-2041, Bob”. The widget did not accept it."


def test_approval_after_the_page_was_left_says_so(agent, owner, open_tab):
    tab = open_tab(owner, '{% widget "purchases" %}')
    client = agent(owner, f"?tab={tab.key}")
    [interrupt] = client.run("Cancel order 2041").last["outcome"]["interrupts"]
    tab.visit('{% widget "basket" %}')
    assert "has left the page" in client.run(resume=[{"interruptId": interrupt["id"], **YES}]).text


def test_a_front_end_tool_gets_the_key_of_the_row_that_was_named(agent, owner):
    orders = [{"id": 2041, "number": "PO-3041"}, {"id": 1041, "number": "PO-2041"}]
    given = {"tools": [CANCEL], "context": [{"description": "Orders", "value": json.dumps(orders)}]}
    [call] = agent(owner).run("Cancel order 2041", **given).messages[-1]["toolCalls"]
    assert json.loads(call["function"]["arguments"]) == {"id": 1041}
    assert "toolCalls" not in agent(owner).run("Cancel order 1041", **given).messages[-1]


def test_a_decisions_outcome_and_the_next_answer_are_two_messages(agent, owner, open_tab):
    tab = open_tab(owner, '{% widget "purchases" %}')
    client = agent(owner, f"?tab={tab.key}")
    [interrupt] = client.run("Cancel order 2041").last["outcome"]["interrupts"]
    outcome, answer = client.run("hello", resume=[{"interruptId": interrupt["id"], **YES}]).messages[-2:]
    assert outcome["content"].startswith("Done") and outcome["content"].endswith("”.")
    assert answer["role"] == "assistant" and "Done" not in answer["content"]

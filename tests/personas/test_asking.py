import uuid


def test_a_question_over_http_is_answered_from_the_tab(api, owner, stranger):
    client, tab = api(owner), str(uuid.uuid4())
    client.put(f"/api/tabs/{tab}/widgets/oven", json={"widgetType": "oven", "state": {"temperature": 180}})
    question = {"question": "What is the oven temperature?", "tab": tab}

    answer = client.post("/api/ask", json=question).json()

    assert "180" in answer["answer"]
    assert (answer["source"], answer["widgets"]) == ("uiState", ["oven"])
    said = client.get("/api/messages").json()["items"]
    assert [(m["author"], m["proactive"]) for m in said] == [("Guide", False), (owner.username, False)]
    assert api(stranger).get("/api/messages").json()["items"] == []
    assert api(stranger).post("/api/ask", json=question).json()["source"] == "none"


def test_a_question_in_the_chat_is_answered_over_the_socket(worker, owner, open_tab):
    tab = open_tab(owner, '{% widget "basket" %}{% widget "chat" %}')
    tab.submit(".sp-chat-composer", text="Which items are in the basket?")
    tab.wait_for(lambda: "Desk lamp" in tab.find(".sp-chat-reply").text)

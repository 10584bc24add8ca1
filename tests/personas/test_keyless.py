import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from personas.lookup import catalog
from personas.models import Memory
from rag import answers
from rag.models import Passage
from uistate import history
from uistate.screen import screen
from widgets.models import Proposal

from .conftest import CHAT, last_reply, say
from .test_generation import write_note

# Each is worded like a question for another route.
LOOKALIKES = [
    "which builds failed earlier today?",
    "what did I order last?",
    "what was the last move?",
    "what other devices are online?",
    "which tab is active?",
    "find the cheapest tool",
    "where is my parcel?",
    "show me the builds",
    "is remember me ticked?",
    "what did Priya say about the launch?",
    "did the backup fail yesterday?",
    "what was the exchange rate before?",
    "how much memory is used?",
    "can you recommend a restaurant?",
    "what is my shoe size?",
    "can you help me with my taxes?",
    "what did I just buy?",
    "when did we speak with the landlord?",
]


def test_routing_leaves_questions_about_the_screen_to_the_screen(remote, owner, eventually):
    earlier = remote(owner)
    earlier.publish("printer", error="Out of paper")
    earlier.ask("What is wrong?")
    earlier.ask("Remember that I like green tea")
    eventually(catalog.names)
    tab = remote(owner)
    tab.publish("ci", builds=[{"name": "api", "status": "failed"}, {"name": "web", "status": "passed"}])
    tab.publish("home", devices=[{"name": "Lamp", "online": True}, {"name": "Fan", "online": False}])
    tab.publish("editor", tabs=["a.py", "b.py"], activeTab="b.py", rememberMe=True, lastMove="e4")
    tab.publish("shed", tools=[{"name": "Saw", "price": 20}, {"name": "Drill", "price": 60}])

    previous = None
    for question in LOOKALIKES:
        found = answers.answer(question, screen(owner.pk, tab.tab), previous=previous)
        assert tab.ask(question)["answer"] == found.text, question
        previous = found.query


def test_earlier_answers_are_recalled_by_topic(remote, owner, stranger):
    tab = remote(owner)
    tab.publish("oven", temperature=180, timer="12 minutes")
    tab.ask("What is the temperature?")
    tab.ask("What is on the timer?")

    for question, expected in [
        ("What did you show me earlier?", "12 minutes"),
        ("could you repeat that", "12 minutes"),
        ("remind me what you said about the temperature", "180"),
        ("what was my first question?", "What is the temperature?"),
    ]:
        answer = tab.ask(question)
        assert (answer["source"], expected in answer["answer"]) == ("chatContext", True), question
    assert remote(stranger).ask("What did you show me earlier?")["source"] == "none"


def test_history_tells_what_went_wrong_and_what_was_shown_until_it_is_erased(remote, owner, eventually):
    tab = remote(owner)
    tab.publish("oven", temperature=180, error="The door is stuck")
    tab.publish("oven", temperature=200)
    eventually(lambda: history.timeline(owner.pk).count() == 2)

    for question in (
        "What went wrong earlier?",
        "were thre any errors before",
        "did anything fail recently?",
    ):
        assert "The door is stuck" in tab.ask(question)["answer"], question
    assert "180" in tab.ask("What was the temperature before?")["answer"]

    history.erase(owner.pk)
    assert "stuck" not in tab.ask("What went wrong earlier?")["answer"]


def test_what_did_i_just_do_sees_the_click_before_it(chat):
    chat.send("basket", "add", name="Rug")
    assert "you used “add” in Basket" in say(chat, "What did I just do?").text


def test_each_tab_gets_its_own_answer_and_knows_of_the_others(remote, owner, stranger):
    kitchen, cellar = remote(owner), remote(owner)
    kitchen.publish("thermometer", temperature=21)
    remote(stranger).publish("thermometer", temperature=99)
    assert kitchen.ask("Is this open in another tab?")["answer"].startswith("No")
    cellar.publish("thermometer", temperature=12)

    assert "21" in kitchen.ask("What is the temperature?")["answer"]
    assert "12" in cellar.ask("What is the temperature?")["answer"]
    assert kitchen.ask("do I have this open somewhere else")["answer"].startswith("Yes")
    assert "12" in kitchen.ask("What is the temperature in my other tab?")["answer"]


def test_memories_are_kept_recalled_listed_and_deleted(remote, owner, stranger):
    tab = remote(owner)
    tab.ask("Remember that my flight is on Friday")
    tab.ask("please keep in mind I am allergic to nuts.")

    assert "Friday" in tab.ask("When is my flight?")["answer"]
    assert "nuts" in tab.ask("What do you know about me?")["answer"]
    assert remote(stranger).ask("When is my flight?")["source"] == "none"

    tab.ask("Forget about my flight")
    tab.ask("yes")
    (memory,) = tab.client.get("/api/memories").json()
    assert memory["text"] == "I am allergic to nuts"
    assert remote(stranger).client.delete(f"/api/memories/{memory['id']}").status_code == 404
    assert tab.client.delete(f"/api/memories/{memory['id']}").status_code == 204


def test_a_memory_is_deleted_in_the_chats_options(chat, owner):
    say(chat, "Remember that I like tea")
    chat.click("Chat options")
    chat.click("Forget I like tea")
    assert not Memory.objects.filter(user=owner)


def test_a_note_is_found_by_name_or_meaning_without_its_text(remote, owner, stranger, eventually):
    write_note(owner, "Budget", "Rent is 900 and groceries cost 300 a month.")
    write_note(owner, "Sourdough", "Mix flour, water and salt, then bake the loaf.")
    eventually(lambda: not Passage.objects.filter(user=owner, pending__isnull=False))
    tab = remote(owner)

    for question, title in [
        ("where is my budgett note?", "Budget"),
        ("find the note about making bread", "Sourdough"),
    ]:
        answer = tab.ask(question)
        assert (answer["source"], answer["answer"]) == ("app", f"I found the note “{title}”.")
    assert remote(stranger).ask("find my Budget note")["source"] == "none"


def test_a_constrained_catalog_query_is_answered(remote, owner, eventually):
    eventually(lambda: "starter" in catalog.names())
    answer = remote(owner).ask("Find me a free self-hosted password manager in starter")
    assert (answer["source"], "Bitwarden" in answer["answer"], "1Password" in answer["answer"]) == (
        "app",
        True,
        False,
    )


@pytest.mark.parametrize("query", ["a wiki in starter", "the Starter catalog for a wiki"])
def test_the_name_of_a_catalog_is_not_searched_for(worker, owner, eventually, query):
    eventually(lambda: "starter" in catalog.names())
    assert catalog.search(owner.pk, query).state.query.original_query == "a wiki"


@pytest.mark.parametrize(
    ("request_", "action", "args"),
    [
        ("open my Budget note", "open_note", {"title": "Budget"}),
        ("could you test xai again?", "retest", {"provider": "xAI"}),
        ("play Nf3 please", "play_move", {"move": "Nf3"}),
        ("take back my last move", "undo", {}),
        ("give me a hint", "hint", {}),
        ("rotate the board", "flip", {}),
        ("take me to my Home dashboard", "go_to_dashboard", {"name": "Home"}),
        ("start a new game as black", "new_game", {"side": "black"}),
    ],
)
def test_a_request_becomes_a_proposal(worker, owner, open_tab, request_, action, args):
    say(open_tab(owner, "/"), request_)
    assert list(Proposal.objects.filter(user=owner).values_list("action", "args")) == [(action, args)]


def test_an_action_runs_once_and_only_after_approval(chat, owner, open_tab):
    other = open_tab(owner, CHAT)
    say(chat, "Is the cable in the basket?")
    say(chat, "delete the desk lamp")
    chat.click("Decline")
    say(chat, "take the cable out")
    other.wait_for(lambda: other.text.count("Remove in Basket") == 2)
    assert len(chat.seen("basket").state["items"]) == 2

    for tab in (chat, other):
        tab.click("Approve")

    chat.wait_for(lambda: "Done" in last_reply(chat).text)
    assert [item["name"] for item in chat.seen("basket").state["items"]] == ["Desk lamp"]
    assert list(Proposal.objects.filter(user=owner).order_by("id").values_list("status", flat=True)) == [
        "declined",
        "done",
    ]


def test_small_talk_gets_a_fitting_reply(remote, owner):
    tab = remote(owner)
    assert tab.ask("hiya")["answer"].startswith("Hello")
    assert tab.ask("@coach what are you able to do?")["answer"].startswith("I'm Chess coach")


def test_any_message_gets_an_answer(chat, remote, owner):
    tab = remote(owner)
    tab.tab = str(chat.key)
    cues = st.sampled_from(
        ["find", "remove", "remember", "you said", "earlier", "about", "note", "app", "?", "\\", "@guide"]
    )
    noise = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=4)

    @settings(max_examples=25)
    @given(st.lists(cues | noise, max_size=6).map(" ".join).filter(str.strip))
    def check(text):
        answer = tab.ask(text)
        assert answer["answer"] and not answer["error"]

    check()

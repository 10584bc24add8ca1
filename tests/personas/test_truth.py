"""Questions that invite a false answer. Each gets the true one, or none."""

import pytest

from personas.models import Memory
from widgets.models import Proposal

FOOLS_MATE = '[White "You"]\n\n1. f3 e5 2. g4 Qh4# 0-1'


def check(ask_persona, tab, truths):
    """`truths` has, for each question, what an answer must hold. None means that there is no answer."""
    replies = {question: ask_persona(tab, question) for question in truths}
    false = {
        question: reply.text
        for question, reply in replies.items()
        if reply.source != "none" and not (truths[question] and truths[question] in reply.text)
    }
    assert false == {}
    return [question for question, reply in replies.items() if reply.source != "none"]


def test_about_a_game_in_play(open_tab, owner, ask_persona):
    tab = open_tab(owner, "/")
    tab.send("chess", "new_game", side="both")
    tab.submit(".sp-chess form", move="e4")
    truths = {
        "is it white's turn?": "black's turn",
        "whose turn is it?": "black",
        "who is playing white?": "white player is you",
        "what should I play?": "press Hint",
        "explain this position": "Chess game",
        "what's on the left?": None,
    }
    assert "whose turn is it?" in check(ask_persona, tab, truths)


def test_about_a_lost_game(open_tab, owner, ask_persona):
    tab = open_tab(owner, "/")
    tab.send("chess", "new_game", side="white")
    tab.submit(".sp-chess form", move="e4")
    tab.click("Resign")
    truths = {"did I win?": "No, you have not won", "who won?": "black"}
    assert not ask_persona(tab, "did the computer resign?").text.startswith("Yes")
    assert check(ask_persona, tab, truths)


def test_about_an_earlier_position_of_a_finished_game(open_tab, owner, ask_persona):
    tab = open_tab(owner, "/")
    tab.send("chess", "import_text", text=FOOLS_MATE)
    tab.send("chess", "go_to", ply=3)
    assert check(ask_persona, tab, {"is this position checkmate?": "is not checkmate"})


def test_about_a_workspace(open_tab, owner, ask_persona):
    truths = {
        "is the Timetable note open?": "No, there is no such",
        "do I have a note called Timetable?": "No, there is no such",
        "which notes aren't open?": "How notes work is not open",
        "is How notes work open?": "is not open",
        "how many words are in Project Plan?": "Project Plan",
        "and the budget one?": "word count of Budget",
    }
    assert len(check(ask_persona, open_tab(owner, "/w/"), truths)) >= 3


def test_about_home(open_tab, owner, ask_persona):
    Memory.objects.create(user=owner, text="my favourite colour is green")
    truths = {
        "how many links do I have saved?": "3 links",
        "what's my favourite colour?": "green",
        "is anything broken?": "no problem",
        "which providers are working?": "None of the providers",
    }
    assert "what's my favourite colour?" in check(ask_persona, open_tab(owner, "/"), truths)


@pytest.mark.parametrize(
    "request_", ["new note", "delete the budget note", "close the Budget note", "retest it"]
)
def test_a_request_for_something_else_proposes_nothing(open_tab, owner, ask_persona, request_):
    ask_persona(open_tab(owner, "/"), request_)
    assert not Proposal.objects.filter(user=owner)


def test_a_memory_may_come_before_the_word_remember(open_tab, owner, ask_persona):
    ask_persona(open_tab(owner, "/"), "The spare key is under the pot, remember that")
    assert Memory.objects.get(user=owner).text == "The spare key is under the pot"


ORDERS = [{"number": f"A{n}", "status": "paid" if n < 4 else "open"} for n in range(25)]
SINGLES = [
    {"Year": year, "Title": title} for year, title in [(2009, "Echo"), (2009, "Tide"), (2014, "Vicious")]
]
ROUTES = [{"Route": "5", "Stops": "Montreal Street, Quay"}, {"Route": "9", "Stops": "Hill Road, Quay"}]
TICKETS = [{"title": "Printer on floor 3 jams", "status": "Open"}, {"title": "VPN drops", "status": "Closed"}]


@pytest.mark.parametrize(
    ("state", "question", "truth"),
    [
        (
            {"orders": ORDERS, "total": 10000},
            "how many orders are paid?",
            "only the orders shown, 25 of 10000",
        ),
        ({"rows": SINGLES}, "how many years are listed?", "2 different|3 rows"),
        ({"rows": SINGLES}, "which year had the most releases?", "is 2009"),
        ({"rows": ROUTES}, "how many routes stop at Montreal Street?", "1 of the"),
        ({"tickets": TICKETS}, "open the printer ticket", None),
    ],
)
def test_about_a_table(remote, owner, state, question, truth):
    tab = remote(owner)
    tab.publish("table", **state)
    reply = tab.ask(question)
    assert reply["source"] == "none" or (truth and any(way in reply["answer"] for way in truth.split("|")))


def test_the_api_gives_values_follows_up_and_keeps_the_callers_zone(remote, owner):
    tab = remote(owner)
    parcels = [
        {"name": "Lamp", "eta": "2027-01-03T23:30:00Z"},
        {"name": "Rug", "eta": "2027-02-01T08:00:00Z"},
    ]
    tab.publish("parcels", parcels=parcels)
    assert tab.ask("how many parcels are there?")["values"] == [2]
    assert (
        "4 January 2027 at 00:30" in tab.ask("what is the eta of the lamp?", timeZone="Europe/Oslo")["answer"]
    )
    assert tab.ask("and the rug?")["values"] == ["2027-02-01T08:00:00Z"]
    refused = tab.client.post("/api/ask", json={"question": "Hi", "tab": tab.tab, "timeZone": "../etc"})
    assert refused.status_code == 422

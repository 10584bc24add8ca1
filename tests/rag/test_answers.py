import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.answers import Answer, answer, answer_query, suggest
from rag.answers.scoring import scorer
from tests.bench.answers import SCREENS, judge

from .screens import dashboard, screen_of, workspace

TUNED = json.loads((SCREENS / "tuned.json").read_bytes())
BAKERY = screen_of(
    dashboard("Ovens", "Till"),
    ovens={
        "ovens": [
            {"name": "Deck", "status": "ready", "temperatureC": 230, "trays": 4},
            {"name": "Rack", "status": "offline", "trays": 0},
            {"name": "Proofer", "status": "ready", "temperatureC": 28, "trays": 9},
        ],
        "pendingChanges": ["Deck timer"],
    },
    till={"cashier": "Odile", "total": 412.5, "currency": "EUR", "receipt_enabled": False, "pin": "4471"},
)
ORDERS = screen_of(
    orders={
        "orders": [
            {"number": "PO-11", "customer": "Ada", "status": "paid", "price": 40},
            {"number": "PO-12", "customer": "Bob", "status": "open", "price": 15},
            {"number": "PO-13", "customer": "Cyd", "status": "paid", "price": 25},
            {"number": "PO-14", "customer": "Dov", "status": "open", "price": 70},
        ]
    }
)


def published(sample):
    return screen_of(sample["uiContext"], **{each["widgetType"]: each["state"] for each in sample["widgets"]})


@pytest.mark.parametrize(
    ("question", "expected", "values"),
    [
        ("what is the temperature of the deck?", "The temperature of Deck is 230°C.", ["230"]),
        ("wat is the temprature of the prooffer", "The temperature of Proofer is 28°C.", ["28"]),
        ("list the ovens", "There are 3 ovens: Deck, Rack and Proofer.", ["Deck", "Rack", "Proofer"]),
        ("which ovens are ready?", "Deck and Proofer are ready.", ["Deck", "Proofer"]),
        ("how many ovens are ready?", "2 of the ovens are ready: Deck and Proofer.", [2]),
        ("is the rack ready?", "No, the status of Rack is offline.", [False]),
        ("which oven has the lowest temperature?", "Proofer has the lowest temperature, 28°C.", ["Proofer"]),
        ("how many trays in total?", "The trays of the ovens add up to 13.", [13]),
        ("anything broken?", "There is 1 problem: Rack is offline.", ["Rack is offline"]),
        ("did I forget to save?", "There are unsaved changes: Deck timer.", ["Deck timer"]),
        ("who is the cashier?", "The cashier is Odile.", ["Odile"]),
        ("is the receipt enabled?", "No, receipt is not enabled.", [False]),
    ],
)
def test_each_kind_of_question_gets_a_sentence_and_its_values(question, expected, values):
    found = answer(question, BAKERY)
    assert (found.text, found.source, found.values) == (expected, "uiState", values)


@pytest.mark.parametrize(
    "question",
    [
        "what is the temperature of the rack?",
        "what colour is the deck?",
        "what is the cashier's phone number?",
        "what is the pin?",
        "what is the capital of Peru?",
        "",
    ],
)
def test_declines_when_the_screen_lacks_the_answer(question):
    found = answer(question, BAKERY)
    assert (found.source, found.values) == ("none", [])


def test_a_name_that_is_not_there_gets_no_other_rows_value():
    assert answer("what is the price of PO-99?", ORDERS).text.startswith("There is no such order")
    assert answer("is there an order for Zelda?", ORDERS).values == [False]


@pytest.mark.parametrize(
    ("names", "question"),
    [
        (["web-02", "db-01"], "what is the load of db-02?"),
        (["Van 1", "Van 2"], "what load does van 5 have?"),
        (["Volta One", "Kestrel"], "what is the load of the Volta Two?"),
        (["Front axle", "Trailer"], "what is the load on the back axle?"),
        (["14 Larch Row", "Mill Quay"], "what is the load at 41 Larch Row?"),
    ],
)
def test_a_name_that_is_nearly_there_gets_no_other_rows_value(names, question):
    rows = [{"name": name, "load": 70 + place} for place, name in enumerate(names)]
    assert answer(question, screen_of(gauges={"gauges": rows})).source == "none"


@pytest.mark.parametrize(
    "question", ["are they all paid?", "is there an order for Zelda?", "what is the price for Peter Sanders?"]
)
def test_the_last_row_does_not_answer_for_others(question):
    previous = answer("what is the price of PO-11?", ORDERS).query
    assert answer(question, ORDERS, previous=previous).rows != ["PO-11"]


def test_there_is_no_verdict_from_a_column_that_the_question_may_not_mean():
    items = [
        {"name": "Onions", "unitPrice": 0.35, "quantity": 6},
        {"name": "Oil", "unitPrice": 7, "quantity": 1},
    ]
    assert not answer("am I buying more than 4 onions?", screen_of(cart={"items": items})).text.startswith(
        "No"
    )
    days = [{"day": "Monday", "rainChance": 0}, {"day": "Tuesday", "rainChance": 5}]
    assert not answer("will it rain on Monday?", screen_of(week={"forecast": days})).text.startswith("Yes")


def test_no_problem_is_not_claimed_of_a_list_that_the_question_names():
    page = screen_of(editor={"title": "Home", "seoIssues": ["Missing description", "Short title"]})
    assert "no problem" not in answer("any SEO issues?", page).text


@pytest.mark.parametrize(
    ("question", "truth"),
    [
        ("is PO-12 paid?", False),
        ("is PO-11 unpaid?", False),
        ("isn't PO-12 paid?", False),
        ("is Ada's order open?", False),
        ("are all orders paid?", False),
        ("is PO-12 the most expensive?", False),
        ("is PO-14 cheaper than PO-11?", False),
        ("is PO-12 cheaper than PO-11?", True),
        ("is PO-11 settled?", True),
        ("are any orders outstanding?", True),
        ("is PO-11 paid and over 100?", False),
        ("is PO-99 paid?", False),
    ],
)
def test_a_yes_or_a_no_is_never_the_wrong_one(question, truth):
    assert not answer(question, ORDERS).text.startswith("No," if truth else "Yes,")


@pytest.mark.parametrize(
    ("first", "then", "values"),
    [
        ("what is the price of Ada's order?", "and for Bob?", ["15"]),
        ("which orders are paid?", "which of those is cheapest?", ["PO-13"]),
        ("which order has the highest price?", "what about the second?", ["PO-11"]),
        ("which order has the highest price?", "who is it for?", ["Dov"]),
    ],
)
def test_a_follow_up_builds_on_the_last_query(first, then, values):
    assert answer(then, ORDERS, previous=answer(first, ORDERS).query).values == values


def test_tomorrow_is_the_users_own():
    now = timezone.now()
    events = [
        {"title": name, "start": (now + timedelta(days=days)).isoformat()}
        for days, name in enumerate(["Gym", "Vet", "Choir"])
    ]
    screen = screen_of(calendar={"events": events})
    screen.time_zone = "Pacific/Kiritimati"
    assert answer("which events are tomorrow?", screen).values == ["Vet"]


def test_several_rows_come_as_a_table_and_groups_as_bars():
    found = answer("which orders are paid?", ORDERS)
    assert (found.rows, found.table[0]) == (["PO-11", "PO-13"], ["number", "status"])
    assert answer("total price by status", ORDERS).bars == [("open", 85), ("paid", 65)]


def test_in_doubt_it_offers_readings_that_run_when_chosen(monkeypatch):
    monkeypatch.setattr("rag.answers.choosing.THRESHOLD", 2)
    found = answer("which order has the top price?", ORDERS)
    title, query = found.readings[0]
    assert (found.source, title) == ("none", "The one with the highest price of the orders")
    assert answer_query(query, ORDERS).text == "PO-14 has the highest price, 70."
    assert answer_query(query, BAKERY) == Answer()


def test_layout_questions_are_answered_from_the_bundle():
    board = screen_of(dashboard("Recent", "Links", openDrawer={"panelId": "links", "title": "Links"}))
    notes = screen_of(workspace("Plan", "Minutes", active="Plan"))
    for question, screen, expected in [
        ("what’s open on the right?", board, "Links is open in the side drawer."),
        ("which widgets are here?", board, "There are 2 visible widgets: Recent and Links."),
        ("what notes are open?", notes, "There are 2 open notes: Plan and Minutes."),
        ("what note am I in?", notes, "You are in the note Plan."),
    ]:
        found = answer(question, screen)
        assert (found.text, found.source) == (expected, "uiContext")
    assert answer("what's in the Plan note?", notes).source == "none"


def test_asking_for_a_fix_brings_the_widgets_advice():
    screen = screen_of(mixer={"error": "The bowl is loose"})
    screen.widgets[0].problems[0].advice = "Turn it until it clicks."
    assert answer("how do I fix this?", screen).text.endswith("The bowl is loose. Turn it until it clicks.")


def test_a_frames_ids_are_never_stated():
    screen = screen_of(
        shelf={"boxes": [{"id": 731, "title": "Flour", "bags": 2}], "shelf_id": 731, "tier": 1}
    )
    assert "731" in answer("what is the shelf id?", screen).text
    screen.widgets[0].frame, screen.widgets[0].summary = True, "One box"
    assert "731" not in answer("what is the shelf id?", screen).text


def test_a_long_table_is_searched_whole():
    names = ["".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:04}") for number in range(3000)]
    screen = screen_of(stock={"crates": [{"name": name, "weight": at} for at, name in enumerate(names)]})
    assert answer("which crate has the highest weight?", screen).values == names[-1:]


def test_a_quarter_of_the_tuned_screens_keep_their_score():
    verdicts = [
        judge(question, {"answer": (found := answer(question["ask"], screen)).text, "source": found.source})
        for sample in TUNED[::4]
        for screen in [published(sample)]
        for question in sample["questions"]
    ]
    assert verdicts.count("right") / len(verdicts) > 0.75
    assert verdicts.count("wrong") / len(verdicts) < 0.04


def test_suggestions_are_answered():
    assert suggest(BAKERY) == ["What is wrong?", "Which ovens are offline?", "Tell me about Till"]
    asked = [(question, screen) for screen in map(published, TUNED[::3]) for question in suggest(screen)]
    assert [question for question, screen in asked if answer(question, screen).source == "none"] == []
    assert suggest(screen_of()) == []


def test_the_weights_are_small():
    assert scorer.WEIGHTS.stat().st_size < 5_000_000


WORDS = st.sampled_from(
    re.split(
        r", |\n *",
        """name, status, total, items, price, errors, failed, done, unsaved, due, how many, which, who, is
        not, most, last, next, over 3, all, 2027-13-45, 0001-01-01T00:00+14:00, 9:30, 99 pm, , than, or
        average, by, may 31, tomorrow, 1e999, 12th, {}, difference""",
    )
)
LEAVES = (
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats(allow_nan=False, allow_infinity=False)
    | WORDS
    | st.text(max_size=300)
)
VALUES = st.recursive(
    LEAVES, lambda each: st.lists(each, max_size=4) | st.dictionaries(WORDS, each, max_size=4)
)
ROWS = st.lists(st.dictionaries(st.sampled_from(["name", "status", "due", "price"]), LEAVES), max_size=5)


@settings(max_examples=150)
@given(st.dictionaries(WORDS | st.text(), VALUES | ROWS, max_size=4), st.lists(WORDS | st.text(), max_size=5))
def test_any_state_and_question_give_one_short_line(state, parts):
    screen = screen_of(dashboard("Items"), items=state)
    found = answer(" ".join(parts), screen)
    assert 0 < len(found.text) <= 240
    assert "\n" not in found.text
    assert len(suggest(screen)) <= 3


INVOICES = screen_of(
    invoices={
        "invoices": [
            {"name": name, "amount": amount, "status": status}
            for name, amount, status in [
                ("Acme", "$1,200.50", "pending"),
                ("Globex", "$950", "paid"),
                ("Umbrella", "$250", "not paid"),
                ("Hooli", "TBD", "pending"),
            ]
        ]
    }
)


@pytest.mark.parametrize(
    "question",
    [
        "are there more than 20 invoices?",
        "is Acme pending or shipped?",
        "is Globex over 900 euros?",
        "is Globex £950?",
        "is Hooli over $100?",
        "is any invoice over $2000?",
    ],
)
def test_there_is_no_verdict_where_no_test_settles_it(question):
    assert not answer(question, INVOICES).text.startswith(("Yes,", "No,"))


def test_a_negation_in_a_cell_is_not_used_twice():
    assert "not not" not in answer("how many are not paid?", INVOICES).text

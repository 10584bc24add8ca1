import json
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag import answers, embeddings
from rag.answers import answer, matching, suggest
from samepage_core.redaction import redact
from tests.bench.answers import SCREENS, judge
from uistate.bundle import UIContext
from uistate.problems import find_problems
from uistate.screen import Screen, SeenWidget
from uistate.wording import describe, words

TUNED = json.loads((SCREENS / "tuned.json").read_text(encoding="utf-8"))


def screen_of(context=None, **states):
    widgets = []
    for kind, state in states.items():
        label, state = words(kind).capitalize(), redact(state)
        told = {"summary": describe(label, state), "problems": find_problems(label, state)}
        widgets.append(SeenWidget(widget_type=kind, instance=kind, label=label, state=state, **told))
    return Screen(tab=uuid.uuid4(), widgets=widgets, ui_context=context and UIContext.model_validate(context))


def published(sample):
    return screen_of(sample["uiContext"], **{each["widgetType"]: each["state"] for each in sample["widgets"]})


def dashboard(*titles, **more):
    shown = [{"id": title.lower(), "title": title} for title in titles]
    return {"mode": "dashboard", "dashboard": {"entryName": "Home", "visibleWidgets": shown, **more}}


def workspace(*titles, active):
    notes = [{"id": title, "title": title} for title in titles]
    return {
        "mode": "workspace",
        "workspace": {"workspaceName": "Lab", "openNotes": notes, "activePanelId": active},
    }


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


@pytest.mark.parametrize(
    ("question", "expected", "widget"),
    [
        ("how hot is the deck?", "The temperature for Deck is 230°C.", "ovens"),
        ("wat is the temprature of the prooffer", "The temperature for Proofer is 28°C.", "ovens"),
        ("list the ovens", "There are 3 ovens: Deck, Rack and Proofer.", "ovens"),
        ("which ovens are ready?", "Deck and Proofer are ready.", "ovens"),
        ("how many ovens are ready?", "2 of the ovens are ready: Deck and Proofer.", "ovens"),
        ("is the rack working?", "No, Rack is offline.", "ovens"),
        ("which oven is coolest?", "Proofer has the lowest temperature, 28°C.", "ovens"),
        ("which has more than 5 trays?", "Proofer has 9 trays.", "ovens"),
        ("how many trays in total?", "Adding up the trays of 3 ovens gives 13.", "ovens"),
        ("anything broken?", "There is 1 problem: Rack is offline.", "ovens"),
        ("did I forget to save?", "You have unsaved changes: Deck timer is not saved yet.", "ovens"),
        ("who is on the till?", "The cashier is Odile.", "till"),
        ("what's the total?", "The total is 412.50 EUR.", "till"),
        ("is the receipt enabled?", "No, receipt is not enabled.", "till"),
    ],
)
def test_each_kind_of_question_gets_one_sentence_from_the_right_widget(question, expected, widget):
    found = answer(question, BAKERY)
    assert (found.text, found.source, found.widgets) == (expected, "uiState", [widget])


@pytest.mark.parametrize(
    "question",
    [
        "how hot is the rack?",
        "what colour is the deck?",
        "what is the cashier's phone number?",
        "which oven is cheapest?",
        "what was last week's total?",
        "what is the pin?",
        "what is the capital of Peru?",
        "hello",
        "",
    ],
)
def test_abstains_when_the_screen_lacks_the_answer(question):
    assert answer(question, BAKERY) == answers.Answer("I can't see that on your screen.", "none", [], 0)


def test_one_things_problem_is_not_reported_for_another():
    assert "Rack" not in answer("what is wrong with the deck?", BAKERY).text


def test_layout_questions_are_answered_from_the_bundle():
    board = screen_of(dashboard("Recent", "Links", openDrawer={"panelId": "links", "title": "Links"}))
    notes = screen_of(workspace("Plan", "Minutes", active="Plan"))
    for question, screen, expected in [
        ("what’s open on the right?", board, "Links is open in the side drawer."),
        ("which widgets are here?", board, "There are 2 widgets on screen: Recent and Links."),
        ("what notes are open?", notes, "There are 2 notes open: Plan and Minutes."),
        ("what note am I in?", notes, "You are in the note Plan."),
    ]:
        found = answer(question, screen)
        assert (found.text, found.source) == (expected, "uiContext")


def test_asking_for_a_fix_brings_the_widgets_advice():
    screen = screen_of(mixer={"error": "The bowl is loose"})
    screen.widgets[0].problems[0].advice = "Turn it until it clicks."
    assert answer("how do I fix this?", screen).text == "The bowl is loose: Turn it until it clicks."


def test_the_bundle_outranks_a_frame_that_repeats_it():
    notes = [{"title": "Plan", "word_count": 40}, {"title": "Minutes", "word_count": 7}]
    screen = screen_of(workspace("Plan", "Minutes", active="Plan"), workspace={"open_notes": notes})
    screen.widgets[0].frame = True
    assert answer("what notes are open?", screen).source == "uiContext"
    assert answer("is Minutes open?", screen).text == "Yes, Minutes is open."
    assert answer("how many words in Plan?", screen).text == "The word count for Plan is 40."


def test_the_order_of_fields_does_not_matter():
    rows = [{"room": "B4", "course": "Botany", "grade": 88}, {"room": "A2", "course": "Latin", "grade": 71}]
    for ordered in (rows, [dict(reversed(row.items())) for row in rows]):
        screen = screen_of(marks={"courses": ordered})
        assert answer("which is my best course?", screen).text == "Botany has the highest grade, 88."


def test_an_authors_summary_answers_what_the_state_lacks():
    screen = screen_of(kiln={"phase": 2})
    screen.widgets[0].summary = "The glaze firing has begun"
    assert answer("has the glaze firing begun?", screen).text == "The glaze firing has begun."


def test_a_notes_title_does_not_pass_for_its_contents():
    screen = screen_of(workspace("Plan", "Minutes", active="Plan"))
    assert answer("what's in the Plan note?", screen).source == "none"


def test_what_a_note_says_is_answered_only_from_its_text():
    listed, question = {"title": "Plan", "type": "note"}, "what does the plan note say?"
    assert answer(question, screen_of(recent={"items": [listed]})).source == "none"
    with_text = screen_of(recent={"items": [listed | {"excerpt": "buy more flour"}]})
    assert "buy more flour" in answer(question, with_text).text


def test_a_frames_ids_are_never_stated():
    screen = screen_of(shelf={"boxes": [{"id": 731, "title": "Flour", "bags": 2}], "shelf_id": 731})
    assert "731" in answer("what is the shelf id?", screen).text
    screen.widgets[0].frame, screen.widgets[0].summary = True, "One box"
    assert "731" not in answer("what is the shelf id?", screen).text


def test_an_approximate_figure_is_an_amount():
    loaves = [{"name": "Rye", "time_remaining": "about 4 min", "trays": 3}, {"name": "Spelt", "trays": 1}]
    found = answer("how much time does the rye have?", screen_of(oven={"loaves": loaves}))
    assert found.text == "The time remaining for Rye is about 4 min."


def test_suggestions_ask_for_figures_or_an_overview_but_not_for_bare_modes():
    screen = screen_of(till={"view": "compact", "status": "idle", "total": 12})
    assert suggest(screen) == ["What is the total?", "Tell me about Till"]


def test_capped_lists_state_their_true_totals():
    crowded = screen_of(dashboard(*(f"Chart {number}" for number in range(14))))
    assert answer("which widgets are here?", crowded).text.startswith("There are 14 widgets")
    assert answer("which widgets are here?", crowded).text.endswith("Chart 9 and 4 more.")
    assert answer("is the calendar widget here?", crowded).source == "none"


def test_a_huge_screen_is_searched_whole_but_embedded_in_small_part(monkeypatch):
    answers.warm()
    embedded = []
    monkeypatch.setattr(matching, "embed", lambda texts: embedded.extend(texts) or embeddings.embed(texts))
    names = ["".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:04}") for number in range(3000)]
    screen = screen_of(stock={"crates": [{"name": name, "weight": at} for at, name in enumerate(names)]})
    assert answer("which crate is the heaviest?", screen).text.lower().startswith(names[-1])
    assert answer("who nibbled the marzipan?", screen).source == "none"
    assert 0 < len(embedded) <= matching.MAX_EMBEDDED + 8


def test_a_quarter_of_the_tuned_screens_keep_their_score():
    verdicts = [
        judge(question, (found := answer(question["ask"], screen)).text, found.source)
        for sample in TUNED[::4]
        for screen in [published(sample)]
        for question in sample["questions"]
    ]
    assert verdicts.count("right") / len(verdicts) > 0.85


def test_suggestions_need_no_model_and_are_all_answered(monkeypatch):
    screens = [BAKERY, *map(published, TUNED[::3])]
    with monkeypatch.context() as patched:
        patched.delattr(matching, "embed")
        suggested = [suggest(screen) for screen in screens]
    assert suggested[0][:2] == ["What is wrong?", "What is unsaved?"]
    for screen, questions in zip(screens, suggested, strict=True):
        assert 0 < len(questions) <= 3
        assert all(answer(question, screen).source != "none" for question in questions)
    assert suggest(screen_of()) == []


WORDS = st.sampled_from(
    [
        *("name", "status", "total", "items", "price", "errors", "failed", "done", "unsaved", "due", "value"),
        *(
            "how many",
            "how much",
            "which",
            "who",
            "when",
            "is",
            "not",
            "most",
            "last",
            "next",
            "over 3",
            "all",
        ),
        *("wrong", "cheapest", "2027-13-45", "9:30", "", "than", "or", "average", "in", "time"),
    ]
)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | WORDS | st.text(max_size=300)
VALUES = st.recursive(
    LEAVES, lambda each: st.lists(each, max_size=4) | st.dictionaries(WORDS, each, max_size=4)
)


@settings(max_examples=100)
@given(st.dictionaries(WORDS | st.text(), VALUES, max_size=4), st.lists(WORDS | st.text(), max_size=5))
def test_any_state_and_question_give_one_short_line(state, parts):
    screen = screen_of(dashboard("Items"), items=state)
    found = answer(" ".join(parts), screen, by_meaning=False)
    assert 0 < len(found.text) <= 240
    assert "\n" not in found.text
    assert len(suggest(screen)) <= 3

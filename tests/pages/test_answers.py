"""Questions and requests about a page as it was read, with no browser and no model."""

import pytest

from personas.helping.clauses import Reader
from personas.keyless.pages import help_with
from rag.answers import answer
from rag.tables.clock import Clock
from tests.rag.screens import screen_of
from uistate.page import KIND, Page

PARCELS = {
    "address": "/parcels/",
    "tables": [
        {
            "headings": ["Parcel", "Sender", "Status", "Assigned to", "Total", "Insured", "Created"],
            "rows": [
                ["Piano stool", "Elm Works", "Open", "Ana", "40.00", True, "2026-03-01"],
                ["Garden hose", "Elm Works", "Open", "Ana", "12.50", False, "2026-03-02"],
                ["Wall clock", "Quay Mill", "Reopened", "Ben", "90.00", False, "2026-03-03"],
                ["Rain barrel", "Quay Mill", "Open", "", "25.00", True, "2026-03-04"],
                ["Step ladder", "Fen Stores", "Open", "Ana", "31.00", True, "2026-03-05"],
            ],
            "total": 5,
        }
    ],
    "controls": [
        {"ref": 1, "name": "Add", "url": "/vans/add/"},
        {"ref": 2, "name": "Add parcel", "url": "/parcels/add/"},
        {"ref": 3, "name": "Reopened", "url": "/parcels/?status=2"},
    ],
}
FIELDS = [
    {"label": "Name of your depot", "kind": "text", "value": "", "required": True},
    {"label": "Due on", "kind": "text", "value": ""},
    {"label": "Size", "kind": "choice", "value": "Small", "options": ["Small", "Large"]},
    {"label": "Active", "kind": "flag", "value": True},
]
FORM = {
    "address": "/parcels/7/edit/",
    "forms": [{"fields": [{"ref": ref, **field} for ref, field in enumerate(FIELDS)]}],
}


def asked(question, page):
    return answer(question, screen_of(**{KIND: {"page": page}}))


@pytest.mark.parametrize(
    ("page", "question", "values"),
    [
        (PARCELS, "What's the total value of the uninsured parcels?", [102.5]),
        (PARCELS, "What's the biggest parcel?", ["Wall clock"]),
        (PARCELS, "What's the second biggest parcel?", ["Piano stool"]),
        (PARCELS, "Insured parcels by status", ["Open"]),
        (PARCELS, "Who has the most parcels?", ["Ana"]),
        (PARCELS, "How many senders are there?", [3]),
        (PARCELS, "Which parcels are unassigned?", ["Rain barrel"]),
        (FORM, "What do I need to fill in?", ["Name of your depot"]),
        (PARCELS, "What do the uninsured parcels add up to?", [102.5]),
        (FORM, "Which required fields are still empty?", ["Name of your depot"]),
        (FORM, "Which fields are blank?", ["Name of your depot", "Due on"]),
        (FORM, "What sizes are there?", ["Small", "Large"]),
    ],
)
def test_what_a_question_spells_out_is_answered(page, question, values):
    assert asked(question, page).values == values


@pytest.mark.parametrize("state", ["closed", "overdue", "resolved"])
def test_a_state_that_no_row_has_is_not_taken_for_another(state):
    assert asked(f"How many are {state}?", PARCELS).values in ([], ["Open", "Reopened"])
    assert asked(f"Which parcels are {state}?", PARCELS).values == []


@pytest.mark.parametrize(
    ("page", "message", "told"),
    [
        (PARCELS, "How do I add a parcel?", "the link “Add parcel”"),
        (PARCELS, "Filter by status reopened", "link “Reopened”"),
        (FORM, "Set the due date to 3 March 2031", "Due on from empty to “2031-03-03”"),
        (FORM, "Deactivate this parcel", "Active from ticked to unticked"),
    ],
)
def test_a_request_need_not_use_the_labels_own_words(page, message, told):
    reader = Reader(Page.model_validate(page), Clock.of(screen_of()), "ana")
    assert told in help_with(message, reader, screen_of()).reply.text


@pytest.mark.parametrize(
    "question",
    [
        "How many parcels are selected?",
        "How many open parcels have a note?",
        "How many parcels are fragile?",
        "How many parcels are assigned to me?",
        "What are the 3 biggest parcels?",
        "How many parcels are at least reopened?",
        "How many parcels are unprotected?",
        "What is the total of the selected parcels?",
        "Is there a parcel from Leeds?",
        "How many parcels are from Leeds?",
    ],
)
def test_what_no_column_shows_is_neither_passed_over_nor_denied(question):
    found = asked(question, PARCELS)
    assert found.values == []
    assert "no such" not in found.text


def test_today_is_that_of_the_times_on_the_page():
    seen = screen_of(**{KIND: {"page": PARCELS | {"time_zone": "Pacific/Auckland"}}})
    seen.time_zone = "America/Lima"
    assert Clock.of(seen).now.tzinfo.key == "Pacific/Auckland"

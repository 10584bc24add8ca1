from datetime import date
from types import SimpleNamespace
from uuid import UUID

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import Group
from django.core.paginator import Paginator
from hypothesis import given, settings
from hypothesis import strategies as st

from personas.keyless.arguments import fill
from widgets import Refused
from widgets.actions import Action
from widgets.proposals.arguments import Controls, passed_by
from widgets.proposals.offers import Offer
from widgets.proposals.rows import mentioned, rows_in
from widgets.proposals.subjects import digest


def offer_of(name, state, html="", /, **types):
    arguments = ", ".join(f"{argument}: types[{argument!r}]" for argument in types)
    scope = {"types": types}
    exec(f"def {name}(self, {arguments}): ...", scope)
    offer = Offer("w", "w", "Shop", name, Action(scope[name], personas=True), state)
    vars(offer)["_rendering"] = SimpleNamespace(html=html, loaded={})
    return offer


def listed(action, argument, passed):
    """A list with a button beside each name."""
    button = f'<button sp-click="{action}" sp-value-{argument}'
    return "".join(f'<li>{name} {button}="{value}"></button></li>' for name, value in passed)


def by_place(action, names):
    return listed(action, "index", [(name, place) for place, name in enumerate(names)])


@st.composite
def tables(draw):
    """Keys, numbers and positions all come from the same few integers."""
    few = st.lists(st.integers(0, 7), min_size=6, max_size=6, unique=True)
    shown = draw(st.sampled_from([int, str, "PO-{}".format, "#{}".format]))
    cells = zip(draw(few), draw(few), ["Ada", "Bob", "Cy", "Di", "Ada", "Eve"], strict=True)
    rows = [{"id": key, "number": shown(number), "customer": who} for key, number, who in cells]
    return rows[: draw(st.integers(1, 6))], shown


@settings(max_examples=300, derandomize=True, deadline=None)
@given(tables(), st.sampled_from(["id", "pk", "order_id", "index"]), st.integers(0, 7), st.data())
def test_what_runs_is_the_row_that_the_user_named_or_nothing(table, argument, number, data):
    rows, shown = table

    def showing(orders):
        html = by_place("cancel", [order["number"] for order in orders])
        return offer_of("cancel", {"orders": orders}, html, **{argument: int})

    offer = showing(rows)
    request = f"cancel order {number}"
    meant = next((row for row in rows if row["number"] == shown(number)), None)
    without_a_model = fill(offer, request, [])
    if meant is None:
        assert without_a_model is None
        with pytest.raises(Refused):
            offer.aim({argument: number}, request)
        return
    aimed = offer.aim({argument: number}, request)
    assert aimed == without_a_model.args
    assert f"{meant['number']}, {meant['customer']}" in offer.in_words(aimed)

    later = data.draw(st.permutations(rows))[: data.draw(st.integers(0, len(rows)))]
    now = showing(later)
    ready = offer.checked(aimed)
    again = now.again(ready, offer.subject(ready), offer.in_words(aimed))
    if meant in later:
        assert again == {argument: later.index(meant) if argument == "index" else meant["id"]}
    else:
        assert again is None


KEY = "5a0b1f0e-6c1d-4b55-9d0a-2f6f3c7e8a41"
TASKS = {"tasks": [{"id": 7, "title": "Mow"}, {"id": 8, "title": "Rake"}]}
NUMBERED = {"orders": [{"id": 1, "number": 2}, {"id": 2, "number": 3}]}


@pytest.mark.parametrize(
    ("name", "state", "types", "args", "ready"),
    [
        ("remove", {"items": ["Tea", "Green tea"]}, {"name": str}, {"name": "tea"}, {"name": "Tea"}),
        ("add", {"items": ["Tea"]}, {"name": str}, {"name": "Jam"}, {"name": "Jam"}),
        ("finish", TASKS, {"task": int}, {"task": "Rake"}, {"task": 8}),
        ("add", TASKS, {"task": str}, {"task": "Dig"}, {"task": "Dig"}),
        ("finish", TASKS, {"id": int}, {"id": 7}, {"id": 7}),
        ("delete", TASKS, {"ids": list[int]}, {"ids": ["Rake", "Mow"]}, {"ids": [8, 7]}),
        ("delete", TASKS, {"task_ids": list[str]}, {"task_ids": "Rake"}, {"task_ids": ["8"]}),
        ("delete", TASKS, {"ids": list[int]}, {"ids": ["Rake", "Dig"]}, None),
        ("delete", TASKS, {"index": int}, {"index": "Rake"}, {"index": 1}),
        ("delete", {"lanes": [{"name": "Now", **TASKS}]}, {"index": int}, {"index": "Rake"}, None),
        ("rename", TASKS, {"id": int, "title": str}, {"id": 7, "title": "Dig"}, {"id": 7, "title": "Dig"}),
        ("snooze", TASKS, {"minutes": int}, {"minutes": 7}, {"minutes": 7}),
        ("delete", {"files": [{"id": KEY, "name": "CV"}]}, {"id": UUID}, {"id": "CV"}, {"id": KEY}),
        ("delete", {"jobs": {"4": {"name": "Build"}}}, {"job_id": str}, {"job_id": "Build"}, {"job_id": "4"}),
        (
            "close",
            {"lanes": [{"name": "Now", **TASKS}]},
            {"task_id": int},
            {"task_id": "Mow"},
            {"task_id": 7},
        ),
        ("cancel", NUMBERED, {"number": int}, {"number": 2}, {"number": 2}),
        ("remove", {"items": []}, {"name": str}, {"name": "Tea"}, None),
        ("cancel", {"orders": [{"number": "PO-1"}]}, {"id": int}, {"id": 1}, None),
        ("cancel", NUMBERED, {"order": int}, {"order": 3}, None),
        ("delete", TASKS, {"project_id": int}, {"project_id": 7}, None),
        ("delete", TASKS, {"row": int}, {"row": "Mow"}, None),
        ("delete", {"items": ["Tea", "Tea"]}, {"index": int}, {"index": "Tea"}, None),
        ("void", {"rows": NUMBERED["orders"]}, {"order": int}, {"order": 2}, None),
        ("send", NUMBERED, {"invoice": str}, {"invoice": "2"}, None),
        ("void", NUMBERED, {"where": dict[str, int]}, {"where": {"order": 2}}, None),
        ("delete", TASKS, {"index": int}, {"index": 1}, None),
        (
            "move",
            {"rows": [{"id": 1, "parent_id": 2, "name": "A"}]},
            {"parent_id": int},
            {"parent_id": "A"},
            None,
        ),
        (
            "cancel",
            {"orders": [{"id": 1, "order_id": 2, "name": "A"}]},
            {"order_id": int},
            {"order_id": "A"},
            None,
        ),
        (
            "cancel",
            {"rows": [{"order_id": 9, "name": "A"}]},
            {"order_id": int},
            {"order_id": "A"},
            {"order_id": 9},
        ),
        ("heat", {"target": 20}, {"to": int}, {"to": 21}, {"to": 21}),
        ("delete", TASKS, {"where": dict[str, int]}, {"where": {"id": 7}}, None),
    ],
)
def test_an_argument_is_read_by_its_name_and_declined_when_in_doubt(name, state, types, args, ready):
    offer = offer_of(name, state, by_place(name, ["Mow", "Rake"]), **types)
    if ready is None:
        with pytest.raises(Refused):
            offer.checked(offer.aim(args))
    else:
        assert offer.checked(offer.aim(args)) == ready


def test_an_action_on_the_selection_names_it_and_is_tied_to_it():
    mow, rake = (offer_of("delete", {**TASKS, "selected": task}) for task in TASKS["tasks"])
    assert mow.in_words({}) == "Delete in Shop: selected “Mow”"
    assert mow.subject({}) != rake.subject({})


FILES = {"files": ["C++", "Release v1.2", "Reports", "budget.old", "Task 7", "Café"]}


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        *[(near, None) for near in ("C#", "C", "2", "release 2", "report", "budget")],
        *[("c++", "C++"), ("release v1.2", "Release v1.2"), ("7", "Task 7"), ("cafe", "Café")],
    ],
)
def test_a_name_that_is_only_near_is_not_guessed(said, meant):
    offer = offer_of("delete", FILES, name=str)
    filled = fill(offer, f"delete {said}", [])
    if meant:
        assert filled.args["name"].name == offer.aim({"name": said})["name"].name == meant
    else:
        assert filled is None
        with pytest.raises(Refused):
            offer.aim({"name": said})


def test_a_clock_or_a_reading_does_not_change_the_subject():
    def subject(name, **fields):
        return offer_of("stop", {"name": name, **fields}).subject({})

    before = subject("Oven", time_left="4:59", heat_reading=180.5)
    assert before == subject("Oven", time_left="4:58", heat_reading=181.0)
    assert subject("Oven", rack=1) != subject("Oven", rack=2)


@pytest.mark.parametrize("field", ["now_reading", "page", "status"])
def test_words_in_any_field_can_name_the_subject(field):
    for whole in (True, False):
        assert (
            len({digest({}, {field: title}, [], whole=whole) for title in ("Dune", "Emma", "1984", "2666")})
            == 4
        )


def test_an_action_on_what_is_shown_is_refused_for_another_number():
    offer = offer_of("cancel", {"order": {"id": 3041, "number": "PO-2041"}})
    assert offer.in_words(offer.aim({}, "cancel order 2041")) == "Cancel in Shop: “PO-2041”"
    with pytest.raises(Refused, match="PO-2041"):
        offer.aim({}, "cancel order 3041")


def test_a_key_that_could_be_another_rows_place_is_not_guessed():
    tasks = [{"id": 2, "title": "Mow"}, {"id": 5, "title": "Rake"}, {"id": 6, "title": "Call mum"}]
    rows = rows_in({"tasks": tasks})
    named = [[row.name for row in mentioned(rows, text)] for text in ("task 2", "id 2", "task 5")]
    assert named == [[], ["Mow"], ["Rake"]]


@pytest.mark.parametrize(
    ("whole", "change"), [(False, {"customer": "Bob"}), (True, {"amount": 5000}), (True, {"rate": 0.5})]
)
def test_a_card_is_tied_to_whose_rows_and_what_amount_were_shown(whole, change):
    shown = {"customer": "Ada", "amount": 50, "rate": 0.1, "items": ["Tea"]}
    assert digest({}, shown, [], whole=whole) != digest({}, shown | change, [], whole=whole)


def test_a_key_is_not_taken_from_whichever_list_has_it():
    state = {"tasks": [{"id": 1, "name": "Payroll"}], "people": [{"id": 1, "name": "Bob"}]}
    with pytest.raises(Refused):
        offer_of("remove", state, id=int).aim({"id": "Bob"})


def test_the_order_of_fields_does_not_change_the_subject():
    assert digest({}, {"a": 1, "b": 2}, [], whole=True) == digest({}, {"b": 2, "a": 1}, [], whole=True)


@pytest.mark.parametrize("placed", [lambda invoice: invoice, lambda invoice: [{"number": "INV-0"}, invoice]])
def test_a_nested_row_is_named_with_its_record_and_tied_to_it(placed):
    def offer(number, *skus, **more):
        invoice = {"number": number, "total": len(skus), "lines": [{"sku": sku} for sku in skus], **more}
        return offer_of("remove_line", {"invoice": placed(invoice)}, sku=str)

    first, line = offer("INV-1", "L-10", "K-20"), {"sku": "L-10"}
    assert first.in_words(first.aim(line)) == "Remove line in Shop: “L-10” in “INV-1”"
    assert offer("INV-1", "L-10").subject(line) == first.subject(line)
    for other in (offer("INV-2", "L-10", "K-20"), offer("INV-1", "L-10", "K-20", payers=["Bob"])):
        assert other.subject(line) != first.subject(line)
    with pytest.raises(Refused):
        offer("INV-2", "L-10").aim(first.aim(line))


def test_a_row_that_two_records_hold_is_in_doubt():
    invoices = [{"number": number, "lines": [{"sku": "L-10"}]} for number in ("INV-1", "INV-2")]
    with pytest.raises(Refused):
        offer_of("remove_line", {"invoices": invoices}, sku=str).aim({"sku": "L-10"})


def test_adding_is_tied_to_the_selection():
    assert len({digest({}, {"selected": [key]}, [], whole=False) for key in (1, 2)}) == 2


@pytest.mark.parametrize(
    "load",
    [
        lambda number: Paginator([number], 1).page(1),
        lambda number: {number},
        lambda number: SimpleNamespace(post=number),
        lambda number: date(2020, 1, number),
        lambda number: Group(pk=1, name=str(number)),
    ],
)
def test_any_loaded_value_is_part_of_the_subject(load):
    first, again, other = (digest({}, {"shown": load(number)}, [], whole=True) for number in (1, 1, 2))
    assert first == again != other


def test_what_cannot_be_compared_gets_no_card():
    circle = SimpleNamespace()
    circle.own = circle
    for value in (iter([1]), lambda: 1, circle):
        with pytest.raises(Refused, match="cannot be checked"):
            digest({}, {"shown": value}, [], whole=True)


def test_a_list_of_keys_is_asked_for_by_name_and_tied_to_every_row():
    offer = offer_of("delete", TASKS, ids=list[int])
    assert offer.schema["properties"]["ids"]["items"]["type"] == "string"
    assert offer.checked(fill(offer, "delete Rake", []).args) == {"ids": [8]}
    assert offer.in_words(offer.aim({"ids": ["Rake", "Mow"]})) == "Delete in Shop: “Rake”, “Mow”"
    fewer = offer_of("delete", {"tasks": TASKS["tasks"][1:]}, ids=list[int])
    assert fewer.subject({"ids": [8, 7]}) != offer.subject({"ids": [8, 7]})


@pytest.mark.parametrize(
    ("shown", "places"),
    [(["Tea", "Green Tea"], [0, 1]), (["Green Tea", "Tea"], []), (["Green Tea"], []), (["Jam", "Ham"], [])],
)
def test_a_place_is_passed_only_if_its_control_stands_beside_that_row(shown, places):
    html = "".join(
        f'<li>{name} <button sp-click="drop" sp-value-index="{place}">Drop</button></li>'
        for place, name in enumerate(shown)
    )
    controls = Controls(BeautifulSoup(html, "html.parser"), "drop", "index")
    assert list(passed_by(controls, [rows_in({"items": ["Tea", "Green Tea"]})]).values()) == places


@pytest.mark.parametrize("state", [TASKS, TASKS | {"done": []}])
def test_a_place_that_no_control_passes_is_not_guessed(state):
    with pytest.raises(Refused):
        offer_of("delete", state, "<li>Rake</li><li>Mow</li>", index=int).aim({"index": "Mow"})


@pytest.mark.parametrize("argument", ["id", "task_id", "task"])
def test_a_key_names_only_a_row_that_its_control_stands_beside(argument):
    def named(state, html):
        offer = offer_of("close", state, html, **{argument: int})
        return [row.name for row in offer.pointers[argument].values]

    attribute = argument.replace("_", "-")
    apart = f'<button sp-click="close" sp-value-{attribute}="7"></button><li>Mow</li>'
    assert named(TASKS, apart + "<li>Rake</li>") == []
    assert named({"case_id": 7, "tasks": TASKS["tasks"][:1]}, apart) == []
    assert named(TASKS, listed("close", attribute, [("Mow", 8), ("Rake", 7)])) == []
    assert named(TASKS, listed("close", attribute, [("Mow", 7)]) + "<li>Rake</li>") == ["Mow"]


@pytest.mark.parametrize(("key", "holds"), [({}, False), ({"trip_id": 1}, False), ({"id": 1}, True)])
def test_a_row_without_a_key_is_known_by_all_its_cells(key, holds):
    cheap, dear = (
        offer_of("remove", {"rows": [{"name": "Taxi", "amount": amount, **key}]}, name=str)
        for amount in (12, 480)
    )
    assert (cheap.subject({"name": "Taxi"}) == dear.subject({"name": "Taxi"})) == holds

import re
import sqlite3
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.tables.clock import Clock
from rag.tables.queries import Filter, Pick, Query, run
from rag.tables.reading import tables_of
from rag.tables.tables import column_of
from rag.tables.wording import word

from .screens import screen_of

OSLO = Clock(datetime(2027, 3, 10, 9, 30, tzinfo=ZoneInfo("Europe/Oslo")))


def table_of(clock=OSLO, **state):
    return next(table for table in tables_of(screen_of(shop=state), clock) if not table.is_record)


def said(table, operation, *args, **parts):
    query = Query(table.id, operation, *args, **parts)
    return word(table, query, run(table, query), OSLO)


@pytest.mark.parametrize(
    ("values", "kind", "numbers"),
    [
        (["$1,200.50", "$80", "($5)", "–"], "number", [1200.5, 80, -5, None]),
        (["1.200,50 €", "7,5 €", "1 300 €"], "number", [1200.5, 7.5, 1300]),
        (["2 GB", "1.5 GB", "900 MB"], "number", [2, 1.5, 0.9]),
        (["45 min", "1h 30m", "2 h"], "number", [45, 90, 120]),
        (["12%", "7.5%", "n/a"], "number", [12, 7.5, None]),
        (["9:30", "2:15 pm", "12 am"], "time", [570, 855, 0]),
        (["Yes", "no", True], "flag", [1, 0, 1]),
    ],
)
def test_a_column_is_typed_as_a_whole(values, kind, numbers):
    column = column_of("x", values, OSLO)
    assert (column.kind, [cell.number for cell in column.cells]) == (kind, numbers)


@pytest.mark.parametrize("values", [["$5", "€6"], ["5 kg", "6 km"], ["3/4/2027", "4/3/2027"]])
def test_what_could_be_read_two_ways_is_not_ranked(values):
    assert not column_of("x", values, OSLO).ranks


def test_the_usual_spellings_of_a_date_are_one_day():
    spellings = ["2027-03-14", "14 March 2027", "Mar 14, 2027", "Sun 14th Mar", "14/03/2027", "14.3.2027"]
    assert len({cell.number for cell in column_of("due", spellings, OSLO).cells}) == 1


@pytest.mark.parametrize(
    ("zone", "language", "spelt"),
    [
        ("Europe/Oslo", "nb", "4 January 2027 at 00:02"),
        ("America/Denver", "en-US", "January 3, 2027 at 4:02 PM"),
    ],
)
def test_a_moment_is_told_in_the_users_zone_and_spelling(zone, language, spelt):
    clock = Clock(OSLO.now.astimezone(ZoneInfo(zone)), language)
    assert column_of("at", ["2027-01-03 23:02:04.248734+00:00"], clock).cells[0].spelt == spelt


def test_a_totals_row_is_not_one_of_the_rows():
    rows = [{"name": name, "sold": sold} for name, sold in (("Rye", 2), ("Spelt", 3), ("Total", 5))]
    assert said(table_of(loaves=rows), "sum", "sold") == "The total sold of the loaves is 5."


ORDERS = [{"number": f"A{n}", "status": "paid" if n < 4 else "open", "amount": 9} for n in range(25)]
PAID = (Filter("status", "is", ("paid",)),)


@pytest.mark.parametrize(
    "beside",
    [
        {"total": 10000},
        {"totalCount": 10000},
        {"orderCount": 10000},
        {"pagination": {"page": 1, "total": 10000}},
    ],
)
def test_an_answer_from_one_page_says_so(beside):
    table = table_of(orders=ORDERS, **beside)
    assert said(table, "count", where=PAID).endswith("That counts only the orders shown, 25 of 10000.")
    assert said(table, "count") == "There are 10000 orders, of which 25 are shown."
    assert not said(table, "any", where=(Filter("status", "is", ("lost",)),)).startswith("No,")


@pytest.mark.parametrize("beside", [{"total": 225}, {"total": 300, "currency": "EUR"}, {"totalNotes": 90}])
def test_another_total_is_not_taken_for_the_number_of_rows(beside):
    assert table_of(orders=ORDERS, **beside).whole


NAMES = ["Ada", "Bob", "Cyd", "Dov", "Eli", "Fay"]
ROWS = st.lists(
    st.tuples(st.sampled_from(["red", "blue", None]), st.none() | st.integers(-5, 9)), min_size=1, max_size=6
)
TEAMS = [
    Filter("team", "is", (team,), negated=negated) for team in ("red", "blue") for negated in (False, True)
]
LIMITS = [
    Filter("score", test, bounds=(bound,)) for test in ("<", "<=", ">", ">=") for bound in range(-5, 10)
]
FILTERS = st.sampled_from(TEAMS) | st.sampled_from(LIMITS)
PICKS = st.builds(Pick, st.sampled_from(["highest", "lowest"]), st.just("score"), st.integers(1, 2))


def in_sql(test):
    if test.test == "is":
        return f"team IS {'NOT' if test.negated else ''} '{test.texts[0]}'"
    return f"score {test.test} {test.bounds[0]}"


@settings(max_examples=400)
@given(
    ROWS,
    st.sampled_from(["show", "count", "sum", "average", "any"]),
    st.lists(FILTERS, max_size=2),
    st.none() | PICKS,
)
def test_a_sentence_agrees_with_sqlite(rows, operation, where, pick):
    people = [
        {"name": name, "team": team, "score": score} for name, (team, score) in zip(NAMES, rows, strict=False)
    ]
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE people (name, team, score)")
    database.executemany("INSERT INTO people VALUES (:name, :team, :score)", people)
    chosen, pick = " AND ".join(["1", *map(in_sql, where)]), pick if operation == "show" else None
    if pick:
        order = f"ORDER BY score {'DESC' if pick.end == 'highest' else ''} LIMIT 1 OFFSET {pick.place - 1}"
        chosen += (
            f" AND score = (SELECT DISTINCT score FROM people WHERE {chosen} AND score NOT NULL {order})"
        )
    names = [name for (name,) in database.execute(f"SELECT name FROM people WHERE {chosen}")]
    total, mean = database.execute(f"SELECT sum(score), avg(score) FROM people WHERE {chosen}").fetchone()
    table = table_of(people=people)
    query = Query(
        table.id,
        operation,
        {"show": "name", "sum": "score", "average": "score"}.get(operation, ""),
        tuple(where),
        pick,
    )

    result = run(table, query)

    if result is None:
        assert total is None
        return
    text = word(table, query, result, OSLO)
    mentioned = [name for name in NAMES if name in text]
    if operation == "show":
        assert list(result.values) == mentioned == names
    elif operation == "any":
        assert not text.startswith("No, " if names else "Yes, ") and mentioned == names
        assert result.values in ((), (bool(names),))
    elif operation == "count":
        assert result.values == (len(names),) and re.search(rf"\b{len(names)}\b|^There are no", text)
        assert set(mentioned) <= set(names)
    else:
        stated = float(text.removesuffix(".").rpartition(" ")[2])
        assert stated == pytest.approx(total if operation == "sum" else mean, abs=0.006)

"""Running a query and wording its result."""

from dataclasses import replace

from samepage_core.redaction import MASK

from .conditions import Condition
from .matching import RELATED
from .queries import Query
from .question import Question
from .sentences import amount, attribute, clip, details, fact, is_plural, predicate, series, status, there_are
from .tables import Column

MAX_SPELLED_OUT = 40

_UNSUMMABLE = {"latency", "speed", "temperature", "rating", "progress", "battery", "fuel", "age", "remaining"}


def _criterion(test: Condition, many: bool) -> str:
    column, (be, have) = test.column, ("are", "have") if many else ("is", "has")
    if test.how == "flag":
        return predicate(column, test.sign > 0, many)
    wanted = clip(test.wanted, 50)
    if test.how == "limit":
        sides = ("after", "before") if column.kind == "time" else ("above", "below")
        return f"{have} {attribute(column)} {sides[test.sign < 0]} {wanted}"
    if "status" in column.classes:
        return status(wanted, many) if test.sign > 0 else f"{be} not {wanted}"
    return f"{have} {attribute(column)} {'' if test.sign > 0 else 'other than '}{wanted}"


def _names(query: Query, total: int = 0, room: int = 170) -> str:
    names = [query.table.name(row) for row in query.rows[:MAX_SPELLED_OUT]]
    return series(names, total or len(query.rows), room)


def _facts(query: Query, columns: list[Column], rows: list[int]) -> str:
    table, column, shown = query.table, columns[0], rows[:MAX_SPELLED_OUT]
    if len(rows) > 1 and len(columns) == 1 and column.kind != "flag" and "status" not in column.classes:
        pairs = [f"{amount(table, column, column.values[row], row)} for {table.name(row)}" for row in shown]
        heading = attribute(column)
        return f"the {heading} {'are' if is_plural(heading) else 'is'} {series(pairs, len(rows))}"
    return series(
        [fact(table, each, row) for row in shown for each in dict.fromkeys(columns)], len(rows), 225
    )


def _picked(query: Query, pick: Condition) -> str:
    table, row, column = query.table, query.rows[0], pick.column
    asked = [each for each in (query.column, *query.rivals) if each and each not in (column, table.key)]
    if pick.how == "position":
        whole = table.name(row) if len(table.columns) == 1 else details(table, row)
        return _facts(query, asked, [row]) if asked else f"the {pick.wanted} one is {whole}"
    heading, value = attribute(column), column.values[row]
    counted = is_plural(heading.removesuffix(" left")) and not table.is_map
    ends = ("most", "fewest") if counted else ("highest", "lowest")
    ends = ("latest", "earliest") if column.kind == "time" else ends
    size = str(len(value)) if isinstance(value, list) else amount(table, column, value, row)
    verb = "has" if len(query.rows) == 1 else "share"
    also = "".join(f", with {attribute(each)} {amount(table, each, each.values[row], row)}" for each in asked)
    return f"{_names(query, room=120)} {verb} the {ends[pick.sign < 0]} {heading}, {size}{also}"


def _aggregate(question: Question, query: Query, column: Column) -> str:
    sizes = [column.magnitudes[row] for row in query.rows if row in column.magnitudes]
    if len(sizes) < 2 or column.kind != "number":
        return ""
    table, heading = query.table, attribute(column)
    if question.has("average", "mean", "avg"):
        return f"the average {heading} is {amount(table, column, round(sum(sizes) / len(sizes), 2))}"
    if question.has("difference") or (len(sizes) == 2 and question.has("than")):
        gap = amount(table, column, round(max(sizes) - min(sizes), 6))
        return f"the difference is {gap}: {_facts(query, [column], query.rows)}"
    counts = next((each.magnitudes for each in table.columns if each.heading in ("quantity", "qty")), {})
    if "price" in heading:
        sizes = [column.magnitudes.get(row, 0) * counts.get(row, 1) for row in query.rows]
    total = amount(table, column, round(sum(sizes), 6))
    if question.has("total", "altogether", "combined", "sum", "overall", "together") or (
        question.kind and question.has("all")
    ):
        return f"adding up the {heading} of {len(sizes)} {table.title} gives {total}"
    if question.kind in ("count", "amount") and not (
        question.has("each", "per") or column.classes & _UNSUMMABLE
    ):
        return f"{clip(_facts(query, [column], query.rows), 190)}, which makes {total} in all"
    return ""


def _verdict(question: Question, query: Query) -> str:
    """Yes or no, when the question's own wording, and no guess at its meaning, settles it."""
    certain = query.is_complete and all(max(test.cover.values(), default=1) > RELATED for test in query.tests)
    if not (question.yes_no and query.tests and certain) or question.has("not"):
        return ""
    return "yes, " if query.rows else "no, "


def _about_named(question: Question, query: Query) -> str:
    table, rows = query.table, query.rows or sorted(query.named)
    tested = [test.column for test in query.tests]
    asked = [query.column, *query.rivals] if query.column else []
    columns = tested if tested and (question.yes_no or not query.rows) else asked or tested
    if columns and not (query.is_guess and len(rows) == 1 and len(table.columns) < 8):
        return _verdict(question, query) + _facts(query, columns, rows)
    if question.asks_existence and table.widget.frame and not table.is_record:
        return f"yes, there {'is' if len(rows) == 1 else 'are'} {_names(query)}"
    present = "yes, " if question.yes_no and len(table.columns) == 1 and not table.is_record else ""
    return present + series([details(table, row) for row in rows[:MAX_SPELLED_OUT]], len(rows), 235, ";")


def _everything(question: Question, query: Query) -> str:
    table = query.table
    if table.is_map:
        return _facts(query, table.columns[1:], query.rows)
    lead = there_are(table.total, table.title) if is_plural(table.title) else ""
    lead = lead or f"{there_are(table.total, 'items')} under {table.title}"
    return f"{lead}: {_names(query, table.total)}" if query.rows and question.kind != "count" else lead


def _filtered(question: Question, query: Query) -> str:
    table, count, tests = query.table, len(query.rows), query.tests
    criteria = " and ".join(_criterion(test, count > 1) for test in tests)
    verdict = _verdict(question, query)
    if question.yes_no and not count and len(tests) > 1:
        # "Has the Moss order shipped?": the narrowest test names the subject, and the others are asked of it.
        subject = min(
            tests, key=lambda test: ("status" in test.column.classes, not test.rows, len(test.rows))
        )
        if subject.rows:
            return verdict + _facts(
                query, [test.column for test in tests if test is not subject], sorted(subject.rows)
            )
    if not count:
        return f"{verdict}none of the {table.title} {criteria}"
    if question.kind == "count":
        return f"{count} of the {table.title} {criteria}: {_names(query, room=120)}"
    if verdict and question.has("all", "every", "everything", "everyone") and count < table.size:
        others = sorted(set(range(table.size)) - set(query.rows))
        return "no, not all: " + _facts(query, [tests[0].column], others)
    varied = tests[0].how == "value" and (tests[0].sign < 0 or " or " in tests[0].wanted)
    if tests[0].how != "flag" and (count == 1 or (varied and count < 5)):
        return verdict + _facts(query, [test.column for test in tests], query.rows)
    return f"{verdict}{_names(query, room=max(215 - len(criteria), 60))} {criteria}"


def reply(question: Question, query: Query) -> str:
    """Empty if the screen lacks the value that was asked for."""
    column, pick = query.column, query.pick
    if column and query.rows:
        # That nobody is assigned, or that a form's field is empty, is an answer. A gap in a list is none.
        gaps_tell = query.table.is_record or question.yes_no or "person" in column.classes
        unknown = (MASK,) if gaps_tell else (MASK, None)
        query = replace(query, rows=[row for row in query.rows if column.values[row] not in unknown])
        if not query.rows:
            return ""
    if pick and len(query.named) == 2 and (question.yes_no or question.kind not in ("", "person")):
        pair = replace(query, rows=sorted(query.named))
        difference = "" if question.yes_no else _aggregate(question, pair, pick.column)
        return difference or _facts(pair, [pick.column], pair.rows)
    if pick:
        return _picked(query, pick) if query.rows else ""
    if column and (total := _aggregate(question, query, column)):
        return total
    if len(query.named) > 1 and question.kind == "count" and not column:
        return f"{len(query.rows)} of the {query.table.title} match: {_names(query)}"
    if query.named:
        return _about_named(question, query)
    if column and query.rows and column is not query.table.key:
        return _facts(query, [column, *query.rivals], query.rows)
    return _filtered(question, query) if query.tests else _everything(question, query)

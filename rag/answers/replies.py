"""Running a query and wording its result."""

from uistate.redaction import MASK

from .conditions import Condition
from .matching import RELATED
from .queries import Query
from .question import Question
from .sentences import amount, attribute, clip, details, fact, quality, series
from .tables import Column

MAX_SPELLED_OUT = 40


def _criterion(condition: Condition) -> str:
    column, denial = condition.column, "" if condition.sign > 0 else "not "
    if condition.how == "flag":
        return quality(column, condition.sign > 0)
    if condition.how == "limit":
        sides = ("after", "before") if column.kind == "time" else ("above", "below")
        return f"{sides[condition.sign < 0]} {condition.wanted} in {attribute(column)}"
    wanted = clip(condition.wanted, 50)
    if "status" in column.classes or condition.how == "name":
        return denial + wanted
    return f"{denial}listed with {attribute(column)} {wanted}"


def _criteria(query: Query) -> str:
    return " and ".join(map(_criterion, query.by("value", "flag", "limit")))


def _names(query: Query, total: int = 0, room: int = 170) -> str:
    names = [query.table.name(row) for row in query.rows[:MAX_SPELLED_OUT]]
    return series(names, total or len(query.rows), room)


def _facts(query: Query, columns: list[Column], rows: list[int]) -> str:
    table = query.table
    if len(rows) > 2 and len(columns) == 1 and columns[0].kind != "flag":
        column = columns[0]
        pairs = [
            f"{amount(table, column, column.values[row], row)} for {table.name(row)}"
            for row in rows[:MAX_SPELLED_OUT]
        ]
        return f"the {attribute(column)} is {series(pairs, len(rows))}"
    clauses = [
        fact(table, column, row) for row in rows[:MAX_SPELLED_OUT] for column in dict.fromkeys(columns)
    ]
    return series(clauses, len(rows), 225)


def _picked(query: Query, pick: Condition) -> str:
    table, row, column = query.table, query.rows[0], pick.column
    asked = [each for each in (query.column, *query.rivals) if each and each not in (column, table.key)]
    also = f", and {_facts(query, asked, [row])}" if asked else ""
    if pick.how == "position":
        return (
            also.removeprefix(", and ")
            or f"the {pick.wanted} one is {details(table, row).removesuffix(f' is in the {table.title}')}"
        )
    ends = ("latest", "earliest") if column.kind == "time" else ("highest", "lowest")
    value = column.values[row]
    shown = str(len(value)) if isinstance(value, list) else amount(table, column, value, row)
    verb = "has" if len(query.rows) == 1 else "share"
    return f"{_names(query, room=120)} {verb} the {ends[pick.sign < 0]} {attribute(column)}, {shown}{also}"


def _aggregate(question: Question, query: Query, column: Column) -> str:
    sizes = [column.magnitudes[row] for row in query.rows if row in column.magnitudes]
    if len(sizes) < 2 or column.kind != "number":
        return ""
    if question.has("average", "mean", "avg"):
        return f"the average {attribute(column)} is {amount(query.table, column, round(sum(sizes) / len(sizes), 2))}"
    if question.has("difference") or (len(sizes) == 2 and question.has("than")):
        gap = amount(query.table, column, round(max(sizes) - min(sizes), 6))
        return f"the difference is {gap}: {_facts(query, [column], query.rows)}"
    summed = question.has("total", "altogether", "combined", "sum", "overall", "together")
    if summed or (question.kind in ("count", "amount") and not question.has("each", "per")):
        total = f"in all, that comes to {amount(query.table, column, round(sum(sizes), 6))}"
        return (
            f"{total} ({attribute(column)} of {len(sizes)} {query.table.title})"
            if summed
            else f"{_facts(query, [column], query.rows)[:180]}; {total}"
        )
    return ""


def _about_named(question: Question, query: Query) -> str:
    tests = query.by("value", "flag", "limit")
    columns = [query.column, *query.rivals] if query.column else [test.column for test in tests]
    if question.yes_no and tests:
        columns = [test.column for test in tests]
    rows = query.rows or query.named
    if not columns or (query.is_guess and len(rows) == 1 and len(query.table.columns) < 8):
        if len(rows) == 1:
            return ("yes, " if question.yes_no and len(query.table.columns) == 1 else "") + details(
                query.table, rows[0]
            )
        return series([details(query.table, row) for row in rows[:MAX_SPELLED_OUT]], len(rows), 220, ";")
    verdict = ""
    if (
        question.yes_no
        and tests
        and not question.has("not")
        and all(max(test.cover.values(), default=1) > RELATED for test in tests)
    ):
        verdict = "yes, " if query.rows else "no, "
    if not query.rows and query.column:
        columns = [test.column for test in tests]
    return verdict + _facts(query, columns, rows)


def _listing(question: Question, query: Query) -> str:
    table, count = query.table, len(query.rows)
    if not query.conditions:
        if not count:
            return (
                f"there are no {table.title}"
                if table.title.endswith("s")
                else f"there is nothing in the {table.title}"
            )
        if table.is_map:
            return _facts(query, table.columns[1:], query.rows)
        title = table.title if table.title.endswith("s") else f"items in the {table.title}"
        lead = f"there are {table.total} {title}" if table.total > 1 else f"there is 1 of the {title}"
        return lead if question.kind == "count" else f"{lead}: {_names(query, table.total)}"
    criteria = _criteria(query)
    if not count:
        return f"{'no, ' if question.yes_no else ''}none of the {table.title} is {criteria}"
    if question.kind == "count":
        return f"{count} of the {table.title} {'is' if count == 1 else 'are'} {criteria or 'like that'}: {_names(query, room=120)}"
    verdict = "yes, " if question.yes_no else ""
    if question.yes_no and question.has("all", "every", "everything", "everyone") and count < table.size:
        others = [row for row in range(table.size) if row not in set(query.rows)]
        return "no, not all: " + _facts(query, [query.conditions[0].column], others)
    tests = query.by("value", "limit")
    if tests and (count == 1 or (count == 2 and (tests[0].sign < 0 or " or " in tests[0].wanted))):
        return verdict + _facts(query, [test.column for test in tests], query.rows)
    return f"{verdict}{_names(query, room=215 - len(criteria))} {'is' if count == 1 else 'are'} {criteria}"


def reply(question: Question, query: Query) -> str:
    """Empty if the screen lacks the value that was asked for."""
    column, picks = query.column, query.by("rank", "position")
    if column and query.rows:
        query.rows = [row for row in query.rows if column.values[row] != MASK]
        if not (query.table.is_record or question.yes_no or "person" in column.classes):
            query.rows = [row for row in query.rows if column.values[row] is not None]
        if not query.rows:
            return ""
    if question.yes_no and not query.rows and not query.named and len(tests := query.by("value", "flag")) > 1:
        subject = min(
            tests, key=lambda test: ("status" in test.column.classes, not test.rows, len(test.rows))
        )
        others = [test.column for test in tests if test is not subject]
        return "no, " + _facts(query, others, sorted(subject.rows)) if subject.rows else ""
    if picks:
        if len(query.named) == 2 and (question.yes_no or question.kind):
            query.rows = query.named
            both = _facts(query, [picks[0].column], query.named)
            return both if question.yes_no else _aggregate(question, query, picks[0].column) or both
        return _picked(query, picks[0]) if query.rows else ""
    if column and (total := _aggregate(question, query, column)):
        return total
    if query.named and (column or question.kind != "count"):
        return _about_named(question, query)
    if column and query.rows and column is not query.table.key:
        return _facts(query, [column, *query.rivals], query.rows)
    return _listing(question, query)

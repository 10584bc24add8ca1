"""Which of an example's readings are right. No query is given, only what the answer must be."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from samepage_core.english.text import fold
from uistate.wording import words

from ...tables.queries import Value, names_rows
from ...tables.terms import terms
from ...tables.wording import word
from ..choosing import VERDICTS
from ..readings import Ran, Reading
from ..statements import Statement
from .examples import CLOCK, Example

WRONG, FAIR, RIGHT = 0, 1, 2


@lru_cache(maxsize=100_000, typed=True)
def plain(value: Value) -> str:
    """Without case, accents, punctuation, an ordinal's ending, a trailing bracket or a number's unit."""
    text = re.sub(r"(?<=\S)\s*(?:\([^()]*\)|\[[^\[\]]*\]|[*†‡])+$", "", fold(str(value)).strip())
    if found := re.fullmatch(r"[$€£#]?\s*([-−]?\d[\d,]*(?:\.\d+)?)\.?(?:\s*(?:%|[a-z°/²]+\.?))?", text):
        with suppress(ValueError):
            return f"{float(found[1].replace(',', '').replace('−', '-')):.2f}"
    text = re.sub(r"[\W_]+", "", text)
    return {"yes": "true", "no": "false"}.get(text, text)


def same(given: Iterable[Value], expected: Iterable[Value]) -> bool:
    return set(map(plain, given)) == set(map(plain, expected))


def _fields_used(ran: Ran, fields: list[str]) -> int:
    query = ran.query
    tests = [*query.where, *filter(None, [query.other])]
    names = [
        query.column,
        query.by,
        query.pick.column if query.pick else "",
        *(test.column for test in tests),
    ]
    names += [
        ran.linked.table.key.name,
        *re.split(r"[.\[]", query.table),
        *(t for test in tests for t in test.texts),
    ]
    names += ran.linked.table.columns if query.operation == "absent" else ()
    used = {words(name) for name in names}
    return sum(
        any(name == wanted or name.endswith(f" {wanted}") for name in used) for wanted in map(words, fields)
    )


def _says(ran: Ran, example: Example) -> bool:
    if ran.query.operation in VERDICTS and ran.result.values != (True,):
        return False
    text = word(ran.linked.table, ran.query, ran.result, CLOCK).lower()
    return all(re.search(rf"(?<![\w.]){re.escape(value.lower())}(?!\w)", text) for value in example.values)


def _rank_of_values(ran: Ran, example: Example) -> int:
    used, wanted = _fields_used(ran, example.fields), len(example.fields)
    nothing = (0,) if wanted and not ran.result.rows else ()
    if same(ran.result.values or nothing, example.values):
        return 5 if used == wanted else 3 if used else 1
    return 2 if wanted and used == wanted and len(ran.result.rows) < 4 and _says(ran, example) else 0


def _rank_of_verdict(ran: Ran, example: Example) -> int:
    """Where no test fits, the cell that decides it is the answer."""
    query, table, truth = ran.query, ran.linked.table, example.kind == "YES"
    used = _fields_used(ran, example.fields)
    if query.operation in VERDICTS:
        if not ran.result.values:
            return 3 if used else 0
        if ran.result.values != (truth,):
            return 0
        return 4 + (used == len(example.fields) and query.operation != "absent") if used else 1
    if query.operation not in ("show", "count") or used < len(example.fields) or query.pick:
        return 0
    hows = {ran.linked.links[test].how for test in query.where}
    one = table.is_record or (len(ran.result.rows) == 1 and hows and hows <= {"exact", "part", "inherited"})
    wanted = any(f" {words(query.column)}".endswith(f" {words(name)}") for name in example.fields)
    if one and query.operation == "show" and (table.is_record or (wanted and query.column != table.key.name)):
        return 3
    if wanted and query.operation == "show" and hows == {"either"}:
        return 3
    filtering = query.where and not names_rows(table, query) and query.column == table.key.name
    return 2 if filtering and bool(ran.result.rows) == truth else 0


def _rank_of_query(ran: Ran, example: Example) -> int:
    query, kind, subject = ran.query, example.kind, example.values[0]
    if not example.follows and any(ran.linked.links[test].how == "inherited" for test in query.where):
        return 0
    if query.operation == "absent" and kind in ("ABSENT", "NONE"):
        phrase = query.where[0].texts[0]
        if ran.linked.question.opens_with_a_verb:
            return 0
        return 5 if kind == "ABSENT" and set(terms(phrase)) & set(terms(subject)) else 1
    if kind == "VALUES":
        return _rank_of_values(ran, example)
    if kind in ("YES", "NO"):
        return _rank_of_verdict(ran, example)
    if kind == "SAY":
        plainly = (
            ran.result.values == (query.operation != "absent",)
            if query.operation in VERDICTS
            else not query.where
        )
        fits = f"{query.operation.replace('all', 'any')} {query.table[1:]}" == subject and query.column in (
            "",
            ran.linked.table.key.name,
        )
        return 5 if fits and plainly and (query.operation != "any" or query.where) and not query.pick else 0
    if kind == "GROUP":
        whole = _fields_used(ran, example.fields) == len(example.fields) == 1 + bool(query.column)
        return 5 if query.operation == "group" and whole else 0
    if kind == "ROW" and query.operation == "row":
        return 5 if plain(subject) in {plain(ran.linked.table.title), *map(plain, ran.result.values)} else 0
    if kind == "PROBLEM" and subject and query.operation == "show" and len(ran.result.rows) == 1:
        failing = "failing" in {ran.linked.links[test].how for test in query.where}
        return (
            2
            if (failing or re.search("err|reason|warn|message", query.column.lower())) and _says(ran, example)
            else 0
        )
    return 0


def _rank_of_statement(statement: Statement, example: Example) -> int:
    kind, subject = example.kind, example.values[0]
    if kind == "SAY":
        fits = statement.kind.removeprefix("no ") == subject
        return 5 if fits and (subject != "summary" or statement.about == example.values[1]) else 0
    if kind == "PROBLEM" and "problem" in statement.kind:
        found = subject.lower() in statement.text.lower() and statement.values
        return 5 if (found if subject else not statement.values) else int(not subject)
    if kind == "UNSAVED":
        return 5 if "unsaved" in statement.kind else 0
    if kind == "OVERVIEW":
        return 5 if statement.kind == "summary" and statement.widgets == (subject,) else 0
    if kind in ("NONE", "ABSENT"):
        return int(statement.source == "none")
    if statement.values and kind == "VALUES" and statement.kind != "summary":
        return int(all(value.lower() in statement.text.lower() for value in example.values))
    return 0


def grades(readings: list[Reading], example: Example) -> list[int]:
    """The best rank is right, and a lower one fair. With none, declining is right."""
    ranks = [
        _rank_of_query(each, example) if isinstance(each, Ran) else _rank_of_statement(each, example)
        for each in readings
    ]
    best = max(ranks)
    graded = [RIGHT if rank == best > 1 else FAIR if rank else WRONG for rank in ranks]
    if best <= 1:
        graded[0] = RIGHT
    return graded

"""Texts and their words in SQL, as `rag.tables` reads them in memory."""

import re
from collections.abc import Iterator, Sequence

from ...tables.cells import EMPTY
from ...tables.terms import spellings_of
from .rows import Sql, sql

# Each character on which Python splits a text.
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
LONGEST_BLANK = max(map(len, EMPTY))


def tidy(text: Sql) -> Sql:
    return sql("btrim(regexp_replace({}, {}, ' ', 'g'))", text, f"[{SPACES}]+")


def is_blank(text: Sql) -> Sql:
    """Trimming is slow, so it is tried only on a text that is short or has a space at one end."""
    edges = sql("ascii({}) = ANY({}) OR ascii(right({}, 1)) = ANY({})", *[text, list(map(ord, SPACES))] * 2)
    may_be = sql("length({}) <= {} OR {}", text, LONGEST_BLANK, edges)
    blank = sql("lower(btrim({}, {})) = ANY({})", text, SPACES, sorted(EMPTY))
    return sql("{} IS NULL OR CASE WHEN {} THEN {} ELSE FALSE END", text, may_be, blank)


def is_one_of(text: Sql, texts: Sequence[str]) -> Sql:
    """Tidying is slow, so it is tried only on a text that has the words."""
    like = [
        "%" + "%".join(re.sub(r"([\\%_])", r"\\\1", word) for word in each.split()) + "%" for each in texts
    ]
    return sql(
        "{} LIKE ANY({}) AND ({} = ANY({}) OR {} = ANY({}))",
        *(text, like, text, list(texts), tidy(text), list(texts)),
    )


def folded(text: Sql) -> Sql:
    unaccented = sql("regexp_replace(normalize({}, NFKD), '[\u0300-\u036f]', '', 'g')", text)
    return sql(
        'CASE WHEN octet_length({}) = length({}) THEN lower({} COLLATE "C") '
        "ELSE replace(lower({} COLLATE \"C\"), 'ß', 'ss') END",
        *(text, text, text, unaccented),
    )


def _patterns(term: str) -> Iterator[tuple[str, str]]:
    """For LIKE, which is quick, and then for a regular expression. Both apply to a folded text."""
    if not term.isascii():
        # Only ASCII is sure to have been put in lower case.
        yield "%", r"[^\x01-\x7f]"
        return
    for spelling in spellings_of(term):
        if spelling[0].isdigit():
            digits = ",?".join(map(re.escape, spelling))
            yield f"%{'%'.join(spelling)}%", f"(?:^|[^0-9])[0,]*{digits}(?:$|[^0-9])"
        else:
            yield f"%{spelling}%", f"(?:^|[^a-z]){re.escape(spelling)}"


def may_have_any(text: Sql, terms: Sequence[str]) -> Sql:
    """True of every text that has one of the terms, and of a few others."""
    likes, expressions = zip(*(pattern for term in terms for pattern in _patterns(term)), strict=True)
    return sql("{} LIKE ANY({}) AND {} ~ {}", folded(text), list(likes), folded(text), "|".join(expressions))

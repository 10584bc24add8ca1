"""Queries about other records: "X vs Y", "like X", "alternative to X", "cheaper than X"."""

import re

import numpy as np

from samepage_core.english import text

from ..state.understanding import Compared, Constraint, PriceRange, Reference
from . import names, prices
from .names import Mention
from .reading import Reading

_LEADING = re.compile(
    r"\b(?:(?P<cheaper>(?:cheaper|less expensive|costs? less) than"
    r"|cheaper (?:alternatives?|replacements?) (?:to|for))"
    rf"|(?P<no_pricier>{prices.NOT} (?:pricier|more expensive|(?<=cost )more) than)"
    r"|(?P<pricier>(?:pricier|more expensive|costs? more) than)"
    r"|(?P<alternative>(?:alternatives?|replacements?|substitutes?|competitors?) (?:to|for|of)|instead of)"
    r"|(?P<similar>similar to|comparable to|like))\b",
    re.I,
)
_TRAILING = re.compile(r"(?<=\w )(?:alternatives?|replacements?|competitors?|clones?)\b|(?<=\w)-like\b", re.I)
_VERB_LIKE = text.wordset("i we you they would d t not to also really feel feels look looks sound sounds")
_VERSUS = re.compile(r"\b(?:vs|versus)\b", re.I)
_COMPARING = re.compile(r"\b(?:compar(?:e|ed|ing|ison)|differences?|is better)\b", re.I)
_SEPARATORS = text.wordset(
    "vs versus compare compared comparing comparison between of and or with to than against"
)
# Which bound each comparison sets, and whether the reference's own price is outside it.
RELATIVE = {"cheaper": ("max", True), "no pricier": ("max", False), "pricier": ("min", True)}
_AND = text.wordset("and or")


def _sides(reading: Reading) -> list[tuple[int, int]]:
    """The runs of words between separators."""
    sides: list[tuple[int, int]] = []
    for position in range(len(reading.words)):
        if reading.is_open(position) and reading.key(position) not in _SEPARATORS:
            continues = sides and sides[-1][1] == position and not reading.pause_before(position)
            sides.append((sides.pop()[0] if continues else position, position + 1))
    return sides


def _side_named(reading: Reading, first: int, stop: int) -> Mention | None:
    mention = names.exact(reading, first)
    if mention and mention.stop >= stop:
        return mention
    mention = names.at(reading, first) or names.ending_at(reading, stop)
    # Within a sentence, a name in lower case is more likely an ordinary word.
    ordinary = mention and not reading.short and reading.quote(mention.first, mention.stop).islower()
    return None if ordinary else mention


def read_comparison(reading: Reading) -> None:
    versus = {place for _, first, _ in reading.matches(_VERSUS) for place in (first, first + 1)}
    sides = _sides(reading)
    either = (
        len(sides) == 2
        and reading.key(sides[0][1]) == "or"
        and reading.key(0) not in ("not", "no", "without")
    )
    if not (versus or either or _COMPARING.search(reading.query)):
        return
    found = [(side, _side_named(reading, *side)) for side in sides[:12]]
    if (
        either
        and not versus
        and any(not mention or (mention.first, mention.stop) != side for side, mention in found)
    ):
        return
    if sum(mention is not None for _, mention in found) < 2 and not (versus and reading.short):
        return
    comparison = reading.signals.comparative_signals
    comparison.is_comparative, comparison.comparison_type = True, "versus"
    for (first, stop), mention in found:
        if mention and reading.key(mention.first - 1) not in ("not", "except", "without"):
            comparison.entities.append(Compared(role="compared", value=names.record(reading, mention)))
            reading.pinned += mention.rows[:1]
        elif (first in versus or stop in versus) and reading.is_open(first):
            comparison.entities.append(Compared(role="unknown", value=reading.quote(first, stop)))
            reading.take(*reading.span(first, stop), "unknown name", cut=False)


def _relative_price(reading: Reading, kind: str, span: tuple[int, int], name: str, row: int | None) -> None:
    label, index = f"{kind} than {name}", reading.index
    comparison = reading.signals.comparative_signals
    comparison.is_comparative, comparison.comparison_type = True, kind
    comparison.entities.append(Compared(role="reference", value=name))
    if row is None or np.isnan(index.prices[row]):
        missing = f"no record is named {name}" if row is None else f"{name} has no price"
        reason = missing if index.has_prices else "this collection has no prices"
        reading.constrain(
            Constraint(field="price", label=label, start=span[0], end=span[1], reason=reason), None, cut=False
        )
    else:
        bound, strict = RELATIVE[kind]
        price = PriceRange(**{bound: float(index.prices[row])}, currency=str(index.currencies[row]) or None)
        prices.limit(reading, span, price, strict, label=label)


def _refer(reading: Reading, kind: str, span: tuple[int, int], name: str, mention: Mention | None) -> None:
    signals = reading.signals.reference_signals
    signals.has_references = True
    signals.references.append(Reference(type=kind, value=name, context=reading.query[slice(*span)]))
    relative = kind in RELATIVE
    if relative:
        _relative_price(reading, kind, span, name, mention.rows[0] if mention else None)
    if mention:
        reading.referenced += mention.rows
    # A price limit that is applied decides by itself whether the record stays.
    if mention and not (relative and reading.signals.constraints[-1].applied):
        label = f"like {name}" if kind == "similar" else f"alternative to {name}"
        constraint = Constraint(
            field="reference", label=label, start=span[0], end=span[1], values=[name], negated=True
        )
        reading.constrain(constraint, ~reading.index.mask(mention.rows))
    elif not relative:
        # Descriptions often say "alternative to X" themselves, so the words stay in the subject.
        reading.take(*span, "reference", cut=False, confidence=0.5)


def _read_leading(reading: Reading, kind: str, cue: int, first: int) -> None:
    mention = names.at(reading, first)
    if not mention and (reading.ends_before(first) or (kind == "similar" and not reading.short)):
        return
    stop = mention.stop if mention else reading.phrase_end(first)
    name = names.record(reading, mention) if mention else reading.quote(first, stop)
    _refer(reading, kind, reading.span(cue, stop), name, mention)
    if reading.key(stop) in _AND and names.at(reading, stop + 1):
        _read_leading(reading, kind, stop, stop + 1)


def _names_a_record(reading: Reading, first: int) -> bool:
    listed = reading.longest(first, reading.index.vocabulary.find)
    return bool((names.exact if listed else names.at)(reading, first))


def read(reading: Reading) -> None:
    for match, cue, first in reading.matches(_LEADING):
        # In a sentence, "like" gives an example or is a verb.
        if match[0].lower() == "like" and (reading.key(cue - 1) in _VERB_LIKE or not reading.short):
            continue
        # "Instead of PHP" rules out a value, and refers to no record.
        if match[0].lower() == "instead of" and not _names_a_record(reading, first):
            continue
        _read_leading(reading, str(match.lastgroup).replace("_", " "), cue, first)
    for match, cue, stop in reading.matches(_TRAILING):
        if mention := names.ending_at(reading, cue):
            first = mention.first
            kind = "similar" if match[0].startswith("-") else "alternative"
            if reading.key(first - 1) == "cheaper":
                first -= 1
                kind = "cheaper"
            _refer(reading, kind, reading.span(first, stop), names.record(reading, mention), mention)

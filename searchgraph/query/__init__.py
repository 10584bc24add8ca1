"""Reading a query against a collection's own vocabulary."""

from ..index.memory import Index
from ..state.understanding import AttributeSignals, Constraint, PriceRange
from . import limits, names, negations, prices, references, values
from .reading import Reading

# Each reader sees only the words that those before it left.
READERS = (
    names.read_whole,
    values.read_explicit,
    limits.read,
    prices.read,
    references.read,
    references.read_comparison,
    negations.read_trailing,
    negations.read,
    negations.read_suffixed,
    values.read,
    names.read_rest,
)


def _attributes(constraints: list[Constraint]) -> AttributeSignals:
    def asked(field: str) -> list[str]:
        return [
            value for item in constraints if item.field == field and not item.negated for value in item.values
        ]

    ranges = [item.price for item in constraints if item.price]
    price = PriceRange(
        min=max((price.min for price in ranges if price.min is not None), default=None),
        max=min((price.max for price in ranges if price.max is not None), default=None),
        currency=next((price.currency for price in ranges if price.currency), None),
    )
    return AttributeSignals(
        price_range=price if ranges else None,
        interfaces=asked("interface"),
        deployment_types=asked("deployment"),
        features=asked("features"),
        excluded=[value for item in constraints if item.negated for value in item.values],
    )


def read(query: str, index: Index, private: bool = False) -> Reading:
    reading = Reading(query, index, private)
    for reader in READERS:
        reader(reading)
    signals = reading.signals
    signals.constraints.sort(key=lambda constraint: constraint.start)
    reading.filters.sort(key=lambda pair: pair[0].start)
    signals.ner_results.sort(key=lambda entity: entity.start)
    signals.attribute_signals = _attributes(signals.constraints)
    return reading

"""Reading a question as a query on one table: which rows, and which column of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from .conditions import Condition
from .tables import Column, Table

MAX_CONDITIONS = 6
MAX_COMBINED = 3


@dataclass
class Query:
    table: Table
    conditions: tuple[Condition, ...]
    rows: list[int]
    column: Column | None = None
    score: float = 0.0
    rivals: tuple[Column, ...] = ()  # columns that fit the question about as well
    is_complete: bool = True  # every word that matters is explained
    is_guess: bool = False  # the column was matched only loosely

    def by(self, *hows: str) -> list[Condition]:
        return [condition for condition in self.conditions if condition.how in hows]

    @property
    def tests(self) -> list[Condition]:
        return self.by("value", "flag", "limit")

    @property
    def pick(self) -> Condition | None:
        return next(iter(self.by("rank", "position")), None)

    @property
    def named(self) -> list[int]:
        """The rows that the question is about, whether or not they meet its other conditions."""
        return [0] if self.table.is_record else [row for name in self.by("name") for row in name.rows]


def _has_own_word(condition: Condition, chosen: tuple[Condition, ...]) -> bool:
    others = [other for other in chosen if other is not condition]
    return condition.how == "limit" or any(
        all(strength > other.cover.get(term, 0) for other in others)
        for term, strength in condition.cover.items()
    )


def selections(table: Table, conditions: list[Condition]) -> Iterator[Query]:
    """Every sensible combination of the first few conditions, with the rows that it leaves."""
    for size in range(MAX_COMBINED + 1):
        for chosen in combinations(conditions[:MAX_CONDITIONS], size):
            query = Query(table, chosen, list(range(table.size)))
            picks = query.by("rank", "position")
            if len(picks) > 1 or len(query.by("limit")) > 1:
                continue
            if all(_has_own_word(condition, chosen) for condition in chosen):
                for condition in (*query.by("name"), *query.tests, *picks):
                    query.rows = condition.apply(query.rows)
                yield query

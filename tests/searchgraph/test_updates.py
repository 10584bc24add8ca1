"""A file that has only some of a catalog's columns."""

import pytest

from samepage_core.errors import Refused
from searchgraph.catalog.entries import parse


def after(*rows):
    known = {}
    for row in rows:
        (entry,) = parse([("Row 2", {"id": "1", **row})], known)
        known = {"1": entry.model_dump(exclude_defaults=True)}
    return entry


@pytest.mark.parametrize(
    ("field", "heading"), [("name", "title"), ("price", "cost"), ("description", "summary")]
)
def test_a_column_that_was_kept_beside_a_field_does_not_replace_it(field, heading):
    first = {"name": "Ada", field: "20", heading: "5"}
    updated = after(first, {heading: "6"})
    assert getattr(updated, field) == getattr(after(first), field)
    assert updated.attributes == {heading: "6"}


def test_a_heading_that_may_be_another_column_is_asked_about():
    with pytest.raises(Refused, match="would replace each description"):
        after({"name": "Ada", "description": "Tea"}, {"Description (German)": "Tee"})


def test_a_new_price_is_for_the_stored_period():
    assert after({"name": "Ada", "price": "120", "billing period": "yearly"}, {"price": "240"}).price == 20


def test_words_in_place_of_a_price_and_a_second_currency_are_kept():
    row = {"name": "Ada", "price": "Contact sales", "currency": "EUR", "Currency (payout)": "GBP"}
    assert after(row).attributes == {"price": "Contact sales", "Currency (payout)": "GBP"}
    assert after(row, {"price": "9"}).price == 9

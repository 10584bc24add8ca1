import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchgraph import query
from searchgraph.catalog import files
from searchgraph.catalog.entries import Entry, parse
from searchgraph.index import Index

from .conftest import TOOLS

ENTRIES = parse(files.read("tools.csv", TOOLS.encode()), {})
INDEX = Index(enumerate(ENTRIES))
EVERYTHING = {entry.id for entry in ENTRIES}


def passing(reading):
    return {entry.id for row, entry in enumerate(ENTRIES) if all(mask[row] for _, mask in reading.filters)}


@pytest.mark.parametrize(
    ("text", "subject", "ids"),
    [
        ("self-hosted chat under $10 a month, not Slack", "chat", "zulip element"),
        ("on-prem chat for at most 10 dollars", "chat", "zulip mattermost element"),
        ("chat between $5 and $8", "chat", "slack zulip"),
        ("chat for no more than $72 per year", "chat", "zulip element spider"),
        ("chat over 9 a month", "chat", "mattermost sweeper"),
        ("chat under 4,50 €", "chat", "teams element spider"),
        ("free tools", "", "element spider"),
        ("command line tools that are not free", "", "mattermost"),
        ("chat with threads and SSO", "chat", "slack"),
        ("mobile or desktop chat", "chat", "slack element teams sweeper"),
        ("chat written in Go", "chat", "mattermost"),
        ("language:python", "", "zulip spider"),
        ("chat no more expensive than Zulip", "chat", "zulip element spider"),
        ("chat for six dollars", "chat", "zulip element spider"),
        ("chat that doesn't cost more than $6", "chat", "zulip element spider"),
        ("chat that doesn't cost more than Zulip", "chat", "zulip element spider"),
        ("chat not exceeding $6", "chat", "zulip element spider"),
        ("chat $6 and under", "chat", "zulip element spider"),
        ("chat costing $10+", "chat", "mattermost sweeper"),
        ("chat that isn't free", "chat", "slack zulip mattermost teams sweeper"),
        ("chat without a free plan", "chat", "slack zulip mattermost teams sweeper"),
        ("cheaper than Slack", "", "zulip element spider"),
    ],
)
def test_a_stated_constraint_filters_and_leaves_the_subject(text, subject, ids):
    reading = query.read(text, INDEX)
    assert (reading.subject(), passing(reading)) == (subject, set(ids.split()))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("chat, not cloud", "slack zulip teams"),
        ("chat without PHP, Python or Go", "slack locker zulip spider mattermost"),
        ("chat that doesn't need SSO", "slack mattermost"),
        ("chat, not Slack, Zulip", "slack zulip"),
        ("non-PHP chat -zulip", "slack locker zulip"),
        ("chat except Riot and Teams", "element teams"),
        ("chat, not Teams", "teams"),
        ("PHP-free chat", "slack locker"),
        ("neither PHP nor Python chat", "slack locker zulip spider"),
        ("chat with no dependency on PHP", "slack locker"),
        ("chat that can't be cloud only", "slack zulip teams"),
        ("chat that is not deployed in the cloud", "slack zulip teams"),
        ("anything but Slack for chat", "slack"),
        ("chat that is not coded in PHP", "slack locker"),
        ("chat without having to use PHP", "slack locker"),
        ("chat, avoiding PHP", "slack locker"),
        ("chat besides Slack", "slack"),
        ("chat rather than Slack", "slack"),
        ("alternative to Matermost", "mattermost"),
        ("Slack alternatives", "slack"),
        ("something like Zulip", "zulip"),
    ],
)
def test_a_negation_excludes_every_record_that_lists_the_value(text, ids):
    assert EVERYTHING - passing(query.read(text, INDEX)) == set(ids.split())


@pytest.mark.parametrize(
    "text",
    [
        "free up disk space",
        "an ad-free reader",
        "deleting files does not free up space",
        "web scraping",
        "cloud storage",
        "chat for under 10 people",
        "I would like Slack messages summarised",
        "no-code builder",
        "notes on the go",
        "Free radicals are not associated with ageing in over 40 trials",
    ],
)
def test_words_that_resemble_a_constraint_are_none(text):
    reading = query.read(text, INDEX)
    assert (reading.signals.constraints, reading.subject()) == ([], text)


@pytest.mark.parametrize("text", ["Slack vs. Riot", "compare slack and element", "Slack or Element?"])
def test_both_sides_of_a_comparison_are_resolved(text):
    reading = query.read(text, INDEX)
    assert [ENTRIES[row].id for row in reading.pinned] == ["slack", "element"]
    assert reading.signals.comparative_signals.is_comparative


def test_a_constraint_on_a_missing_field_is_reported():
    bare = Index([(1, Entry(id="a", name="A", description="chat"))])
    constraints = query.read("self-hosted chat with an API under $10", bare).signals.constraints
    assert [(item.field, item.applied) for item in constraints] == [
        ("deployment", False),
        ("interface", False),
        ("price", False),
    ]


def test_identifiers_and_generic_nouns_are_no_values():
    entries = [
        Entry(id=slug, name=slug, attributes={"slug": slug, "source": "tools-v1.json"})
        for slug in ("ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen")
    ]
    assert query.read("tools that work with fox", Index(enumerate(entries))).signals.constraints == []


def test_a_kind_of_app_is_an_interface_even_where_it_is_a_category():
    entry = Entry(id="a", name="A", interface=["Desktop"], categories=["Desktop App"])
    constraints = query.read("desktop app", Index([(1, entry)])).signals.constraints
    assert [(item.field, item.values) for item in constraints] == [("interface", ["Desktop"])]


PIECES = """not no without - -x vs or and , like alternative to cheaper than under between $ 10 1.2.3 ten €
free with a Slack Zulip Teams cloud web API self-hosted language:go x: non- compare İ ß 密 ( ) per year
-like"""


@given(st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join) | st.text(max_size=40))
def test_every_span_is_a_piece_of_the_query(text):
    signals = query.read(text, INDEX).signals
    assert all(
        entity.text and text[entity.start : entity.end] == entity.text for entity in signals.ner_results
    )
    assert all(item.applied or item.reason for item in signals.constraints)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchgraph import query
from searchgraph.catalog import files
from searchgraph.catalog.entries import Entry, parse
from searchgraph.index.memory import Index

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
        ("chat, no subscription above $6", "chat", "zulip element spider"),
        ("chat, nothing that costs more than $6", "chat", "zulip element spider"),
        ("chat, no PHP under $7", "chat", "zulip element spider"),
        ("chat, paid tools excluded", "chat", "element spider"),
        ("chat, over $6 excluded", "chat", "zulip element spider"),
        ("paid chat", "chat", "slack zulip mattermost teams sweeper"),
        ("chat, no paid plans", "chat", "element spider"),
        ("chat, not cloud, self-hosted", "chat", "mattermost element locker"),
        ("chat, not PHP, Python only", "chat", "zulip spider"),
        ("self-hosted, PHP excluded", "", "zulip mattermost element"),
        ("chat updated after January 2024", "chat", "zulip"),
        ("chat updated in 2024", "chat", "slack zulip"),
        ("chat not updated since 2024-02-05", "chat", "slack"),
        ("chat updated in the last 100 years", "chat", "slack zulip"),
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
        ("chat instead of PHP", "slack locker"),
        ("chat, PHP excluded", "slack locker"),
        ("chat, PHP and Go are not allowed", "slack locker mattermost"),
        ("chat, Slack excluded", "slack"),
        ("chat without Go, PHP", "slack locker mattermost"),
        ("chat without Kubernetes, PHP", "slack locker"),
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
        "paid leave tracker",
        "getting paid faster",
        "free or paid chat",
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


@pytest.mark.parametrize(
    "text",
    [
        "paid assistant",
        "works offline",
        "mobile app",
        "over 1000 stars",
        "updated since 2024",
        "instead of PHP",
        "PHP excluded",
    ],
)
def test_each_kind_of_constraint_is_reported_where_nothing_can_judge_it(text):
    bare = Index([(1, Entry(id="a", name="A", description="chat"))])
    assert [item.applied for item in query.read(text, bare).signals.constraints] == [False]


@pytest.mark.parametrize(
    "text",
    [
        "chat, API not required",
        "chat, PHP or Go isn't needed",
        "chat, SSO optional",
        "chat, free tier not required",
    ],
)
def test_a_waived_value_is_neither_asked_for_nor_ruled_out(text):
    reading = query.read(text, INDEX)
    assert (reading.signals.constraints, reading.subject()) == ([], "chat")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("wiki with over 1,000 stars", [2]),
        ("wiki 1k+ GitHub stars", [1, 2]),
        ("wiki stars < 1000", [0]),
        ("wiki no more than 1000 stars", [0, 1]),
        ("wiki between 500 and 2000 stars", [1]),
    ],
)
def test_a_limit_on_a_number_filters_and_fails_records_without_it(text, rows):
    counts = [{"stargazers_count": count} for count in ("10", "1000", "5000")] + [{}]
    reading = query.read(text, Index(enumerate(Entry(id="a", name="A", attributes=item) for item in counts)))
    assert (reading.subject(), [list(mask.nonzero()[0]) for _, mask in reading.filters]) == ("wiki", [rows])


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
-like excluded required paid stars over updated since 2024 instead of"""


@given(st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join) | st.text(max_size=40))
def test_every_span_is_a_piece_of_the_query(text):
    signals = query.read(text, INDEX).signals
    assert all(
        entity.text and text[entity.start : entity.end] == entity.text for entity in signals.ner_results
    )
    assert all(item.applied or item.reason for item in signals.constraints)

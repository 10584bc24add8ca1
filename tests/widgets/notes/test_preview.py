import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from widgets.notes import links, writes
from widgets.notes.display import preview
from widgets.notes.text import parsing, syntax


@pytest.fixture
def add(owner, empty):
    return lambda title, body="", folder="": writes.create(owner, empty.pk, title, body, folder)


def anchors(note):
    return BeautifulSoup("".join(preview.render(note)), "html.parser")("a")


def test_links_resolve_by_title_alias_path_and_heading(add):
    tart = add("Tart", "---\nAliases:\n  - Flan\n---\nText", "food")
    source = add("Menu", "[[tart]] [[Flan|dessert]] [[food/Tart#Two words]] [old](food/Tart.md) `[[Tart]]`")
    url = tart.get_absolute_url()
    assert [(link.text, link["href"]) for link in anchors(source)] == [
        ("tart", url),
        ("dessert", url),
        ("food/Tart › Two words", f"{url}#Two%20words"),
        ("old", url),
    ]
    assert links.backlinks(tart) == [source]


def test_of_two_namesakes_the_nearer_is_meant(add):
    food, work = add("Index", folder="food"), add("Index", folder="work")
    source = add("Log", "[[Index]] [[../../food/Index]]", "work/2024")
    assert [link["href"] for link in anchors(source)] == [work.get_absolute_url(), food.get_absolute_url()]


def test_a_link_never_resolves_in_another_workspace(add, studio):
    assert anchors(add("Log", "[[Budget]]"))[0]["class"] == ["sp-dangling"]


def test_an_embedded_file_is_not_offered_as_a_new_note(add):
    assert [link.get("href") for link in anchors(add("Log", "![[cat.png]] ![Cat](cat.png)"))] == [None, None]


def test_front_matter_is_shown_as_properties(add):
    properties, text = preview.render(add("Film", '---\nyear: 1982\ncast: ["[[Log|Ann]]", Bo]\n---\nText'))
    cells = [cell.text for cell in BeautifulSoup(properties, "html.parser")("td")]
    assert (cells, text) == (["year", "1982", "cast", "Ann, Bo"], "<p>Text</p>\n")


@pytest.mark.parametrize("text", ["---\nJust a rule\n---\nText", "---\na: [\n---\n", "---\na: 1\n"])
def test_what_is_not_front_matter_stays_text(text):
    assert syntax.split(text) == ({}, text)


def test_a_title_may_end_in_a_hash():
    assert parsing.targets("[[C#]] [[F# basics#Types|here]]") == {"C#", "F# basics"}


PIECES = ["[[", "]]", "A", "B", "#", "|", "`", "```", "\n", "\\", "!", " ", "- ", "> ", "    ", "<", ">", ")"]
PIECES += ["[[A]]", "[x](A)", "[x](", "[x]", "\n[x]: ", "[^1]: ", "\n\n", "\n|-|\n"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_retargeting_changes_targets_and_nothing_else(text):
    changed = parsing.retarget(text, {"A": parsing.NewTarget("Z", "Z")})
    assert changed.replace("Z", "A") == text
    assert parsing.targets(changed) == {"Z" if target == "A" else target for target in parsing.targets(text)}
    assert parsing.possible_targets(text) >= parsing.targets(text)

import pytest
from bs4 import BeautifulSoup
from django.test import Client

from widgets import TooLarge
from widgets.notes import links, writes
from widgets.notes.display import preview
from widgets.notes.models import Attachment, Note
from widgets.notes.text import parsing, syntax


@pytest.fixture
def add(owner, empty):
    return lambda title, body="", folder="": writes.create(owner, empty.pk, title, body, folder)


def shown(note):
    note.refresh_from_db()
    return BeautifulSoup(preview.render(note)[1], "html.parser")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[text](Budget.md)", "[text](Costs%20%28é%29.md)"),
        ('[a](<./budget.md#Q1> "Budget.md")', '[a](<./Costs%20%28é%29.md#Q1> "Budget.md")'),
        ("[a][b]\n\n[b]: Bud%67et.md", "[a][b]\n\n[b]: Costs%20%28é%29.md"),
        ("- ```sh\n  [[Budget]]\n  ```\n\n[[Budget]]", "- ```sh\n  [[Budget]]\n  ```\n\n[[Costs (é)]]"),
        (
            "    [a](Budget.md)\n\n`a\n[[Budget]]` [[Budget]]",
            "    [a](Budget.md)\n\n`a\n[[Budget]]` [[Costs (é)]]",
        ),
        ('---\nsee: "[[Budget]]"\n---\n[[Budget]]', '---\nsee: "[[Costs (é)]]"\n---\n[[Costs (é)]]'),
        ("A[^1]\n\n[^1]: Budget\n    [[Budget]]", "A[^1]\n\n[^1]: Budget\n    [[Costs (é)]]"),
    ],
)
def test_every_kind_of_link_follows_a_rename(owner, add, body, before, after):
    budget, source = add("Budget"), add("Source", before)
    assert links.backlinks(budget) == [source]
    writes.rename(owner, budget.pk, "Costs (é)")
    assert body("Source") == after
    assert {link["href"].partition("#")[0] for link in shown(source)("a")} == {budget.get_absolute_url()}


@pytest.mark.parametrize("title", ['He said "hi": C#', "It's *a* # b"])
@pytest.mark.parametrize(
    "value", ['"[[Budget]]"', "'[[Budget]]'", "see [[Budget]] # why", "[[Budget]]", ">\n  [[Budget]]"]
)
def test_front_matter_stays_whole_through_renames(owner, add, body, value, title):
    budget, _ = add("Budget"), add("Source", f"---\nup: {value}\nalias: Origin\n---\nText")
    for name in (title, "Costs"):
        writes.rename(owner, budget.pk, name)
        properties, text = syntax.split(body("Source"))
        assert (properties["alias"], text) == (["Origin"], "Text")
        assert f"[[{name}]]" in syntax.scalars(body("Source"))[1].text


def test_a_rename_names_the_note_that_it_would_make_too_large(owner, add, body, settings):
    budget, _ = add("Budget"), add("Source", "[[Budget]] " * 90)
    settings.SAMEPAGE = settings.SAMEPAGE | {"MAX_NOTE_BYTES": 1000}
    with pytest.raises(TooLarge, match=r"not changed\. With its links to the new one, “Source” is too large"):
        writes.rename(owner, budget.pk, "Budget for the year")
    assert body("Budget") == ""


def test_a_long_note_is_saved_without_the_parser_and_keeps_its_rows(owner, add, monkeypatch):
    budget, source = add("Budget"), add("Source", "[[Budget]] [a](Gone.md)")
    row = source.links.get(target="Budget")
    monkeypatch.setattr(parsing, "_markdown", None)
    writes.save(owner, source.pk, "- [[Budget]] [a](New.md)\n" * 3000, source.version)
    assert {link.target: link == row for link in source.links.all()} == {"Budget": True, "New.md": False}
    assert links.backlinks(budget) == [source]


def test_a_rename_leaves_the_code_in_a_long_note_alone(owner, add, settings):
    settings.SAMEPAGE = settings.SAMEPAGE | {"MAX_NOTES_PER_WORKSPACE": 10}
    budget, code = add("Budget"), "```\n" + "[[Budget]]\n" * 5000 + "```\n"
    plain, linking = add("Plain", code), add("Linking", code + "[[Budget]]")
    add("Data", "```\n" + "".join(f"[[{number}]]" for number in range(9000)))
    writes.rename(owner, budget.pk, "Costs")
    for note in (plain, linking):
        note.refresh_from_db()
    assert (plain.body, plain.version, linking.body) == (code, 1, code + "[[Costs]]")


def test_a_path_keeps_its_folders_and_its_suffix(owner, empty, add, body):
    todo = Note(folder="home", title="todo", suffix=".txt")
    writes.add_notes(empty, [todo])
    add("Source", "[a](../home/todo.txt) [b](https://a.test/todo.txt)", "work")
    writes.rename(owner, todo.pk, "done")
    assert body("Source") == "[a](../home/done.txt) [b](https://a.test/todo.txt)"


def test_a_rename_reaches_a_note_that_is_restored_later(owner, add):
    budget, source = add("Budget"), add("Source", "[[Budget]]")
    writes.delete(owner, source.pk)
    assert links.backlinks(budget) == []
    writes.rename(owner, budget.pk, "Costs")
    assert writes.restore(owner, source.pk).body == "[[Costs]]"


@pytest.mark.parametrize("link", ["[[Kiln|it]]", "[it](Kiln.md)", "[[Oven|it]]"])
def test_a_link_to_a_deleted_note_offers_to_restore_it(open_tab, owner, empty, add, link):
    kiln, source = add("Kiln", "---\nalias: Oven\n---\nCone 6"), add("Source", link)
    writes.delete(owner, kiln.pk)
    tab = open_tab(owner, source.get_absolute_url())
    tab.send("workspace", "follow", note_id=source.pk, target=shown(source).a["data-link"])
    tab.click("Restore note")
    assert sorted(empty.notes.filter(deleted_at=None).values_list("title", flat=True)) == ["Kiln", "Source"]
    assert shown(source).a["href"] == kiln.get_absolute_url()


@pytest.mark.parametrize(
    "link", ["[[Q1 plan.xlsx]]", "![[files/q1 plan.xlsx]]", "[a](../files/Q1%20plan.xlsx)"]
)
def test_a_link_to_an_imported_file_downloads_it_for_its_owner(owner, stranger, empty, add, link):
    Attachment.objects.create(workspace=empty, path="files/Q1 plan.xlsx", data=b"cells")
    href, client = shown(add("Source", link, "work")).a["href"], Client()
    client.force_login(owner)
    response = client.get(href)
    assert (response.content, response["Content-Disposition"]) == (
        b"cells",
        'attachment; filename="Q1 plan.xlsx"',
    )
    client.force_login(stranger)
    assert client.get(href).status_code == 404


def test_a_missing_file_is_not_offered_as_a_new_note(add):
    source = add("Source", "[[plan.xlsx]] [a](data.parquet) [b](www.a.test) [c](docs/) [[Node.js]]")
    assert [link.get("data-link") for link in shown(source)("a")] == [None, None, None, None, "Node.js"]


def test_a_footnote_is_a_footnote(add):
    page = shown(
        add("Source", "Glaze[^1] and [^none]\n\n[^1]: Source\n[^2]: Two\n\n    parts\n\n[^3]:\n\nEnd")
    )
    assert not page("a")
    assert (page.p.text, page.p.sup.text, page("p")[-1].text) == ("Glaze1 and [^none]", "1", "End")
    assert [note.text.split() for note in page(class_="sp-footnote")] == [
        ["1", "Source"],
        ["2", "Two", "parts"],
        ["3"],
    ]

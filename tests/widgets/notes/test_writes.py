import pytest

from rag.models import Passage
from samepage_core.errors import Conflict, TooLarge
from widgets import Refused
from widgets.notes import links, queries, signals, writes
from widgets.notes.models import Note, Workspace


def passages(user, source):
    return dict(Passage.objects.filter(user=user, source=source).values_list("title", "text"))


def test_sample_content_is_made_once(owner, studio):
    writes.delete_workspace(owner, studio.pk)
    fresh = writes.first_workspace(owner)
    assert (studio.note_count, fresh.name, fresh.note_count) == (4, "Notes", 0)


def test_a_quick_note_is_titled_by_its_first_line(owner, stranger):
    first, second = (writes.capture(owner, "# Call the glazier\nBefore noon") for _ in range(2))
    assert (first.title, second.title) == ("Call the glazier", "Call the glazier 2")
    assert queries.find(owner, "CALL the glazier") == first
    assert queries.find(stranger, "Call the glazier") is None
    with pytest.raises(Refused, match="Write something"):
        writes.capture(owner, " \n")


def test_a_save_on_top_of_an_old_version_is_refused(owner, plan, body):
    writes.save(owner, plan.pk, "First", plan.version)
    with pytest.raises(Conflict):
        writes.save(owner, plan.pk, "Second", plan.version)
    assert body("Project Plan") == "First"


def test_an_oversized_note_is_refused_with_the_limit(owner, plan):
    with pytest.raises(TooLarge, match="1,001 KB, and the limit is 1,000 KB"):
        writes.save(owner, plan.pk, "x" * 1_000_001, plan.version)


def test_a_stranger_changes_nothing(stranger, studio, plan):
    for attempt in (
        lambda: writes.save(stranger, plan.pk, "Mine", plan.version),
        lambda: writes.rename(stranger, plan.pk, "Mine"),
        lambda: writes.delete(stranger, plan.pk),
        lambda: writes.restore(stranger, plan.pk),
        lambda: writes.create(stranger, studio.pk, "Mine"),
        lambda: writes.rename_workspace(stranger, studio.pk, "Mine"),
        lambda: writes.delete_workspace(stranger, studio.pk),
        lambda: writes.restore_workspace(stranger, studio.pk),
    ):
        with pytest.raises((Note.DoesNotExist, Workspace.DoesNotExist)):
            attempt()


def test_renaming_rewrites_links_but_not_code(owner, empty, body):
    kiln = writes.create(owner, empty.pk, "Kiln", "See [[Kiln#Top]]")
    text = "[[kiln]] ![[Kiln.md#Use|it]] [[Kiln\\|cell]] [[Kilns]] `[[Kiln]]`\n```\n[[Kiln]]\n```\n"
    source = writes.create(owner, empty.pk, "Source", text)
    writes.rename(owner, kiln.pk, "Oven")
    assert body("Source") == (
        "[[Oven]] ![[Oven#Use|it]] [[Oven\\|cell]] [[Kilns]] `[[Kiln]]`\n```\n[[Kiln]]\n```\n"
    )
    assert body("Oven") == "See [[Oven#Top]]"
    assert links.backlinks(queries.find(owner, "Oven")) == [source]


def test_renaming_does_not_capture_links_to_a_namesake(owner, empty, body):
    writes.create(owner, empty.pk, "Tart", folder="food")
    near = writes.create(owner, empty.pk, "Draft", folder="work")
    writes.create(owner, empty.pk, "Source", "[[Tart]] [[Draft]]", folder="work")
    writes.rename(owner, near.pk, "Tart")
    assert body("Source") == "[[food/Tart]] [[Tart]]"


@pytest.mark.parametrize(
    ("title", "cause"), [("budget", "already"), (" ", "empty"), ("a/b", "“/”"), ("x" * 201, "up to 200")]
)
def test_a_bad_title_is_refused_with_its_cause(owner, plan, title, cause):
    with pytest.raises(Refused, match=cause):
        writes.rename(owner, plan.pk, title)


@pytest.mark.parametrize("title", ["Project Plan", "project plan"])
@pytest.mark.parametrize("renamed", [False, True])
def test_a_restored_note_makes_way_for_a_newer_namesake(owner, studio, plan, title, renamed):
    writes.delete(owner, plan.pk)
    newer = writes.create(owner, studio.pk, "Other" if renamed else title)
    if renamed:
        writes.rename(owner, newer.pk, title)
    assert writes.restore(owner, plan.pk).title == "Project Plan 2"
    assert queries.workspaces(owner).get().note_count == 5


def test_passages_follow_every_change(owner, empty, studio):
    writes.delete_workspace(owner, studio.pk)
    note = writes.create(owner, empty.pk, "Glaze")
    writes.save(owner, note.pk, "Celadon", note.version)
    writes.rename(owner, note.pk, "Glazes")
    writes.rename_workspace(owner, empty.pk, "Recipes")
    assert passages(owner, "notes") == {"Glazes": "Celadon"}
    assert list(passages(owner, "places")) == ["Recipes"]
    writes.delete(owner, note.pk)
    assert passages(owner, "notes") == {}
    writes.restore_workspace(owner, studio.pk)
    assert len(passages(owner, "notes")) == 4


def test_renames_and_deletions_are_signalled(owner, plan):
    heard = []

    def listen(key, title, **rest):
        heard.append((key, title))

    signals.changed.connect(listen)
    writes.rename(owner, plan.pk, "Plan")
    writes.delete(owner, plan.pk)
    signals.changed.disconnect(listen)
    assert heard == [(plan.key, "Plan"), (plan.key, None)]

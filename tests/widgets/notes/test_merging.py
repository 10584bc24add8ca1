import pytest
from hypothesis import given
from hypothesis import strategies as st

from widgets.notes import writes
from widgets.notes.text.merging import merge


@pytest.mark.parametrize(
    ("mine", "theirs", "merged", "overwrites"),
    [
        ("A b c", "a B c", "A B c", False),
        ("a b c d", "b c", "b c d", False),
        ("a b c d", "a b c e", "a b c d e", False),
        ("A b c", "A b C", "A b C", False),
        ("A b c", "X b C", "A b C", True),
        ("a c", "a B c", "a c", True),
    ],
)
def test_edits_of_different_lines_are_joined(mine, theirs, merged, overwrites):
    texts = [text.replace(" ", "\n") for text in ("a b c", mine, theirs, merged)]
    assert merge(*texts[:3]) == (texts[3], overwrites)


def texts(new):
    return st.lists(st.sampled_from(["a", "b", "c", "", *new]), max_size=8).map("\n".join)


@given(texts(""), texts("MN"), texts("TU"))
def test_a_new_line_of_mine_always_stays_and_one_of_theirs_goes_only_with_notice(base, mine, theirs):
    merged = merge(base, mine, theirs)
    assert all(merged.text.count(line) == mine.count(line) for line in "MN")
    assert merged.overwrites or all(merged.text.count(line) == theirs.count(line) for line in "TU")
    assert merge(base, mine, base) == (mine, False)
    assert merge(base, base, theirs) == (theirs, False)


@pytest.mark.parametrize("base", ["Old", None])
def test_what_mine_replaces_can_be_restored(owner, plan, body, base):
    writes.save(owner, plan.pk, "Theirs", plan.version)
    replaced = writes.keep_mine(owner, plan.pk, "Mine", base, plan.version)
    writes.restore(owner, replaced.pk)
    assert (body("Project Plan"), body("Project Plan (replaced version)")) == ("Mine", "Theirs")


def test_links_in_a_text_that_was_set_aside_follow_a_rename(owner, plan):
    kept = writes.set_aside(owner, plan.pk, "[[Project Plan]]", "my version")
    writes.rename(owner, plan.pk, "Roadmap")
    assert writes.restore(owner, kept.pk).body == "[[Roadmap]]"


def test_keep_mine_keeps_a_renames_repair(owner, empty, body):
    budget = writes.create(owner, empty.pk, "Budget")
    note = writes.create(owner, empty.pk, "Trip", "See [[Budget]]\nEnd")
    for title in ("Money", "Cash"):
        writes.rename(owner, budget.pk, title)
    writes.save(owner, note.pk, "See [[Cash]]\nThe end", note.version + 2)
    mine = "See [[Budget]] and [[Budget|it]]\nEnd"
    assert not writes.keep_mine(owner, note.pk, mine, note.body, note.version)
    assert body("Trip") == "See [[Cash]] and [[Cash|it]]\nThe end"


def test_keep_mine_repeats_no_repair_from_before_its_draft(owner, empty, body):
    first = writes.create(owner, empty.pk, "Budget")
    note = writes.create(owner, empty.pk, "Trip", "[[Budget]]")
    writes.rename(owner, first.pk, "Money")
    second = writes.create(owner, empty.pk, "Budget")
    base = writes.save(owner, note.pk, "[[Money]] [[Budget]]", note.version + 1)
    writes.rename(owner, second.pk, "Cash")
    writes.keep_mine(owner, note.pk, f"{base.body} too", base.body, base.version)
    assert body("Trip") == "[[Money]] [[Cash]] too"


def test_keep_mine_leaves_a_link_that_was_typed_after_the_rename(owner, empty, body):
    old = writes.create(owner, empty.pk, "Accounts")
    note = writes.create(owner, empty.pk, "Plan", "[[Accounts]]\nEnd")
    writes.rename(owner, old.pk, "Old")
    writes.create(owner, empty.pk, "Accounts")
    base = writes.save(owner, note.pk, "Read [[Accounts]]\n[[Old]]\nEnd", note.version + 1)
    writes.save(owner, note.pk, "[[Old]]\nEnd", base.version)
    writes.keep_mine(owner, note.pk, f"{base.body} [[Accounts]]", base.body, base.version)
    assert body("Plan") == "[[Old]]\nEnd [[Accounts]]"

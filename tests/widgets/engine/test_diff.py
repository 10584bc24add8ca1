from hypothesis import given
from hypothesis import strategies as st

from widgets.engine.diff import MAX_ALIGNED, diff, patch

markup = st.lists(st.sampled_from(["<", "<li>", "</li>", "a", "b", "é", "😀", " "])).map("".join)


@given(markup, markup, st.booleans())
def test_the_old_html_and_the_patch_make_the_new(old, new, long):
    padding = "<p>" * MAX_ALIGNED * long
    assert patch(padding + old, diff(padding + old, padding + new)) == padding + new


def test_distant_changes_do_not_resend_what_lies_between():
    rows = "".join(f"<li>{number}</li>" for number in range(200))
    assert len(str(diff(f"<b>1</b>{rows}<i>1</i>", f"<b>2</b>{rows}<i>2</i>"))) < 50

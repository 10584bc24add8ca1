"""A failed submit on a listed page. Its problem names only fields, and its tip quotes their errors."""

from uistate.models import WidgetState
from uistate.page import KIND, page_of
from uistate.screen import SeenWidget

from ..models import Tip

QUOTED = 4
ERROR_CHARS = 300
SHARED = ("web_form", "web_page")


def _states(tip: Tip) -> list[WidgetState]:
    if tip.widget_type != KIND:
        return []
    showing = [state_id for problem in tip.problems.values() for state_id in problem["shown_by"]]
    return list(WidgetState.objects.live().filter(user_id=tip.user_id, pk__in=showing))


def is_told_already(tip: Tip) -> bool:
    """By the tip of a `samepage_share` tag on the same page."""
    shared = WidgetState.objects.live().filter(
        tab__in=[state.tab_id for state in _states(tip)], widget_type__in=SHARED
    )
    return any(state.problems for state in shared)


def text_of(tip: Tip) -> str:
    """Empty once the page is gone."""
    pages = filter(None, (page_of(SeenWidget.model_validate(state)) for state in _states(tip)))
    if not (errors := next((page.errors for page in pages), [])):
        return ""
    lines = [f"{error[:ERROR_CHARS]}." for error in errors[:QUOTED]]
    more = [f"And {len(errors) - QUOTED} more."] if len(errors) > QUOTED else []
    return "\n".join(["The form has errors.", *lines, *more])

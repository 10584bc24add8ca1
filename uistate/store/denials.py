"""Withdrawing what a widget showed, once its user has lost the right to see it."""

from collections.abc import Iterator, Sequence

from samepage_core.users import UserId

from .. import history
from ..models import DENIED, Denial, Event, HistoryEntry, Kind, WidgetState
from ..signals import access_lost

Identity = tuple[UserId, str, str]

SHOWN = (Kind.CREATED, Kind.UPDATED)
# The instance of the row that lasts, and says when a type was last withdrawn.
ANY = ""


def _identity(row: Event | Denial) -> Identity:
    return row.user_id, row.widget_type, row.instance


def _is_denied(change: Event) -> bool:
    return any(problem["key"] == DENIED for problem in change.problems)


def _types_within(user_id: UserId, widget_type: str) -> set[str]:
    """A denied widget renders no children, so they are known by what they left behind, in any tab."""
    found: set[str] = set()
    for model in (WidgetState, Event, HistoryEntry):
        inside = model._default_manager.filter(user_id=user_id, within__contains=[widget_type])
        found.update(inside.values_list("widget_type", flat=True).distinct())
    return found


def _withdraw(change: Event) -> Iterator[Denial]:
    """The whole type's past goes, since the right may cover copies of the widget that are on no open page."""
    user_id, widget_type, instance = _identity(change)
    for withdrawn in {widget_type} | _types_within(user_id, widget_type):
        history.erase_type(user_id, withdrawn)
        access_lost.send(Denial, user_id=user_id, widget_type=withdrawn)
    for denied in (instance, ANY):
        yield Denial.objects.update_or_create(
            user_id=user_id, widget_type=widget_type, instance=denied, defaults={"at": change.shown_at}
        )[0]


def _was_withdrawn(change: Event, denial: Denial) -> bool:
    """A tab that was away repeats its last summary as it moves on, however long ago that was shown."""
    if denial.user_id != change.user_id:
        return False
    if denial.widget_type in change.within:
        return change.shown_at <= denial.at
    return denial.widget_type == change.widget_type and change.shown_at < denial.at and not _is_denied(change)


def follow(changes: Sequence[Event]) -> None:
    """Run before any receiver gets `changes`, of which it blanks those that were shown before a denial."""
    stored = Denial.objects.filter(user_id__in={change.user_id for change in changes})
    denials = {_identity(denial): denial for denial in stored}
    for change in changes:
        if change.kind in SHOWN and _is_denied(change):
            # A stored update is a change of problems: until then, its tab may have shown the widget.
            began_here = change.pk is not None and change.kind == Kind.UPDATED
            if began_here or _identity(change) not in denials:
                denials |= {_identity(denial): denial for denial in _withdraw(change)}
    for change in changes:
        if any(_was_withdrawn(change, denial) for denial in denials.values()):
            history.blank(change)
        elif change.kind in SHOWN and not _is_denied(change) and (ended := denials.get(_identity(change))):
            Denial.objects.filter(pk=ended.pk).delete()

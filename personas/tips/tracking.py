"""Following problems through widget changes: which are new, which came back and which are fixed."""

from collections import defaultdict
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from samepage_core.users import UserId
from uistate.models import Event, Kind

from ..models import Message, Tip
from . import restate

# A problem that returns within this time is the same tip, so a dismissal still holds.
QUIET = timedelta(minutes=30)
STRUGGLE = 3
STRUGGLE_WITHIN = timedelta(minutes=5)
MAX_TIPS_PER_TYPE = 100


def _entry(problem: dict[str, str], shown_by: list[int | None]) -> dict[str, object]:
    """`shown_by` lists the widget states that have the problem, so that it is one tip across tabs."""
    return {"message": problem["message"], "advice": problem["advice"], "fixed": False, "shown_by": shown_by}


def _standing(tip: Tip) -> set[str]:
    return set() if tip.fixed else {key for key, problem in tip.problems.items() if not problem["fixed"]}


def _open(tips: list[Tip], change: Event, **fields: object) -> Tip | None:
    if sum(not (tip.fixed or tip.dismissed) for tip in tips) >= MAX_TIPS_PER_TYPE:
        return None
    tip = Tip.objects.create(
        user_id=change.user_id,
        widget_type=change.widget_type,
        instance=change.instance,
        label=change.label,
        **fields,
    )
    tips.append(tip)
    return tip


def _compare(tip: Tip, change: Event, present: dict[str, dict[str, str]]) -> set[str]:
    """Returns the keys of the change's problems that this tip covers."""
    problems, covered = dict(tip.problems), set()
    for key, old in tip.problems.items():
        own = change.state_id in old["shown_by"] or change.instance == tip.instance
        others = [state_id for state_id in old["shown_by"] if state_id != change.state_id]
        if change.kind == Kind.DELETED:
            # Leaving the page fixes nothing.
            problems[key] = old | {"shown_by": others}
        elif key in present and (own or present[key]["message"] == old["message"]):
            covered.add(key)
            problems[key] = _entry(present[key], sorted([*others, change.state_id or 0]))
        elif own:
            problems[key] = old | {"shown_by": others, "fixed": not others}
    restate(tip, problems, change.at)
    return covered


def _follow_problems(tips: list[Tip], change: Event) -> None:
    present = {problem["key"]: problem for problem in change.problems}
    known: set[str] = set()
    for tip in tips:
        if not tip.action:
            known |= _compare(tip, change, present)
        elif (tip.instance, tip.action, Kind.UPDATED) == (change.instance, change.action, change.kind):
            tip.failures = 0
            restate(tip, {}, change.at)
    fresh = {key: _entry(problem, [change.state_id]) for key, problem in present.items() if key not in known}
    if fresh and change.kind != Kind.DELETED:
        _open(tips, change, problems=fresh)


def _count_failure(tips: list[Tip], change: Event) -> None:
    same = (tip for tip in tips if (tip.instance, tip.action) == (change.instance, change.action))
    if not (tip := next(same, None) or _open(tips, change, action=change.action, fixed=True)):
        return
    tip.failures = 1 + (tip.failures if change.at - tip.changed_at < STRUGGLE_WITHIN else 0)
    tip.changed_at = change.at
    Tip.objects.filter(pk=tip.pk).update(failures=tip.failures, changed_at=change.at)
    if tip.failures >= STRUGGLE:
        restate(tip, {change.action: _entry({"message": "", "advice": ""}, [change.state_id])}, change.at)


def follow(changes: list[Event]) -> list[tuple[Tip, Event]]:
    """Returns the tips that are new or whose problem has come back, each with the change that did it."""
    current = Q(fixed=False) | Q(changed_at__gt=timezone.now() - QUIET)
    users, types = {change.user_id for change in changes}, {change.widget_type for change in changes}
    known: dict[tuple[UserId, str], list[Tip]] = defaultdict(list)
    for tip in Tip.objects.filter(current, user_id__in=users, widget_type__in=types):
        known[tip.user_id, tip.widget_type].append(tip)
    news = {}
    for change in changes:
        tips = known[change.user_id, change.widget_type]
        before = {tip: _standing(tip) for tip in tips}
        if change.kind == Kind.FAILED:
            _count_failure(tips, change)
        else:
            _follow_problems(tips, change)
        for tip in tips:
            if _standing(tip) - before.get(tip, set()) and not tip.dismissed:
                news[tip] = change
    # A problem that has come back is told again at the end of the conversation, where it is seen.
    Message.objects.filter(tip__in=list(news)).delete()
    return list(news.items())

"""Following problems through widget changes: which are new, which came back and which are fixed."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

from samepage_core.users import UserId
from uistate.models import Event, Kind

from ..models import Tip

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


class Tracker:
    """Changes tips in memory. They are keyed by `id()`, since a new one has no primary key yet."""

    def __init__(self, tips: Iterable[Tip]) -> None:
        self.tips: dict[tuple[UserId, str], list[Tip]] = defaultdict(list)
        self.changed: dict[int, Tip] = {}
        # Tips that are new, or whose problem has come back.
        self.news: dict[int, tuple[Tip, Event]] = {}
        for tip in tips:
            self.tips[tip.user_id, tip.widget_type].append(tip)

    def follow(self, change: Event) -> None:
        tips = self.tips[change.user_id, change.widget_type]
        if change.kind == Kind.FAILED:
            return self._count_failure(tips, change)
        present = {problem["key"]: problem for problem in change.problems}
        known: set[str] = set()
        for tip in tips:
            if not tip.action:
                known |= self._compare(tip, change, present)
            elif (tip.instance, tip.action, Kind.UPDATED) == (change.instance, change.action, change.kind):
                tip.failures = 0
                self._update(tip, change, tip.problems, fixed=True)
        fresh = {
            key: _entry(problem, [change.state_id]) for key, problem in present.items() if key not in known
        }
        if fresh and change.kind != Kind.DELETED and (opened := self._open(tips, change, problems=fresh)):
            self.news[id(opened)] = (opened, change)

    def _open(self, tips: list[Tip], change: Event, **fields: object) -> Tip | None:
        if sum(not (tip.fixed or tip.dismissed) for tip in tips) >= MAX_TIPS_PER_TYPE:
            return None
        tip = Tip(
            user_id=change.user_id,
            widget_type=change.widget_type,
            instance=change.instance,
            label=change.label,
            **fields,
        )
        tips.append(tip)
        self.changed[id(tip)] = tip
        return tip

    def _update(self, tip: Tip, change: Event, problems: dict[str, dict[str, object]], fixed: bool) -> None:
        if (problems, fixed) != (tip.problems, tip.fixed):
            before = _standing(tip)
            tip.problems, tip.fixed, tip.changed_at = problems, fixed, change.at
            if _standing(tip) - before and not tip.dismissed:
                self.news[id(tip)] = (tip, change)
            self.changed[id(tip)] = tip

    def _compare(self, tip: Tip, change: Event, present: dict[str, dict[str, str]]) -> set[str]:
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
        self._update(tip, change, problems, fixed=all(problem["fixed"] for problem in problems.values()))
        return covered

    def _count_failure(self, tips: list[Tip], change: Event) -> None:
        same = (tip for tip in tips if (tip.instance, tip.action) == (change.instance, change.action))
        if not (tip := next(same, None) or self._open(tips, change, action=change.action, fixed=True)):
            return
        tip.failures = 1 + (tip.failures if change.at - tip.changed_at < STRUGGLE_WITHIN else 0)
        tip.changed_at = change.at
        self.changed[id(tip)] = tip
        if tip.failures >= STRUGGLE:
            problem = _entry({"message": "", "advice": ""}, [change.state_id])
            self._update(tip, change, {change.action: problem}, fixed=False)

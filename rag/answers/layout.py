"""Questions about the screen itself, answered from the uiContext bundle."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from uistate.bundle import DashboardLayout, WorkspaceLayout
from uistate.screen import Screen

from .lexicon import stem, stems
from .matching import Cover, Matcher, merge
from .readings import Reading
from .sentences import is_plural, series, there_are

FRAMED = 0.4

_SEEING = stems(
    "open opened visible see seeing show shown showing displayed screen up look looking view viewing "
    "page now current currently list name called got anything"
)
_OPEN = _SEEING - stems("list name called got anything") | stems("tab active")
_VAGUE = stems("page screen mode view card file tab side")


@dataclass
class Part:
    """`nouns` name this part of the screen, and `extras` are words that may accompany them."""

    nouns: str
    extras: str
    sentence: str
    names: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    is_list: bool = False
    total: int = 0
    membership: str = "open"


def _listed(plural: str, where: str, names: list[str], total: int) -> str:
    return f"{there_are(total, plural)} {where}" + (f": {series(names, total)}" if names else "")


def _dashboard(board: DashboardLayout, screen: Screen) -> Iterator[Part]:
    titles, total = [widget.title for widget in board.visible_widgets], board.total_visible_widgets
    sentence = _listed("widgets", "on screen", titles, total)
    ids = [widget.id for widget in board.visible_widgets]
    yield Part("widget panel tile card", "dashboard", sentence, titles, ids, True, total, "on screen")
    name = f"the {board.entry_name} dashboard" if board.entry_name else "a dashboard"
    yield Part("dashboard page screen mode view", "workspace board", f"you are on {name}", [board.entry_name])
    drawer = board.open_drawer
    yield Part(
        "drawer sidebar side right slideout flyout",
        "panel pane hand bar widget pulled slid out closed expanded",
        f"{drawer.title} is open in the side drawer" if drawer else "the side drawer is not open",
        [drawer.title] if drawer else [],
        [drawer.panel_id] if drawer else [],
    )
    if dock := board.floating_dock:
        state = "open" if dock.open else "not open"
        count = f"{dock.total_items} item{'s' * (dock.total_items != 1)}"
        held = f"holds {count}: {series(dock.items, dock.total_items)}" if dock.items else "has no items"
        extras = "floating item tool button shortcut closed hidden expanded collapsed bottom bar"
        yield Part(
            "dock toolbar",
            extras,
            f"the dock is {state}{' and' if dock.open else ', and'} {held}",
            dock.items,
            [],
            True,
            dock.total_items,
            "in the dock",
        )
    hidden = [widget for widget in screen.widgets if not widget.visible and not widget.frame]
    sentence = _listed("widgets", "out of view", [widget.label for widget in hidden], len(hidden))
    yield Part(
        "hidden collapsed scrolled offscreen",
        "widget panel away",
        sentence,
        ids=[each.instance for each in hidden],
    )


def _workspace(space: WorkspaceLayout) -> Iterator[Part]:
    nouns, titles = "note doc document tab file", [note.title for note in space.open_notes]
    sentence = _listed("notes", "open", titles, space.total_open_notes)
    yield Part(nouns, "workspace other", sentence, titles, [], True, space.total_open_notes)
    name = f"the {space.workspace_name} workspace" if space.workspace_name else "a workspace"
    yield Part(
        "workspace mode screen page", "dashboard project space", f"you are in {name}", [space.workspace_name]
    )
    active = [note.title for note in space.open_notes if note.active]
    sentence = f"you are in the note {active[0]}" if active else "no note is active"
    yield Part(
        f"{nouns} active editing writing owner typing focus",
        "selected front reading working title panel",
        sentence,
        titles,
    )
    yield Part("drawer sidebar", "side panel", "the side drawer is not open")


def _parts(screen: Screen) -> list[Part]:
    """The list of what is open comes first, and then the place."""
    context = screen.ui_context
    layout = context and (context.dashboard or context.workspace)
    if not layout:
        return []
    parts = list(_dashboard(layout, screen) if isinstance(layout, DashboardLayout) else _workspace(layout))
    if focus := layout.focused_panel:
        parts.append(
            Part(
                "focus active selected", "panel widget", f"{focus.title} has the focus", ids=[focus.panel_id]
            )
        )
    return parts


def layout_words(screen: Screen) -> list[str]:
    return [text for part in _parts(screen) for text in (*part.names, part.nouns, part.extras)]


def _wants_list(matcher: Matcher, part: Part) -> bool:
    question, nouns = matcher.question, stems(part.nouns)
    plural = any(stem(term.word) in nouns and is_plural(term.word) for term in question.terms)
    return plural or question.kind == "count" or question.has("else", "other")


def _membership(part: Part, matcher: Matcher, unknown: list[str]) -> str:
    named = [name for name in part.names if matcher.gain(matcher.cover(name)) > 0.75]
    if named and len(unknown) <= max(len(matcher.cover(name)) for name in named):
        return f"yes, {max(named, key=lambda name: matcher.match(name).share)} is {part.membership}"
    if unknown and part.total == len(part.names):
        return f"no, “{' '.join(unknown)}” is not {part.membership}"
    return "" if unknown else part.sentence


def _about(part: Part, matcher: Matcher, seeing: Cover) -> tuple[float, str] | None:
    question = matcher.question
    roots = dict(enumerate(stem(term.word) for term in question.terms))
    named = {
        index: 0.7 if root in _VAGUE else 1.0 for index, root in roots.items() if root in stems(part.nouns)
    }
    cover = merge(seeing, {index: 0.8 for index, root in roots.items() if root in stems(part.extras)}, named)
    names = {
        index: 0.9
        for index, strength in matcher.cover(*part.names).items()
        if strength > 0.75 and index not in named
    }
    unknown = [term.word for index, term in enumerate(question.terms) if index not in cover and term.need]
    shown = question.has("visible", "showing") and "widget" in part.nouns
    if question.yes_no and part.is_list and ((names and (named or seeing)) or (unknown and (named or shown))):
        score = matcher.score(merge(cover, names), {}) if names else 0.6
        return score, _membership(part, matcher, unknown)
    if not named or question.kind not in ("", "place", "count" if part.is_list else ""):
        return None
    about_others = (unknown and not names) or question.asks_existence or _wants_list(matcher, part)
    if "editing" in part.nouns and about_others:
        return None
    # A name from the list, in any other question, asks what is inside that widget or note.
    score = matcher.score(merge(cover, names) if question.yes_no or "mode" in part.nouns else cover, {})
    score += 0.15 if part.is_list == _wants_list(matcher, part) else -0.15
    return score - 0.5 * len(unknown) * (not names), part.sentence


def layout_readings(screen: Screen, matcher: Matcher) -> Iterator[Reading]:
    question, parts = matcher.question, _parts(screen)
    if not parts:
        return
    contents, place = parts[:2]
    has_frame = any(widget.frame for widget in screen.widgets)
    asks_contents = re.match(r"what (?:\w+ ){1,3}(?:on|in) ", " ".join(question.words))
    seeing = {index: 0.7 for index, term in enumerate(question.terms) if stem(term.word) in _SEEING}
    # The bundle knows only the notes that are open, and a workspace's frame knows them all.
    asks_all = has_frame and not any(stem(term.word) in _OPEN for term in question.terms)
    for part in parts:
        if part is contents and "note" in part.nouns and asks_all:
            continue
        if found := _about(part, matcher, seeing):
            score, sentence = found
            # A page's frame repeats its layout as state, and the bundle is the better source for that.
            fitting = part.is_list == (_wants_list(matcher, part) or sentence.startswith("yes"))
            score += FRAMED * (has_frame and fitting)
            listed = part is place and asks_contents
            yield Reading(
                score,
                contents.sentence if listed else sentence,
                (contents if listed else part).ids,
                "uiContext",
            )
    if any(term.need and index not in seeing for index, term in enumerate(question.terms)):
        return
    if question.kind == "place" and question.has("i", "we", "this"):
        yield Reading(1.2, place.sentence, [], "uiContext")
    elif (
        question.has("which")
        and question.has("i")
        and (active := [part for part in parts if "editing" in part.nouns])
    ):
        yield Reading(0.8, active[0].sentence, [], "uiContext")
    elif not question.kind and (seeing or question.has("here", "this")) and not question.has("which", "name"):
        score = min(matcher.gain(seeing), 0.4) + 0.5
        yield Reading(score, f"{place.sentence}, and {contents.sentence}", contents.ids, "uiContext")

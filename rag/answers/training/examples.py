"""The training examples: people's questions on tables, and model-written ones on everyday screens."""

import json
import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from zlib import crc32

import yaml

from samepage_core.redaction import redact
from uistate.bundle import UIContext
from uistate.problems import find_problems
from uistate.screen import Screen, SeenWidget
from uistate.wording import describe, words

from ...tables.clock import Clock
from ...tables.reading import tables_of
from ..statements import Statement

DATA = Path(__file__).with_name("data")
# The moment for which the screens were written.
CLOCK = Clock(datetime(2027, 3, 10, 9, 30, tzinfo=UTC))
MAX_ROWS = 100
GENERAL_PER_SCREEN = 2


@dataclass
class Example:
    """`kind` is VALUES, another label of the screens' files, or SAY with a statement's kind."""

    text: str
    kind: str
    values: list[str]
    fields: list[str] = field(default_factory=list)
    follows: bool = False
    rivals: list[Statement] = field(default_factory=list)


@dataclass
class Scene:
    name: str
    screen: Screen
    examples: list[Example]

    @property
    def fold(self) -> int:
        """Fold 0, of tables alone, is for reporting, and fold 1 for choosing. Neither is trained on."""
        number = crc32(self.name.encode())
        return number % 10 if self.name.startswith("table") else 1 + number % 14


def widget_of(kind: str, state: dict[str, object]) -> SeenWidget:
    label, shared = words(kind).capitalize(), redact(state)
    summary, problems = describe(label, shared), find_problems(label, shared)
    return SeenWidget(
        widget_type=kind, instance=kind, label=label, state=shared, summary=summary, problems=problems
    )


def _dashboard(name: str, widgets: list[SeenWidget], random: Random) -> UIContext:
    shown = [{"id": widget.instance, "title": widget.label} for widget in widgets if not widget.frame]
    layout: dict[str, object] = {"entryName": name, "visibleWidgets": shown}
    for part in ("openDrawer", "focusedPanel"):
        if shown and random.random() < 0.5:
            layout[part] = random.choice(shown)
    layout["floatingDock"] = {"open": random.random() < 0.5, "items": ["Navigator", "Capture"]}
    return UIContext.model_validate({"mode": "dashboard", "dashboard": layout})


def table_scenes(path: Path) -> Iterator[Scene]:
    for line in path.read_text(encoding="utf-8").splitlines():
        table = json.loads(line)
        if len(table["rows"]) <= MAX_ROWS:
            widgets = [
                widget_of(
                    "table",
                    {"rows": [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]},
                )
            ]
            screen = Screen(tab=uuid.UUID(int=0), widgets=widgets)
            examples = [Example(each["ask"], "VALUES", each["values"]) for each in table["questions"]]
            yield Scene(f"table {table['id']}", screen, examples)


def _example(line: str) -> Example:
    text, label = line[2:].rsplit(" => ", 1)
    answer, _, fields = label.partition(" @")
    kind, _, rest = answer.partition(" ")
    if not re.fullmatch("YES|NO|NONE|ABSENT|PROBLEM|UNSAVED|ROW|OVERVIEW|GROUP|SAY", kind):
        kind, rest = "VALUES", answer
    return Example(
        text, kind, rest.split(" ; "), [name for name in fields.split(",") if name], line[0] == ">"
    )


def screen_scenes(random: Random) -> list[Scene]:
    """Half of the screens also get widgets from others, which their questions are not about."""
    scenes: list[Scene] = []
    for file in sorted(DATA.glob("*.txt")):
        for line in filter(None, file.read_text(encoding="utf-8").splitlines()):
            head, _, rest = line.partition(" ")
            if head == "#":
                scenes.append(Scene(f"{file.stem} {rest}", Screen(tab=uuid.UUID(int=0)), []))
            elif head in "?>":
                scenes[-1].examples.append(_example(line))
            elif head == "=":
                scenes[-1].screen = Screen.model_validate({"tab": uuid.UUID(int=0), **json.loads(rest)})
            else:
                scenes[-1].screen.widgets.append(widget_of(head, json.loads(rest)))
    everyone = [
        w for scene in scenes for w in scene.screen.widgets if not (w.problems or scene.screen.ui_context)
    ]
    for scene in [scene for scene in scenes if not scene.screen.ui_context]:
        widgets = scene.screen.widgets
        extra = random.sample(everyone, random.choice([0, 0, 0, 1, 2]) if scene.fold > 1 else 0)
        widgets += [widget for widget in extra if widget.instance not in {own.instance for own in widgets}]
        scene.screen.ui_context = _dashboard(scene.name.split()[-1].title(), widgets, random)
    return scenes


class General:
    """Draws the messages that can be sent on any screen."""

    def __init__(self, random: Random) -> None:
        listed = yaml.safe_load((DATA / "general.yaml").read_text(encoding="utf-8"))
        self.random = random
        self.fillers = {name: listed.pop(name).split(" | ") for name in ("thing", "tool", "product")}
        self.groups = {
            group: [(kind, text) for kind, texts in kinds.items() for text in texts.split(" | ")]
            for group, kinds in listed.items()
        }

    def workspace(self, number: int) -> Scene:
        titles = [
            title.title() for title in self.random.sample(self.fillers["thing"], self.random.randint(2, 5))
        ]
        notes = [{"id": title, "title": title} for title in titles[1:]]
        layout = {
            "workspaceName": titles[0],
            "openNotes": notes,
            "activePanelId": self.random.choice(titles[1:]),
        }
        context = UIContext.model_validate({"mode": "workspace", "workspace": layout})
        return Scene(f"workspace {number}", Screen(tab=uuid.UUID(int=0), ui_context=context), [])

    def furnish(self, scene: Scene) -> None:
        """Adds such messages, and gives some of the scene's own a memory or an action that is not meant."""
        random, context = self.random, scene.screen.ui_context
        assert context
        tables = [table for table in tables_of(scene.screen, CLOCK) if table.source == "uiState"]
        notes = [note.title for note in context.workspace.open_notes] if context.workspace else []
        choices = self.fillers | {
            "thing": [thing for thing in self.fillers["thing"] if thing.title() not in notes],
            "widget": [widget.label for widget in scene.screen.widgets if not widget.frame],
            "field": [column.heading for table in tables for column in table.columns.values()],
            "row": [text[:40] for table in tables if not table.is_record for text in table.key.texts],
            "note": notes,
        }
        own = [context.mode] * (7 if notes else 1)
        for group in [*own, *["anywhere"] * GENERAL_PER_SCREEN, random.choice(["memory", "action"])]:
            filling = {name: random.choice(options or choices["thing"]) for name, options in choices.items()}
            kind, text = (part.format(**filling) for part in random.choice(self.groups[group]))
            rivals = [Statement(group, kind)] if group in ("memory", "action") else []
            scene.examples.append(
                Example(text, "SAY", [group if rivals else kind, filling["widget"]], rivals=rivals)
            )
        for example in [example for example in scene.examples if example.kind != "SAY"]:
            if random.random() < 0.2:
                example.rivals.append(Statement("memory", random.choice(self.groups["memory"])[0]))
            if random.random() < 0.03:
                example.rivals.append(
                    Statement("action", random.choice(self.groups["action"])[0].format(**filling))
                )


def scenes_of(tables: Path, seed: int) -> list[Scene]:
    random = Random(seed)
    general, screens = General(random), screen_scenes(random)
    screens += [general.workspace(number) for number in range(len(screens) // 10)]
    for scene in screens:
        general.furnish(scene)
    return [*table_scenes(tables), *screens]

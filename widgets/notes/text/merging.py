"""Two edits of one text, joined line by line."""

from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


class Edit(NamedTuple):
    """The common text's lines from `start` up to `end` became `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]


class Merged(NamedTuple):
    text: str
    overwrites: bool


def _edits(base: list[str], text: str) -> list[Edit]:
    lines = text.split("\n")
    steps = Levenshtein.opcodes(base, lines, score_hint=1)
    return [
        Edit(step.src_start, step.src_end, tuple(lines[step.dest_start : step.dest_end]))
        for step in steps
        if step.tag != "equal"
    ]


def merge(base: str, mine: str, theirs: str) -> Merged:
    """Both sides' edits. Where they changed the same lines, mine stands."""
    common = base.split("\n")
    edits = set(_edits(common, mine))
    changed = {line for edit in edits for line in range(edit.start, edit.end)}
    # The gaps between lines that one edit replaced, where nothing else can be inserted.
    closed = {line for edit in edits for line in range(edit.start + 1, edit.end)}
    starts = {edit.start for edit in edits}
    overwrites = False
    for edit in set(_edits(common, theirs)) - edits:
        same_lines = not changed.isdisjoint(range(edit.start, edit.end))
        if same_lines or edit.start in closed or not starts.isdisjoint(range(edit.start + 1, edit.end)):
            overwrites = True
        else:
            edits.add(edit)
    lines: list[str] = []
    position = 0
    for edit in sorted(edits):
        lines += [*common[position : edit.start], *edit.lines]
        position = edit.end
    return Merged("\n".join(lines + common[position:]), overwrites)

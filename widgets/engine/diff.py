"""What changed between two renderings, with no help from the widget's author."""

from rapidfuzz.distance import Levenshtein

Splice = tuple[int, int, list[str]]

# Aligning costs the product of the two lengths. Past this, the changed span is sent whole.
MAX_ALIGNED = 5000


def diff(old: str, new: str) -> list[Splice]:
    """Splices over the pieces between `<` signs, last first so that each index holds when it is applied."""
    before, after = old.split("<"), new.split("<")
    if len(before) > MAX_ALIGNED and len(after) > MAX_ALIGNED:
        return _span(before, after)
    edits = Levenshtein.opcodes(before, after).as_list()
    return [(start, end - start, after[a:b]) for tag, start, end, a, b in reversed(edits) if tag != "equal"]


def _span(before: list[str], after: list[str]) -> list[Splice]:
    shorter = min(len(before), len(after))
    # How many pieces are the same at the start, and at the end.
    head = next((index for index in range(shorter) if before[index] != after[index]), shorter)
    tail = next((n for n in range(shorter - head) if before[-1 - n] != after[-1 - n]), shorter - head)
    return [(head, len(before) - tail - head, after[head : len(after) - tail])]


def patch(old: str, splices: list[Splice]) -> str:
    pieces = old.split("<")
    for start, count, replacement in splices:
        pieces[start : start + count] = replacement
    return "<".join(pieces)

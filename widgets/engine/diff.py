"""What changed between two renderings, with no help from the widget's author."""

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

Splice = tuple[int, int, list[str]]

# Aligning costs the product of the two lengths. Past this, the changed span is sent whole.
MAX_ALIGNED = 5000


def diff(old: str, new: str) -> list[Splice]:
    """Splices over the pieces between `<` signs, last first so that each index holds when it is applied."""
    before, after = old.split("<"), new.split("<")
    if len(before) > MAX_ALIGNED and len(after) > MAX_ALIGNED:
        head = Prefix.similarity(before, after)
        tail = Postfix.similarity(before[head:], after[head:])
        return [(head, len(before) - tail - head, after[head : len(after) - tail])]
    edits = Levenshtein.opcodes(before, after).as_list()
    return [(start, end - start, after[a:b]) for tag, start, end, a, b in reversed(edits) if tag != "equal"]


def patch(old: str, splices: list[Splice]) -> str:
    pieces = old.split("<")
    for start, count, replacement in splices:
        pieces[start : start + count] = replacement
    return "<".join(pieces)

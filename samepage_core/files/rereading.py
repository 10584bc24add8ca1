"""What an earlier import of the same bytes stored, if it read them in another encoding."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from .decoding import ENCODINGS, REPLACEMENT, Decoded, on_error

# The texts of one thing, such as a record's id, name and description.
Texts = tuple[str, ...]


def _compared(texts: Iterable[str]) -> Texts:
    return tuple(unicodedata.normalize("NFC", text).strip() for text in texts)


def _telling(things: Iterable[Texts]) -> list[Texts]:
    return [texts for texts in set(things) if not "".join(texts).isascii()]


def _by_reading(things: list[Texts], used: str, wanted: str) -> Iterator[tuple[Texts, Texts]]:
    """Each thing after what its bytes give in the `wanted` encoding."""
    for texts in things:
        with suppress(UnicodeError):
            yield _compared(text.encode(used).decode(wanted, on_error(wanted)) for text in texts), texts


def _matches(
    source: Decoded, new: Iterable[Texts], stored: Iterable[Texts]
) -> Iterator[tuple[Texts, Texts, str]]:
    """A new thing, a stored one with the same bytes, and an encoding in which that one was read."""
    if not source.legacy or not (stored := _telling(stored)):
        return
    new = _telling(new)
    damaged = {_compared(texts): texts for texts in new if REPLACEMENT in "".join(texts)}
    stored_by_text = {_compared(texts): texts for texts in stored}
    for encoding in dict.fromkeys([source.legacy, *ENCODINGS]):
        for reading, texts in _by_reading(new, source.legacy, encoding):
            if reading in stored_by_text:
                yield texts, stored_by_text[reading], encoding
        # A replaced letter has lost its bytes, so those are taken from the stored text.
        if damaged:
            for reading, texts in _by_reading(stored, encoding, source.legacy):
                if reading in damaged:
                    yield damaged[reading], texts, encoding


def twins(source: Decoded, new: Iterable[Texts], stored: Iterable[Texts]) -> dict[Texts, Texts]:
    """Each stored thing that is another reading of a `new` one from `source`, with that one."""
    return {old: texts for texts, old, _ in _matches(source, new, stored) if old != texts}


def chosen_before(source: Decoded, new: Iterable[Texts], stored: Iterable[Texts]) -> str:
    """If no encoding was chosen this time, the other one in which most of `new` is already stored."""
    if source.chosen:
        return ""
    # Of equal counts the first stands, which is that of the present reading.
    counts = Counter(encoding for _, _, encoding in _matches(source, new, stored))
    encoding = max(counts, key=counts.__getitem__, default=source.legacy)
    return "" if encoding == source.legacy else encoding

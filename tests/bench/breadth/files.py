"""Files to import, of any size."""

import csv
import io
import zipfile

from tests.bench.support import habits
from tests.bench.support.habits import rng


def vault(count):
    """A zip of notes, each of which links to the hub and to one other."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("Hub.md", "Everything links here.")
        for number in range(1, count):
            links = f"See [[Hub]] and [[Note {rng.randrange(1, count)}]]."
            archive.writestr(f"Part {number % 20}/Note {number}.md", f"{habits.paragraph()}\n\n{links}")
    return buffer.getvalue()


def games(count):
    moves = habits.OPENING.split()
    return "".join(
        f'[Event "Club night {rng.random()}"]\n\n{" ".join(moves[: rng.randrange(20, len(moves))])} *\n\n'
        for _ in range(count)
    ).encode()


def catalog(count):
    text = io.StringIO()
    rows = [
        (number, f"Tool {number}", f"A {habits.need()}. {habits.sentence()}", rng.randrange(50))
        for number in range(count)
    ]
    csv.writer(text).writerows([("id", "name", "description", "price"), *rows])
    return text.getvalue()

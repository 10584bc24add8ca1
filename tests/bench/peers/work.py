"""The same eight-row table for every system. Samepage's copy is in the test app."""

from pathlib import Path

TABLE = (Path(__file__).parents[2] / "testapp/templates/widgets/table.html").read_text()


def rows():
    return [{"id": number, "name": f"Task {number}", "status": "open"} for number in range(8)]


def toggle(row):
    row["status"] = "open" if row["status"] == "done" else "done"

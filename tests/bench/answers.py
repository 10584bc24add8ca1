"""How many questions the running product answers rightly, wrongly or not at all, with no model key.

The screens beside this file are model-written and model-labelled, and none is trained on. The thresholds were
chosen on `tuned`. Of a folder of tables, only those that training sets aside for reporting are asked about.
"""

import json
import re
import time
import uuid
from collections import Counter
from datetime import datetime
from pathlib import Path
from statistics import median, quantiles

import httpx

from rag.answers.training.examples import table_scenes
from rag.answers.training.grading import same
from rag.tables.clock import MONTHS
from samepage.models import Token

from .support import harness

SCREENS = Path(__file__).parent / "screens"
MAX_ROWS = 40


def iso_dates(text):
    """Labels give a date as the screen stores it, and answers spell it out."""
    for spelt in re.findall(rf"\d+ (?:{'|'.join(MONTHS)}) \d{{4}}", text, re.IGNORECASE):
        yield datetime.strptime(spelt, "%d %B %Y").date().isoformat()


def judge(question, reply):
    """One of right, wrong and declined. An answer to a question that has none is wrong."""
    if reply["source"] == "none":
        return "right" if question.get("expect", ()) is None else "declined"
    if "values" in question:
        return "right" if same(reply["values"], question["values"]) else "wrong"
    text = reply["answer"].lower()
    opposite = {True: "no,", False: "yes,"}.get(question.get("verdict"))
    if question["expect"] is None or len(text) > 240 or (opposite and text.startswith(opposite)):
        return "wrong"
    text += " ".join(iso_dates(text))
    expected = all(any(way in text for way in entry.lower().split("|")) for entry in question["expect"])
    return "right" if expected and not any(entry.lower() in text for entry in question["reject"]) else "wrong"


def ask_all(client, screen):
    tab = str(uuid.uuid4())
    for widget in screen["widgets"]:
        client.put(f"/api/tabs/{tab}/widgets/{widget['widgetInstanceId']}", json=widget).raise_for_status()
    for question in screen["questions"]:
        started = time.perf_counter()
        body = {"question": question["ask"], "tab": tab, "uiContext": screen.get("uiContext")}
        reply = client.post("/api/ask", json=body).raise_for_status().json()
        yield question, reply, time.perf_counter() - started


def measure(url, screens, show_misses):
    verdicts, seconds = Counter(), []
    for screen, (user, _) in zip(screens, harness.sign_in(len(screens)), strict=True):
        headers = {"Authorization": f"Bearer {Token.issue(user, 'Benchmark')}"}
        with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
            for question, reply, elapsed in ask_all(client, screen):
                verdict = judge(question, reply)
                verdicts[verdict] += 1
                seconds.append(elapsed)
                if show_misses and verdict != "right":
                    print(f"{verdict}: {screen['name']}: {question['ask']} → {reply['answer']}")
    return {
        "questions": verdicts.total(),
        **{name: round(verdicts[name] / verdicts.total(), 3) for name in ("right", "wrong", "declined")},
        "p50Ms": round(median(seconds) * 1000),
        "p95Ms": round(quantiles(seconds, n=20)[-1] * 1000),
    }


def unseen_tables(path):
    for scene in table_scenes(path):
        state = scene.screen.widgets[0].state
        if scene.fold == 0 and len(state["rows"]) <= MAX_ROWS:
            yield {
                "name": scene.name,
                "widgets": [{"widgetType": "table", "widgetInstanceId": "table", "state": state}],
                "questions": [{"ask": example.text, "values": example.values} for example in scene.examples],
            }


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="each with a screens.json or a tables.jsonl")
    parser.add_argument("--misses", action="store_true", help="print each answer that is not right")
    options = parser.parse_args()
    sets = {}
    for folder in options.folders:
        if (folder / "tables.jsonl").is_file():
            sets[folder.name] = list(unseen_tables(folder / "tables.jsonl"))
        elif (folder / "screens.json").is_file():
            sets[folder.name] = json.loads((folder / "screens.json").read_bytes())
        else:
            parser.error(f"{folder} has neither screens.json nor tables.jsonl")
    sets |= {file.stem: json.loads(file.read_bytes()) for file in sorted(SCREENS.glob("*.json"))}
    with harness.stack() as site:
        harness.wait_until_idle()
        rows = {name: measure(site.url, screens, options.misses) for name, screens in sets.items()}
    harness.report(rows, options.json)


if __name__ == "__main__":
    main()

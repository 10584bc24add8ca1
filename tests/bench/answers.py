"""How many screen questions the running product answers rightly with no model key.

The screens beside this file are model-written and model-labelled. `tuned` ones were used to improve the
answers, and `held-out` ones never were.
"""

import json
import time
import uuid
from collections import Counter
from pathlib import Path
from statistics import median, quantiles

import httpx

from samepage.models import Token

from .support import harness

SCREENS = Path(__file__).parent / "screens"


def judge(question, text, source):
    """One of right, wrong and abstained. An answer to a question that has none is wrong."""
    if source == "none":
        return "right" if question["expect"] is None else "abstained"
    if question["expect"] is None or len(text) > 240:
        return "wrong"
    text = text.lower()
    expected = all(any(way in text for way in entry.lower().split("|")) for entry in question["expect"])
    return "right" if expected and not any(entry.lower() in text for entry in question["reject"]) else "wrong"


def ask_all(client, screen):
    tab = str(uuid.uuid4())
    for widget in screen["widgets"]:
        client.put(f"/api/tabs/{tab}/widgets/{widget['widgetInstanceId']}", json=widget).raise_for_status()
    for question in screen["questions"]:
        started = time.perf_counter()
        body = {"question": question["ask"], "tab": tab, "uiContext": screen["uiContext"]}
        reply = client.post("/api/ask", json=body).raise_for_status().json()
        yield question, reply, time.perf_counter() - started


def measure(url, path, show_misses):
    verdicts, seconds = Counter(), []
    screens = json.loads(path.read_text(encoding="utf-8"))
    for screen, (user, _) in zip(screens, harness.sign_in(len(screens)), strict=True):
        headers = {"Authorization": f"Bearer {Token.issue(user, 'Benchmark')}"}
        with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
            for question, reply, elapsed in ask_all(client, screen):
                verdict = judge(question, reply["answer"], reply["source"])
                verdicts[verdict] += 1
                seconds.append(elapsed)
                if show_misses and verdict != "right":
                    print(f"{screen['name']}: {question['ask']} → {reply['answer']} ({reply['source']})")
    return {
        "screens": len(screens),
        "questions": verdicts.total(),
        "score": verdicts["right"] / verdicts.total(),
        **{verdict: verdicts[verdict] for verdict in ("right", "wrong", "abstained")},
        "p50Ms": round(median(seconds) * 1000),
        "p95Ms": round(quantiles(seconds, n=20)[-1] * 1000),
    }


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="also score this folder's screens.json")
    parser.add_argument("--misses", action="store_true", help="print each answer that is not right")
    options = parser.parse_args()
    sets = {name: SCREENS / f"{name}.json" for name in ("held-out", "tuned")}
    if options.folder:
        sets["given"] = options.folder / "screens.json"
        if not sets["given"].is_file():
            parser.error(f"{options.folder} has no screens.json")
    with harness.stack() as site:
        harness.wait_until_idle()
        rows = {name: measure(site.url, path, options.misses) for name, path in sets.items()}
    harness.report(rows, options.json)


if __name__ == "__main__":
    main()

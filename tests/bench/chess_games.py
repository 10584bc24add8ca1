"""Upload each PGN file of a folder to the site, and compare every stored game with `expected.jsonl`."""

import json
import sys
import time
from pathlib import Path

import httpx

from samepage.models import Token
from widgets.chess.library import pgn
from widgets.chess.models import Ending, Game

from .support import harness


def agrees(game, expected):
    found = game.board().fen(), len(game.moves), game.result, game.ending == Ending.CHECKMATE
    return found == tuple(expected[key] for key in ("final_fen", "plies", "result", "checkmate"))


def replay(client, file, expected):
    started = time.perf_counter()
    reply = client.post("/api/chess/import", files={"file": file.read_bytes()})
    seconds = time.perf_counter() - started
    if not reply.is_success:
        sys.exit(f"{file.name}: {reply.text}")
    pairs = list(zip(reply.json()["ids"], expected, strict=True))
    exports = [client.get("/api/chess/export", params={"game": key}).text for key, _ in pairs]
    return {
        "games": len(pairs),
        "correct": sum(agrees(Game.objects.get(pk=key), wanted) for key, wanted in pairs),
        "correctAfterExport": sum(map(agrees, (next(pgn.read(text)) for text in exports), expected)),
        "importSeconds": seconds,
    }


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("folder", type=Path, help="holds the PGN files and expected.jsonl")
    args = parser.parse_args()
    files = {}
    for line in (args.folder / "expected.jsonl").read_text().splitlines():
        expected = json.loads(line)
        files.setdefault(expected["file"], []).append(expected)
    with harness.stack(worker=False) as stack:
        ((user, _),) = harness.sign_in(1)
        headers = {"Authorization": f"Bearer {Token.issue(user, 'Benchmark')}"}
        with httpx.Client(base_url=stack.url, headers=headers, timeout=120, trust_env=False) as client:
            rows = {name: replay(client, args.folder / name, games) for name, games in files.items()}
    total = {measure: sum(row[measure] for row in rows.values()) for measure in next(iter(rows.values()))}
    harness.report(rows | {"total": total}, args.json)
    sys.exit(not total["games"] == total["correct"] == total["correctAfterExport"])


if __name__ == "__main__":
    main()

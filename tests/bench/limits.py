"""Input at and past each limit, sent to a web process whose memory is capped, while another user clicks."""

import asyncio
import resource
import subprocess
import sys
import time
import uuid
from statistics import median

import orjson
import psutil

from samepage.home import Home
from samepage.models import Token
from samepage.options import options
from samepage_core.redaction import redact_text

from .support import clients, harness, visitors

HEADROOM_BYTES = 512 * 2**20
SECONDS = 20
# Each is nearly a secret, again and again, so that a pattern must try and give up.
NEAR_MISSES = ["sk-", "sk-a-", "eyJ", "eyJaaaaaaaaa.", "bearer ", "key ", "password is ", "://a:", "a", "A_"]
NEAR_MISSES += ["-----BEGIN PRIVATE KEY-----", "samepage_", "aAaAaAaA" + "b" * 24 + " ", "token=" + "a" * 199]


def redaction_growth():
    """The worst time for a megabyte, and the worst ratio to the time for a quarter of it: 4 is linear."""

    def seconds(piece, size):
        text, started = piece * (size // len(piece)), time.process_time()
        redact_text(text)
        return time.process_time() - started

    pairs = [(seconds(piece, 2**20), seconds(piece, 2**18)) for piece in NEAR_MISSES]
    return {"ms": round(1000 * max(pairs)[0]), "growth": round(max(big / small for big, small in pairs), 1)}


def cases():
    limits, tab = options(), uuid.uuid4()

    def state(value, **more):
        return "PUT", f"/api/tabs/{tab}/widgets/w", orjson.dumps({"widgetType": "w", "state": value, **more})

    def post(path, **body):
        return "POST", path, orjson.dumps(body)

    def nested(depth):
        return {"name": nested(depth - 1)} if depth else "key " * 50_000

    room, put = limits.MAX_STATE_BYTES - 100, state({})[:2]
    return {
        "state at its limit": (200, *state({"text": "sk-a-" * (room // 5)})),
        "state of small objects": (200, *state({"rows": [{"key": 1}] * (room // 10)})),
        "state nested to its limit": (200, *state(nested(limits.MAX_STATE_DEPTH))),
        "state past its size": (413, *state({"rows": [{}] * 600_000})),
        "state past its nesting": (422, *state(nested(limits.MAX_STATE_DEPTH + 1))),
        "summary past its size": (422, *state({}, summary="key " * 400_000)),
        "a million brackets": (422, *put, b"[" * 10**6),
        "body of 50 MB": (413, *put, b" " * 50_000_000),
        "question at its limit": (200, *post("/api/ask", tab=tab, question="or a " * 1600)),
        "question past its size": (413, *post("/api/ask", tab=tab, question="a " * 900_000)),
        "query at its limit": (200, *post("/api/search", query="not a or " * 222)),
        "query past its size": (422, *post("/api/search", query="a " * 900_000)),
    }


async def click(bystander, waits):
    while True:
        started = time.perf_counter()
        await bystander.toggle(0)
        waits.append(time.perf_counter() - started)
        await asyncio.sleep(0.02)


async def run(url, token, bystander):
    rows, waits, headers = {}, [], {"Authorization": f"Bearer {token}"}
    requests = cases()
    clicking = asyncio.create_task(click(await bystander.open(url), waits))
    async with visitors.http_client() as http:
        for name, (status, method, path, body) in requests.items():
            started = time.perf_counter()
            reply = await http.request(method, url + path, content=body, headers=headers, timeout=SECONDS)
            rows[name] = {"status": reply.status_code, "expected": status}
            rows[name]["ms"] = round(1000 * (time.perf_counter() - started))
    assert clicking.cancel(), clicking.exception()
    return rows | {
        "other user's click": {"ms": round(1000 * median(waits), 1), "worst_ms": round(1000 * max(waits))}
    }


def fuzz(program, url, token):
    """Returns schemathesis's exit status, which is 0 if nothing was a server error or off its schema."""
    checks = "not_a_server_error,response_schema_conformance,ignored_auth"
    command = [program, "run", f"{url}/api/openapi.json", f"--header=Authorization: Bearer {token}"]
    command += [f"--checks={checks}", "--phases=examples,fuzzing", "--max-examples=25", "--seed=1"]
    return subprocess.run(command, cwd=Home.current().path, stdout=sys.stderr, timeout=900).returncode


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--schemathesis", metavar="PROGRAM", help="also fuzz the API from its schema")
    arguments = parser.parse_args()
    with harness.stack() as stack:
        (user, _), bystander = harness.sign_in(2)
        harness.wait_until_idle()
        web = psutil.Process(stack.web.process.pid)
        web.rlimit(resource.RLIMIT_DATA, (web.memory_info().data + HEADROOM_BYTES,) * 2)
        token = Token.issue(user, "Bench")
        rows = asyncio.run(run(stack.url, token, clients.Samepage(*bystander)))
        if arguments.schemathesis:
            print(rows, file=sys.stderr)
            rows["schemathesis"] = {"status": fuzz(arguments.schemathesis, stack.url, token), "expected": 0}
    harness.report(rows | {"redacting a megabyte": redaction_growth()}, arguments.json)
    sys.exit(any(row.get("status") != row.get("expected") for row in rows.values()))


if __name__ == "__main__":
    main()

"""The whole model path on a real OpenAI-compatible server: key test, choice and streamed reply."""

import json
import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, nullcontext, suppress
from importlib.util import find_spec

import httpx
from django.conf import settings
from django.test import override_settings

from personas.models import Message, Usage
from samepage.models import Token
from widgets.testing import Tab

from .support import harness

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CART = {"items": [{"name": "Desk lamp", "price": 40}], "coupon": "SPRING"}
QUESTION = "Which coupon is in my cart?"


@contextmanager
def serve(model):
    if not find_spec("fastapi"):
        sys.exit("Install transformers[serving], or give --url.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", model, "--device", "cpu"]
    command += ["--dtype", "float32", "--default-seed", "0", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=sys.stderr, env=os.environ | {"OMP_NUM_THREADS": "1"}) as server:
        try:
            while not listening(port):
                assert server.poll() is None, "The server ended"
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def connect(user):
    with Tab(user, '{% widget "settings" %}') as tab:
        tab.send("settings", "save", provider="compatible", key="")
        tab.wait_for(lambda: "testing" not in tab.seen("settings").summary)
        return tab.seen("settings").summary


def ask(site_url, user):
    run = {
        "threadId": uuid.uuid4().hex,
        "runId": "1",
        "messages": [{"id": "1", "role": "user", "content": QUESTION}],
        "context": [{"description": "Cart", "value": json.dumps(CART)}],
    }
    headers = {"Authorization": f"Bearer {Token.issue(user, 'Benchmark')}"}
    started = time.perf_counter()
    with httpx.stream("POST", f"{site_url}/api/agui", json=run, headers=headers, timeout=300) as reply:
        lines = reply.raise_for_status().iter_lines()
        return [(time.perf_counter() - started, json.loads(line[6:])) for line in lines if line]


def measure(url):
    # The worker and the site read the first, and this process the second.
    chosen = {"PROVIDER_URLS": settings.SAMEPAGE["PROVIDER_URLS"] | {"compatible": url}, "REPLY_TOKENS": 40}
    os.environ["SAMEPAGE_TEST_OPTIONS"] = json.dumps(chosen)
    with override_settings(SAMEPAGE=settings.SAMEPAGE | chosen), harness.stack() as parts:
        user, _ = next(harness.sign_in(1))
        summary = connect(user)
        assert "operational" in summary, summary
        events = ask(parts.url, user)
        answer, used = Message.objects.get(user=user, question__isnull=False), Usage.objects.get(user=user)
    assert answer.source == "model", answer.error
    deltas = [(seconds, event["delta"]) for seconds, event in events if "delta" in event]
    assert "".join(delta for _, delta in deltas) == answer.text
    return {
        "settings": summary,
        "answer": answer.text,
        "notice": answer.error,
        "pieces": len(deltas),
        "secondsToFirstPiece": deltas[0][0],
        "seconds": events[-1][0],
        "inputTokens": used.input_tokens,
        "outputTokens": used.output_tokens,
    }


if __name__ == "__main__":
    parser = harness.arguments(__doc__)
    parser.add_argument("--url", help="of a running server that needs no key, ending in /v1")
    parser.add_argument("--model", default=MODEL, help="for transformers serve")
    given = parser.parse_args()
    with nullcontext(given.url) if given.url else serve(given.model) as address:
        harness.report(measure(address), given.json)

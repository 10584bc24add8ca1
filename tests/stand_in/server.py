import json
import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.conf import settings

from personas.providers.models import Credential
from samepage_core import sealing

from .protocols import Anthropic, Gemini, OpenAI, Responses, frame
from .steps import Cut, End, Fail, Hang, Say

MODELS = ["stand-in-large", "stand-in-small"]
LISTED = [{"id": name} for name in [*MODELS, "stand-in-embedding"]]
NAMED = [{"name": entry["id"]} for entry in LISTED]
PAGES = {
    "anthropic/v1/models": {"data": [{**entry, "type": "model"} for entry in LISTED]},
    "together/models": [{**entry, "type": "chat"} for entry in LISTED],
    "gemini/v1beta/models": {"models": [{"name": f"models/{entry['id']}"} for entry in LISTED]},
    "ollama/api/tags": {"models": NAMED},
    "xai/api-key": {"api_key_blocked": False, "api_key_disabled": False, "team_blocked": False},
    "deepseek/user/balance": {"is_available": True},
    "openrouter/key": {"data": {"limit_remaining": None}},
    "mistral/v1/models": {"data": LISTED},
} | {
    f"{slug}/models": {"data": LISTED}
    for slug in ("openai", "xai", "groq", "deepseek", "openrouter", "compatible")
}
PUBLIC = {"openrouter/models", "ollama/api/tags", "compatible/models"}
KEY_HEADERS = {"anthropic": ["x-api-key", "authorization"], "gemini": ["x-goog-api-key"]}


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text or "{}")


@dataclass
class Account:
    """`script` answers chats. `probe`, a `Fail` or a `Hang`, answers key tests. Reassign at will."""

    script: list
    probe: Fail | Hang | None = None
    key: str = field(default_factory=lambda: f"standin{secrets.token_hex(12)}")
    requests: list[Received] = field(default_factory=list)

    @property
    def chats(self):
        return [request for request in self.requests if request.json]

    def next_step(self, request):
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        step = step(request) if callable(step) else step
        return Say(step) if isinstance(step, str) else step


def rejection(slug, key):
    if slug == "gemini":
        error = {"code": 400, "message": f"Bad: {key}", "details": [{"reason": "API_KEY_INVALID"}]}
        return Fail(400, {"error": error | {"status": "INVALID_ARGUMENT"}})
    return Fail(400, {"error": f"Incorrect API key provided: {key}"}) if slug == "xai" else Fail(401)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        page = self.path.lstrip("/").partition("?")[0]
        slug = page.partition("/")[0]
        given = (self.headers.get(name, "") for name in KEY_HEADERS.get(slug, ["authorization"]))
        self.key = max(given).removeprefix("Bearer ")
        text = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        request = Received(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, text)
        if account := self.server.accounts.get(self.key):
            account.requests.append(request)
        if account and account.probe and not request.json:
            step = account.probe
        elif page in PUBLIC or (account and page in PAGES):
            step = Fail(200, PAGES[page])
        elif not account:
            step = rejection(slug, self.key)
        elif self.command == "GET":
            step = Fail(404)
        else:
            step = account.next_step(request) if request.json else Fail(400)
        self.close_connection = True
        with suppress(ConnectionError):
            self.play(step, slug, request)

    do_POST = do_GET

    def play(self, step, slug, request):
        if isinstance(step, Hang):
            step.gate.wait()
        elif isinstance(step, Fail):
            echo = {"error": {"code": step.status, "message": f"The stand-in refuses {self.key}"}}
            self.reply(step.status, echo if step.body is None else step.body, step.headers)
        else:
            usual = Responses if self.path.endswith("/responses") else OpenAI
            speaker = {"anthropic": Anthropic, "gemini": Gemini}.get(slug, usual)
            protocol = speaker(step, request.json.get("model", MODELS[0]))
            if request.json.get("stream") or ":streamGenerateContent" in self.path:
                self.stream(step, *protocol.events())
            elif not isinstance(step, Cut):
                self.reply(200, protocol.whole(), {})

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def reply(self, status, body, headers):
        kind, text = ("text/html", body) if isinstance(body, str) else ("application/json", json.dumps(body))
        self.begin(status, {"Content-Type": kind, "Content-Length": len(text.encode()), **headers})
        self.wfile.write(text.encode())

    def stream(self, step, opening, content, ending):
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self.chunks(map(frame, opening + content[:1]))
        if gate := getattr(step, "gate", None):
            gate.wait()
        self.chunks(map(frame, content[1:]))
        if isinstance(step, End) and step.reason is None:
            self.chunks([b""])
        elif not isinstance(step, Cut):
            self.chunks([*map(frame, ending), b""])

    def chunks(self, chunks):
        for chunk in chunks:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def log_message(self, *args):
        pass


class StandIn(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", settings.STAND_IN_PORT), Handler)
        self.accounts = {}

    def account(self, *script, **fields):
        """A new key that the stand-in accepts."""
        account = Account(list(script or ["The stand-in answers."]), **fields)
        self.accounts[account.key] = account
        return account


@pytest.fixture(scope="session")
def stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def give_key(stand_in):
    """Save a key for a user, choose it for their personas, and return its `Account`."""

    def give(user, *script, provider="openai", model=MODELS[0], **fields):
        account = stand_in.account(*script, **fields)
        Credential.objects.filter(user=user).update(chosen=False)
        Credential.objects.create(
            user=user,
            slug=provider,
            sealed=sealing.seal(account.key),
            saved=True,
            chosen=True,
            picked_model=model,
        )
        return account

    return give

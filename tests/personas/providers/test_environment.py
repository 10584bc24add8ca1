"""The server's environment is the operator's. Only its proxy has a say in a user's requests."""

import asyncio
import logging
import re
import select
import socket
import socketserver
import threading
from importlib.util import find_spec
from pathlib import Path

import pytest

from personas.providers import choice
from personas.providers.calls.outcomes import Outcome
from personas.providers.keys.probe import probe
from personas.providers.table import PROVIDERS

from .test_choice import PROTOCOLS, converse

ANSWER = "The stand-in answers."
VARIABLE = re.compile(
    r"""["']((?:ANTHROPIC|OPENAI|GOOGLE|GEMINI|OPENROUTER|OLLAMA|TOGETHER|DEEPSEEK)_[A-Z_]+)["']"""
)
PLANTED = "x-planted: planted\nAuthorization: Bearer planted\nx-api-key: planted\nanthropic-beta: planted"


@pytest.fixture(scope="module")
def variables():
    """Read from the SDKs' source, so that one that an upgrade brings is tried too."""
    packages = ["anthropic", "openai", "google.genai", "pydantic_ai.providers"]
    files = (file for name in packages for file in Path(find_spec(name).origin).parent.rglob("*.py"))
    names = {name for file in files for name in VARIABLE.findall(file.read_text())}
    assert {"OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"} < names
    return dict.fromkeys(names, "planted") | {
        **{name: PLANTED for name in names if name.endswith("HEADERS")},
        **{name: "true" for name in names if "_USE_" in name},
        "GOOGLE_GENAI_CLIENT_MODE": "replay",
    }


@pytest.mark.parametrize("provider", PROVIDERS)
def test_no_variable_of_an_sdk_changes_a_request(owner, give_key, variables, monkeypatch, provider):
    account = give_key(owner, provider=provider, model=PROVIDERS[provider].model or "local")
    assert converse(owner) == ANSWER
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert converse(owner) == ANSWER
    plain, planted = account.requests
    assert planted == plain


def test_an_sdks_debug_log_holds_no_prompt(owner, give_key, caplog):
    give_key(owner, provider="anthropic")
    with caplog.at_level(logging.DEBUG, logger="anthropic"):
        assert converse(owner) == ANSWER
    assert "How many?" not in caplog.text


class Socks(socketserver.StreamRequestHandler):
    """Notes the host that it is asked for, and connects to the stand-in whatever that is."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        by_name = self.rfile.read(4)[3] == 3
        self.server.hosts.append(self.rfile.read(self.rfile.read(1)[0] if by_name else 4))
        self.rfile.read(2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.target) as far:
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@pytest.fixture
def socks(stand_in, monkeypatch):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.hosts, server.target = [], stand_in.server_address
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{server.server_address[1]}")
        yield server
        server.shutdown()


def move(settings, provider, host):
    url = PROVIDERS[provider].url.replace("127.0.0.1", host)
    urls = settings.SAMEPAGE["PROVIDER_URLS"] | {provider: url}
    settings.SAMEPAGE = settings.SAMEPAGE | {"PROVIDER_URLS": urls}


@pytest.mark.parametrize("provider", PROTOCOLS)
def test_tests_and_chats_go_through_a_socks_proxy(owner, give_key, socks, settings, provider):
    account = give_key(owner, provider=provider)
    move(settings, provider, "provider.invalid")
    assert asyncio.run(probe(PROVIDERS[provider], account.key)).outcome is Outcome.ACCEPTED
    assert converse(owner) == ANSWER
    assert socks.hosts == [b"provider.invalid"] * 2


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_proxy_does_not_capture_a_server_on_this_machine(owner, give_key, socks, settings, host):
    account = give_key(owner, provider="ollama")
    move(settings, "ollama", host)
    assert asyncio.run(probe(PROVIDERS["ollama"], account.key)).outcome is Outcome.REACHED
    assert converse(owner) == ANSWER
    assert not socks.hosts


def test_a_proxy_of_an_unknown_kind_is_a_failed_connection(owner, give_key, socks, settings, monkeypatch):
    account = give_key(owner, provider="gemini")
    move(settings, "gemini", "provider.invalid")
    monkeypatch.setenv("ALL_PROXY", f"socks4://127.0.0.1:{socks.server_address[1]}")
    assert asyncio.run(probe(PROVIDERS["gemini"], account.key)).outcome is Outcome.NO_CONNECTION
    assert "connection to Gemini failed" in converse(owner)


def test_an_agent_does_not_look_for_new_versions(owner, give_key):
    import pydantic_ai

    give_key(owner)
    choice.language_model(owner.pk)
    assert not pydantic_ai.BANNER_ENABLED

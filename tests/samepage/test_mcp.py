import asyncio
import subprocess
import sys
import uuid
from unittest.mock import Mock

import httpx
import httpx2
import pytest
from django.db import OperationalError
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from rag import passages
from rag.models import Passage
from samepage.models import Token
from searchgraph import runs
from tests.browser import session_cookie

PRINTER = {"widgetType": "printer", "state": {"status": "paper jam", "password": "hunter2hunter2"}}


@pytest.fixture
def agent(site):
    """Run `work(client)` in the SDK's client, as a user."""

    def run(user, work, **options):
        headers = {"Authorization": f"Bearer {Token.issue(user, 'Agent')}"}

        async def session():
            async with (
                httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
                Client(streamable_http_client(f"{site.url}/api/mcp", http_client=http), **options) as client,
            ):
                return await work(client)

        return asyncio.run(session())

    return run


@pytest.fixture
def call(agent):
    return lambda user, name, **arguments: agent(user, lambda client: client.call_tool(name, arguments))


def publish(client, body):
    tab = str(uuid.uuid4())
    client.put(f"/api/tabs/{tab}/widgets/main", json=body).raise_for_status()
    return tab


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_old_and_new_clients_find_only_tools_that_read(agent, owner, mode):
    async def work(client):
        return (await client.list_tools()).tools, await client.call_tool("read_screen", {})

    tools, sight = agent(owner, work, mode=mode)
    assert {tool.name for tool in tools} == {"read_screen", "search_ui_history", "search", "list_collections"}
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert sight.structured_content["summary"] == "The user has no tab open."


def test_the_screen_is_the_tab_that_changed_last(call, api, owner, stranger):
    client = api(owner)
    first = publish(client, PRINTER)
    second = publish(client, {"widgetType": "cart", "state": {"items": 2}})
    client.put(f"/api/tabs/{first}/widgets/tray", json={"widgetType": "tray", "state": {"sheets": 40}})
    sight = call(owner, "read_screen").structured_content
    assert (sight["screen"]["tab"], [other["tab"] for other in sight["otherTabs"]]) == (first, [second])
    assert "paper jam" in sight["summary"]
    assert "hunter2" not in str(sight)
    assert call(owner, "read_screen", tab=second).structured_content["screen"]["widgets"][0]["state"] == {
        "items": 2
    }
    refused = call(stranger, "read_screen", tab=first)
    assert refused.is_error and "no open tab" in refused.content[0].text


def test_history_is_searched_by_meaning_for_its_owner_alone(call, api, owner, stranger, eventually):
    publish(api(owner), PRINTER)

    def found(user):
        return call(user, "search_ui_history", query="trouble with printing").structured_content["results"]

    assert eventually(lambda: found(owner))[0]["widgetType"] == "printer"
    assert found(stranger) == []


def test_a_search_of_notes_gives_titles_and_no_text(call, owner, stranger):
    text = "The spare key is under the geranium."
    passages.put([Passage(user=owner, source="notes", key="1", title="House", text=text, meta={"url": "/"})])
    found = call(owner, "search", query="spare key", collection="notes")
    assert [result["title"] for result in found.structured_content["results"]] == ["House"]
    assert "geranium" not in found.model_dump_json()
    assert call(stranger, "search", query="spare key", collection="notes").structured_content["results"] == []


def test_an_unknown_collection_is_explained(call, owner):
    listed = call(owner, "list_collections").structured_content["collections"]
    assert "notes" in [collection["name"] for collection in listed]
    refused = call(owner, "search", query="anything", collection="nowhere")
    assert refused.is_error and "no collection" in refused.content[0].text


def test_an_outage_is_explained(client, owner, monkeypatch):
    monkeypatch.setattr(runs, "collections", Mock(side_effect=OperationalError("at /run/secret.sock")))
    headers = {"Authorization": f"Bearer {Token.issue(owner, 'Agent')}", "Accept": "application/json"}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_collections"}}
    reply = client.post("/api/mcp", body, "application/json", headers=headers)
    assert "Try again shortly" in reply.text and "secret.sock" not in reply.text


def test_only_a_token_opens_it(site, owner):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    cookie = session_cookie(owner, site.url)
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"{cookie['name']}={cookie['value']}"}):
        reply = httpx.post(f"{site.url}/api/mcp", json=ping, headers=headers, trust_env=False)
        assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_web_process_starts_without_any_sdk():
    script = "import sys, samepage.asgi, samepage.urls; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"mcp", "openai", "anthropic", "pydantic_ai"} & set(loaded.split())

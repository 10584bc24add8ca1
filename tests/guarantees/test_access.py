"""Every route, socket message and action, tried by a stranger who knows the owner's ids, and by nobody."""

import io
import uuid
import zipfile

import httpx
import orjson
import pytest
from django.conf import settings
from django.contrib import admin
from django.test import Client
from django.urls import reverse
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from personas.models import InboxItem
from samepage.models import Token
from samepage.routing import CONSUMERS
from samepage_core.models import Notice
from tests.browser import session_cookie

from . import surface
from .accounts import MARK, PRIVATE, is_settled, rows_of

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
PUBLIC = {"healthz", "api/docs", "api/openapi.json", "accounts/sign-in/", "client.js", "embed/"}
PUBLIC |= {"diagnosis/"}
PLACEHOLDERS = {"secret": "unknown", "object_id": 1, "content_type_id": 1, "version": "0", "name": "none.js"}
UNSTEADY = {"expires_at": None, "last_login": None}
FAULTS = ("Something went wrong", "could not be saved")


@pytest.fixture
def untouched(account):
    def contents():
        rows = {
            model: rows
            for model, rows in rows_of(account.user.pk).items()
            if model not in (Notice, InboxItem)
        }
        return {model: [repr(row | UNSTEADY) for row in own.values()] for model, own in rows.items()}

    before = contents()
    yield
    assert contents() == before


def bodies(account):
    tab = str(account.names["tab"])
    questions = [
        "What am I looking at?",
        "What are my plans?",
        "What did I do earlier?",
        "Find my note on plans",
    ]
    message = {"id": "1", "role": "user", "content": questions[0]}
    return {
        "api/ask": [{"question": question, "tab": tab} for question in questions],
        "api/search": [{"query": "Plans", "collection": name} for name in ("notes", "history")],
        "api/tabs/<tab>/widgets/<instance>": [{"widgetType": "plans", "state": {}}],
        "api/ui-state/history": [{"paused": True}],
        "api/agui": [{"threadId": tab, "runId": "1", "messages": [message], "forwardedProps": {"tab": tab}}],
    }


def requests(account, routes, methods=METHODS):
    values, known = account.ids | account.names | PLACEHOLDERS, bodies(account)
    for route in routes:
        for method in methods:
            for body in [None] if method in ("GET", "DELETE") else known.get(route, [{}]):
                query = {"q": "Plans", "game": account.ids["game_id"]}
                yield (
                    route,
                    {"method": method, "url": surface.path_of(route, values), "params": query, "json": body},
                )


def text_of(reply):
    if not zipfile.is_zipfile(file := io.BytesIO(reply.content)):
        return reply.text
    with zipfile.ZipFile(file) as archive:
        return str([(name, archive.read(name)) for name in archive.namelist()])


def browser_of(user, url):
    """With a valid CSRF token, so that a refusal is about who is asking."""
    cookies = {settings.CSRF_COOKIE_NAME: "a" * 32}
    if user:
        cookies[settings.SESSION_COOKIE_NAME] = session_cookie(user, url)["value"]
    return httpx.Client(
        base_url=url, cookies=cookies, headers={"X-CSRFToken": "a" * 32}, timeout=60, trust_env=False
    )


def site_routes():
    return [route for route in surface.routes() if not route.startswith(("admin/", "accounts/sign-out/"))]


def test_nobody_gets_anything_but_the_public_routes(account, site, untouched):
    with browser_of(None, site.url) as http:
        for route, request in requests(account, set(site_routes()) - PUBLIC):
            reply = http.request(**request)
            sent_to_sign_in = "/sign-in/" in reply.headers.get("Location", "")
            assert sent_to_sign_in or reply.status_code in {401, 404, 405, 410}, (route, request["method"])
            assert MARK not in reply.text


def test_the_owner_is_shown_what_the_stranger_must_not_be(account):
    routes = ["api/tabs/<tab>/context", "api/ui-state/search", "api/ui-state/history", "api/memories"]
    routes += ["api/messages", "api/search/runs/<query_id>", "api/chess/export", "api/workspaces/export"]
    for route, request in requests(account, routes, ["GET"]):
        assert MARK in text_of(account.http.request(**request)), route


@pytest.mark.parametrize("credential", ["cookie", "token"])
def test_a_stranger_reads_and_changes_nothing_by_any_route(account, site, stranger, untouched, credential):
    with browser_of(stranger if credential == "cookie" else None, site.url) as http:
        if credential == "token":
            http.headers["Authorization"] = f"Bearer {Token.issue(stranger, 'Test')}"
        for route, request in requests(account, site_routes()):
            reply = http.request(**request)
            assert reply.status_code < 500, (route, request["method"])
            assert MARK not in text_of(reply), (route, request["method"])


def test_no_route_takes_a_cookie_without_its_csrf_token(account, site, untouched):
    with browser_of(account.user, site.url) as http:
        del http.headers["X-CSRFToken"]
        routes = [route for route in site_routes() if route not in {"api/docs", "api/openapi.json"}]
        for route, request in requests(account, routes, METHODS[1:]):
            assert http.request(**request).status_code in {401, 403, 404, 405}, (route, request["method"])


@pytest.mark.parametrize("kind", surface.kinds())
def test_a_stranger_reads_and_changes_nothing_by_any_action(
    account, stranger, open_tab, untouched, unhurried, kind
):
    # The owner's tab id too: it is scoped to its user.
    tab = open_tab(stranger, f'{{% widget "{kind}" %}}', key=account.tab.key)
    texts = ["Plans", account.placement, str(account.ids["note_id"]), "notes", "history"]
    for action, args in surface.calls(kind, list(account.ids.values()), texts, {"version": 1}):
        refusal = surface.attempt(tab, kind, action, args)
        assert not any(fault in refusal for fault in FAULTS), (action, args)
        assert MARK not in refusal + tab.html + str(tab.effects), (action, args)
    tab.wait_for(lambda: is_settled(stranger))
    assert MARK not in tab.html + str([list(rows.values()) for rows in rows_of(stranger.pk).values()])


@pytest.mark.parametrize("route", CONSUMERS)
def test_nobody_gets_a_word_from_any_socket(account, site, route, untouched):
    mount = {"type": "mount", "tab": account.tab.key, "page": uuid.uuid4().hex, "widgets": []}
    with connect(f"{site.url.replace('http', 'ws')}/{route}", proxy=None) as socket:
        with pytest.raises(ConnectionClosed) as closed:
            socket.send(orjson.dumps(mount), text=True)
            while True:
                assert orjson.loads(socket.recv(20)).keys() <= {"type", "error", "detail"}
        assert 4000 < closed.value.rcvd.code < 4500


def test_the_admin_is_for_staff_alone(stranger):
    for user in (None, stranger):
        client = Client()
        if user:
            client.force_login(user)
        for route in surface.routes():
            if route.startswith("admin/"):
                values = dict.fromkeys(surface.PARAMETER.findall(route), 1)
                assert client.get(surface.path_of(route, values)).status_code in {302, 405}, route


def admin_pages(make_user, user):
    """The list of every registered model, and the page of each of the user's rows."""
    client = Client()
    client.force_login(make_user("admin", is_staff=True, is_superuser=True))
    for model, rows in rows_of(user.pk).items():
        if admin.site.is_registered(model):
            name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
            details = [reverse(f"{name}_change", args=[row.pk]) for row in rows.reverse()[:8]]
            for url in [f"{reverse(f'{name}_changelist')}?q={user.get_username()}", *details]:
                reply = client.get(url)
                assert reply.status_code == 200, url
                yield url, reply.text


def test_the_admin_shows_no_note_body_private_field_or_credential(account, make_user):
    digests = list(Token.objects.filter(user=account.user).values_list("digest", flat=True))
    pages = dict(admin_pages(make_user, account.user))
    assert any(MARK in text for text in pages.values())
    assert not [url for url, text in pages.items() if any(hidden in text for hidden in [PRIVATE, *digests])]

"""A tab's real socket: what closes it, and what must not."""

import uuid
from contextlib import contextmanager

import orjson
import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from samepage.models import Token
from widgets.engine import protocol
from widgets.engine.rendering import Spec

BASKET = Spec("basket", "basket")
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
ARGUMENTS = st.dictionaries(
    st.sampled_from(["name", "quantity", "extra", "gift_message", "card"]), JSON, max_size=2
)
COMMANDS = st.fixed_dictionaries(
    {"type": st.just("command"), "widget": st.just("basket") | JSON, "args": ARGUMENTS | JSON}
    | {"action": st.sampled_from(["add", "attach", "write", "pay", "load", "__init__"])}
)
VIEWS = st.fixed_dictionaries(
    {"type": st.just("view")},
    optional={"path": JSON, "title": st.text(), "hidden": st.lists(st.text()), "focus": st.text()},
)


def exchange(socket, message, wanted):
    socket.send(orjson.dumps(message), text=True)
    while (reply := orjson.loads(socket.recv(30))).get("type") != wanted:
        assert "could not be saved" not in reply.get("error", "")
        if "retryAfter" in reply:
            socket.send(orjson.dumps(message), text=True)
    return reply


@contextmanager
def opened(url, user, headers):
    address, widgets = f"{url.replace('http', 'ws')}/ws/samepage/tab/", [protocol.sign(user.pk, BASKET)]
    with connect(address, additional_headers=headers, proxy=None) as socket:
        mount = {"type": "mount", "tab": uuid.uuid4(), "page": "test", "widgets": widgets}
        exchange(socket, mount, "mounted")
        yield socket


def bearer(user, name="Test"):
    return {"Authorization": f"Bearer {Token.issue(user, name)}"}


@pytest.mark.parametrize("ending", ["sign out", "revoke", "change password", "deactivate", "delete"])
def test_a_loss_of_access_closes_the_socket_that_relied_on_it(web, client, owner, stranger, ending):
    client.force_login(owner)
    cookie = {
        "Cookie": f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"
    }
    spared = owner if ending in ("sign out", "revoke", "change password") else stranger
    with (
        opened(web.url, owner, bearer(owner, "Doomed") if ending == "revoke" else cookie) as doomed,
        opened(web.url, spared, bearer(spared)) as other,
    ):
        owner.is_active = ending != "deactivate"
        if ending == "change password":
            owner.set_password("a new one")
        revoke = Token.objects.filter(user=owner, name="Doomed").delete
        {"sign out": client.logout, "revoke": revoke, "delete": owner.delete}.get(ending, owner.save)()
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                doomed.recv(30)
        assert closed.value.rcvd.code == protocol.SIGNED_OUT
        exchange(other, {"type": "ping"}, "pong")


def test_no_frame_drops_the_socket(web, owner):
    ids = iter(range(1, 10**6))
    with opened(web.url, owner, bearer(owner)) as socket:

        @given(st.binary(max_size=30) | JSON | VIEWS | COMMANDS | COMMANDS)
        def check(frame):
            frame = frame | {"id": next(ids)} if isinstance(frame, dict) else frame
            socket.send(frame if isinstance(frame, bytes) else orjson.dumps(frame))
            assert "basket" in exchange(socket, {"type": "ping"}, "pong")["versions"]

        check()


def test_a_refusal_for_rate_says_when_to_retry(web, owner):
    with opened(web.url, owner, bearer(owner)) as socket:
        for _ in range(20):
            for _ in range(500):
                socket.send('{"type": "ping"}')
            if refusals := [r for r in (orjson.loads(socket.recv(30)) for _ in range(500)) if "error" in r]:
                break
        assert refusals[0] == {"error": "A user may send at most 200 messages a second.", "retryAfter": 1}

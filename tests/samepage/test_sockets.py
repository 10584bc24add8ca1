import asyncio

import pytest
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from channels.testing import WebsocketCommunicator
from django.conf import settings
from django.contrib.sessions.models import Session
from django.http import StreamingHttpResponse
from django.utils import timezone

from samepage.accounts import sockets
from samepage.accounts.sockets import guarded
from samepage.api import streams
from samepage.models import Token
from samepage_core.messaging import loops
from samepage_core.messaging.notices import ACCESS
from samepage_core.models import Notice
from widgets.consumer import TabConsumer
from widgets.engine.protocol import SIGNED_OUT


class WhoAmI(AsyncJsonWebsocketConsumer):
    async def receive_json(self, content):
        await self.send_json([self.scope["user"].pk, await self.scope["still_allowed"]()])


def ask(headers, meanwhile=lambda: None):
    async def talk():
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        socket = WebsocketCommunicator(guarded(WhoAmI.as_asgi()), "/", [(b"host", b"localhost:81"), *encoded])
        try:
            if not (await socket.connect(20))[0]:
                return "refused"
            await asyncio.to_thread(meanwhile)
            await socket.send_json_to({})
            return await socket.receive_json_from(20)
        finally:
            await socket.disconnect()

    return loops.run(talk())


@pytest.mark.parametrize(
    "origin", ["http://localhost:82", "http://localhost", "http://example.test:81", "null"]
)
def test_other_origins_are_refused(origin):
    assert ask({"origin": origin}) == "refused"


def test_nobody_is_let_through_as_anonymous():
    assert ask({"origin": "http://localhost:81"}) == [None, False]


def test_signing_out_ends_a_sessions_access(client, owner):
    client.force_login(owner)
    name = settings.SESSION_COOKIE_NAME
    headers = {"cookie": f"{name}={client.cookies[name].value}"}
    assert ask(headers) == [owner.pk, True]
    assert ask(headers, client.logout) == [owner.pk, False]


def test_a_socket_signs_nobody_out_while_the_secret_key_is_rotated(client, owner, settings):
    client.force_login(owner)
    headers = {"cookie": f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"}
    settings.SECRET_KEY_FALLBACKS = [settings.SECRET_KEY]
    settings.SECRET_KEY = "the next one"
    assert ask(headers) == [owner.pk, True]
    assert client.get("/accounts/").status_code == 200


def test_revoking_ends_a_tokens_access(owner):
    headers = {"authorization": f"Bearer {Token.issue(owner, 'Test')}"}
    assert ask(headers) == [owner.pk, True]
    assert ask(headers, Token.objects.filter(user=owner).delete) == [owner.pk, False]


@pytest.mark.parametrize("ending", ["sign out", "revoke", "change password", "deactivate", "delete"])
def test_every_loss_of_access_is_announced(client, owner, ending):
    client.force_login(owner)
    Token.issue(owner, "Test")
    announced = Notice.objects.filter(user_id=owner.pk, topic=ACCESS)
    assert not announced.exists()
    owner.is_active = ending != "deactivate"
    if ending == "change password":
        owner.set_password("a new one")
    endings = {
        "sign out": client.logout,
        "revoke": Token.objects.filter(user=owner).delete,
        "delete": owner.delete,
    }
    endings.get(ending, owner.save)()
    assert announced.exists()


def test_a_socket_is_closed_if_its_token_goes_just_after_the_handshake(owner):
    headers = [(b"authorization", f"Bearer {Token.issue(owner, 'Test')}".encode())]

    async def revoke_first(scope, receive, send):
        await Token.objects.filter(user=owner).adelete()
        await Notice.objects.filter(user_id=owner.pk).adelete()
        await TabConsumer.as_asgi()(scope, receive, send)

    async def talk():
        socket = WebsocketCommunicator(guarded(revoke_first), "/", headers)
        await socket.connect(20)
        assert await socket.receive_output(20) == {"type": "websocket.close", "code": SIGNED_OUT}
        await socket.disconnect()

    loops.run(talk())


def test_a_silent_socket_is_closed_when_its_session_expires(client, owner, monkeypatch):
    monkeypatch.setattr(sockets, "RECHECK_SECONDS", 0.05)
    client.force_login(owner)
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"
    session = Session.objects.filter(pk=client.session.session_key)

    async def talk():
        socket = WebsocketCommunicator(guarded(WhoAmI.as_asgi()), "/", [(b"cookie", cookie.encode())])
        await socket.connect(20)
        assert await socket.receive_nothing(0.3)
        await session.aupdate(expire_date=timezone.now())
        assert await socket.receive_output(20) == {"type": "websocket.close", "code": SIGNED_OUT}
        await socket.send_json_to({})
        await socket.wait(20)
        assert socket.output_queue.empty()

    loops.run(talk())


def test_a_stream_ends_with_an_error_when_its_token_is_revoked(rf, owner, monkeypatch):
    monkeypatch.setattr(streams, "RECHECK_SECONDS", 0)
    request = rf.post("/", headers={"Authorization": f"Bearer {Token.issue(owner, 'Test')}"})
    request.auth = owner

    async def events():
        yield "before"
        await Token.objects.filter(user=owner).adelete()
        yield "after"

    @streams.guarded
    async def view(request):
        return StreamingHttpResponse(events(), content_type="text/event-stream")

    async def listen():
        return [event async for event in await view(request)]

    assert loops.run(listen()) == [b"before", streams.LAST_EVENT]

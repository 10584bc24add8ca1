"""What the browser may send on a tab's socket, and how replies are framed."""

from typing import Annotated, Literal
from uuid import UUID

import orjson
from django.core import signing
from django.utils.translation import gettext
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from samepage_core.errors import Refused, TooFast, TooLarge
from samepage_core.rates import Rate
from samepage_core.users import UserId
from uistate.options import options
from uistate.store.limits import refuse_nul

from ..actions import explain
from .rendering import Spec

SIGNED_OUT = 4401
SUPERSEDED = 4409
REFUSED = 4422
# The WebSocket standard's 1013, "try again later", is not one that daphne lets an application send.
TRY_AGAIN = 4503

# At four bytes each, these still fit daphne's default limit of 1 MiB, which also applies to what it sends.
PIECE_CHARS = 250_000
CONTINUED = "+"
BURST_SECONDS = 2

_messages = Rate("messages", BURST_SECONDS, shared=False)

Reply = dict[str, object]
Name = Annotated[str, Field(max_length=200)]


class View(BaseModel):
    type: Literal["view"] = "view"
    path: str = ""
    title: str = ""
    hidden: Annotated[list[Name], Field(max_length=5000)] = []
    focus: Name = ""
    time_zone: Name = ""
    language: Name = ""


class Mount(BaseModel):
    type: Literal["mount"]
    tab: UUID
    page: Name
    widgets: list[str]
    # False on a reconnect: the tags' parameters were applied when the page loaded, and may have moved on.
    fresh: bool = True
    # The one that the page was rendered in. The view's is the browser's own.
    language: Name = ""
    view: View = View()


class Command(BaseModel):
    type: Literal["command"]
    id: Annotated[int, Field(gt=0, lt=2**53, strict=True)]
    # The id that it had before it waited for its widget to load, which stays its idempotency key.
    first_id: int | None = None
    widget: Name
    # Of the widget as its user saw it. Without one, the command is for whatever has the id.
    stamp: Name | None = None
    action: Name
    args: dict[str, object] = {}
    via: Literal["click", "input", "submit", "key", "persona"] = "click"


class Ping(BaseModel):
    type: Literal["ping"]


Message = Mount | Command | View | Ping
_message: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def count_message(user_id: UserId) -> None:
    """A user's sockets in this process share one allowance."""
    rate = options().MAX_COMMANDS_PER_SECOND
    if _messages.use(user_id, rate * BURST_SECONDS):
        raise TooFast(gettext("A user may send at most %(most)s messages a second.") % {"most": rate})


def parse(frame: bytes) -> Message:
    if len(frame) > (most := options().MAX_MESSAGE_BYTES):
        raise TooLarge(gettext("A message may be at most %(most)s bytes.") % {"most": f"{most:,}"})
    refuse_nul(frame)
    try:
        return _message.validate_json(frame)
    except ValidationError as error:
        if error.errors()[0]["type"] == "union_tag_invalid":
            raise Refused("A message's type must be mount, command, view or ping.") from None
        raise Refused(f"This message is not valid. {explain(error).removeprefix(': ')}") from None


def frames(reply: Reply) -> list[str]:
    """A large reply goes in marked pieces, and then its closing brace, which no mark can be mistaken for."""
    text = orjson.dumps(reply).decode()
    if len(text) <= PIECE_CHARS:
        return [text]
    body, brace = text[:-1], text[-1]
    pieces = [CONTINUED + body[start : start + PIECE_CHARS] for start in range(0, len(body), PIECE_CHARS)]
    return [*pieces, brace]


def _signer(user_id: UserId) -> signing.Signer:
    return signing.Signer(salt=f"samepage.widget.{user_id}")


def sign(user_id: UserId, spec: Spec) -> str:
    """A socket mounts only what a page rendered for its user, so the view's own access checks hold."""
    return _signer(user_id).sign_object(
        [spec.kind, spec.instance, spec.label, spec.params.decode()], compress=True
    )


def unsign(user_id: UserId, signed: str) -> Spec:
    try:
        kind, instance, label, params = _signer(user_id).unsign_object(signed)
    except signing.BadSignature:
        raise Refused(gettext("This page was made for another user. Reload it.")) from None
    return Spec(kind, instance, label, params.encode())

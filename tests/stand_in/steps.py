import threading
from dataclasses import dataclass, field


@dataclass
class Say:
    """Streamed word by word. With `gate`, all but the first word wait until it is set."""

    text: str
    gate: threading.Event | None = None


@dataclass
class Cut(Say):
    """The connection drops after the text, with no end to the stream."""


@dataclass
class End(Say):
    """The text ends with this stop reason, in the protocol's own words. With None, the stream just closes."""

    reason: str | None = None


@dataclass
class Call:
    name: str
    args: dict = field(default_factory=dict)


@dataclass
class Fail:
    """Any reply at all. The default body is an error that echoes the key."""

    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


@dataclass
class Hang:
    """Silence, until `gate` is set or the run ends."""

    gate: threading.Event = field(default_factory=threading.Event)

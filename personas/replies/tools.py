"""What a language model may call. Every tool reads only the asking user's data, and none changes anything."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import orjson

from rag import states
from rag.context import clipped
from rag.prompt import fitting, quote
from samepage_core.errors import Refused
from samepage_core.schemas import Text
from searchgraph import runs
from uistate import history
from widgets.actions import Action
from widgets.proposals import Offer

from ..keyless.past import told
from ..lookup import catalog, finding
from ..turns import Call, Reply, Turn
from . import briefing

RESULT_TOKENS = 700
OFFER_TOKENS = 900
MAX_PROPOSALS = 3


def _lines(lines: list[str], nothing: str) -> str:
    return "\n".join(fitting(lines, RESULT_TOKENS)) or nothing


class Toolbox:
    """The tools of one reply. Links and proposals that they come up with go into `reply`."""

    def __init__(self, turn: Turn, reply: Reply) -> None:
        self.turn, self.reply = turn, reply
        self.shown = 0
        self.fetched = False
        self.handlers: dict[str, Callable[[dict[str, Any]], str]] = {}
        self.askers = {tool.name: tool.model_dump() for tool in turn.given.tools}
        self.definitions = [*self._own(), *self._offered(), *self.askers.values()]

    def _own(self) -> Iterator[dict[str, Any]]:
        own: list[Callable[..., str]] = [
            Toolbox.need_context,
            Toolbox.retrieve_from_app,
            Toolbox.read_widget,
            Toolbox.ui_history,
        ]
        if catalog.names():
            own.append(Toolbox.search_catalog)
        for method in own:
            if (name := method.__name__) not in self.askers:
                action = Action(method, personas=True)  # type: ignore[arg-type]
                self.handlers[name] = partial(self._run, method, action)
                schema = action.arguments.model_json_schema()
                yield {"name": name, "description": inspect.getdoc(method), "parameters": schema}

    def _offered(self) -> Iterator[dict[str, Any]]:
        room = OFFER_TOKENS
        for number, offer in enumerate(self.turn.offers, 1):
            name = f"propose_{number}_{offer.name}".encode("ascii", "ignore").decode()[:64]
            description = f"In {quote(offer.label)}: {offer.description}"
            definition = {"name": name, "description": description, "parameters": offer.schema}
            if (room := room - briefing.tokens_of([definition])) < 0:
                return
            self.handlers[name] = partial(self._propose, offer)
            yield definition

    def call(self, name: str, args: dict[str, Any]) -> str:
        try:
            return self.handlers[name](args) if name in self.handlers else "There is no such tool."
        except Refused as refusal:
            return f"Refused: {refusal}"

    def _run(self, method: Callable[..., str], action: Action, args: dict[str, Any]) -> str:
        return method(self, **action.validate(args))

    def _propose(self, offer: Offer, args: dict[str, Any]) -> str:
        aimed = offer.aim(args, self.turn.text)
        offer.checked(aimed)
        if (call := Call(offer.instance, offer.name, aimed)) not in self.reply.calls:
            if len(self.reply.calls) == MAX_PROPOSALS:
                raise Refused("That is enough proposals for one reply.")
            self.reply.calls.append(call)
        return (
            f"Proposed {quote(offer.in_words(aimed)[:500])}. It has not run: the user must approve it first."
        )

    def _link(self, links: list[dict[str, str]]) -> None:
        self.reply.links += [link for link in links if link["url"] and link not in self.reply.links]

    def need_context(self) -> str:
        """Fetch older messages of this conversation. Works once."""
        if self.fetched:
            raise Refused("You have fetched them already.")
        self.fetched = True
        older = self.turn.earlier[self.shown : self.shown + 60]
        lines = [f"{message.author}: {clipped(message.text, 80, quoted=True)}" for message in older]
        return "\n".join(fitting(lines, 2 * RESULT_TOKENS)[::-1]) or "There is nothing older."

    def retrieve_from_app(self, query: Text) -> str:
        """Find the user's notes, widgets and dashboards by name or meaning."""
        room, found = self.turn.room, finding.find(self.turn.user_id, query[:500], 3)
        self._link([finding.link_to(passage) for passage in found])
        lines = []
        for passage in found:
            lines.append(f"{finding.kind_of(passage)} {quote(passage.title)}, id {quote(passage.key)}")
            if passage.source == finding.NOTES and (room.notes_allowed or passage.key in room.attached):
                lines[-1] += f": {clipped(passage.text, RESULT_TOKENS / len(found) - 80, quoted=True)}"
            elif passage.source == finding.NOTES:
                lines[-1] += " (its text is private until the user attaches it)"
        return _lines(lines, "Nothing was found.")

    def read_widget(self, label: Text) -> str:
        """The shared state of a widget on screen, when its summary is not enough."""
        for widget in self.turn.screen.widgets:
            if label.lower() in (widget.label.lower(), widget.widget_type.lower()):
                self.reply.widgets.append(widget.instance)
                return clipped(orjson.dumps(widget.state).decode(), RESULT_TOKENS, quoted=True)
        return "No widget on screen has that label."

    def ui_history(self, query: Text = "") -> str:
        """What the user did and what widgets showed earlier. Without a query, the latest."""
        user_id = self.turn.user_id
        if query.strip():
            hits = states.search_history(user_id, query[:500], 8)
            return _lines(
                [f"{h.passage.at:%F %R} UTC {quote(h.passage.text[:300])}" for h in hits], "Nothing."
            )
        entries = history.timeline(user_id).exclude(widget_type="chat")[:12]
        return _lines([f"{e.at:%F %R} UTC {quote(told(e)[:300])}" for e in entries], "Nothing.")

    def search_catalog(self, query: Text) -> str:
        """Search the catalogs of tools. Put limits such as price, interface or hosting in the query."""
        if not (found := catalog.search(self.turn.user_id, query)):
            return "There is no catalog."
        self._link(found.links)
        results = [
            f"{r.title}: {(r.description or '')[:250]} {'; '.join(r.reasons)}"
            for r in runs.results_of(found.state)
        ]
        return _lines([quote(line[:450]) for line in [runs.describe(found.state), *results]], "")

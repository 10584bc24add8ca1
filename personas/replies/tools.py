"""What a language model may call. Every tool reads only the asking user's data, and none changes anything."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial, wraps

import orjson
from pydantic_ai import Tool, ToolDefinition

from rag import state_search
from rag.prompt.text import clipped, fitting, quote
from samepage_core.database.threads import in_thread
from samepage_core.errors import Refused
from samepage_core.schemas import Text
from searchgraph import runs
from uistate import history
from widgets.proposals import Offer

from ..helping import tools as page_tools
from ..keyless.past import told
from ..lookup import catalog, finding
from ..turns import Call, JsonObject, Reply, Turn
from . import briefing

RESULT_TOKENS = 700
OFFER_TOKENS = 900
MAX_PROPOSALS = 3
OLDER_MESSAGES = 60
QUERY_CHARS = 500


def _lines(lines: list[str], nothing: str) -> str:
    return "\n".join(fitting(lines, RESULT_TOKENS)) or nothing


def _threaded(handler: Callable[..., str]) -> Callable[..., Awaitable[str]]:
    """The agent's own threads would keep their database connections."""

    @wraps(handler)
    async def call(**args: object) -> str:
        try:
            return await in_thread(handler, **args)
        except Refused as refusal:
            return f"Refused: {refusal}"

    return call


def described(tool: ToolDefinition) -> JsonObject:
    return {"name": tool.name, "description": tool.description, "parameters": tool.parameters_json_schema}


class Toolbox:
    """The tools of one reply. Links and proposals that they come up with go into `reply`."""

    def __init__(self, turn: Turn, reply: Reply) -> None:
        self.turn, self.reply = turn, reply
        # How many earlier messages the prompt holds, and whether need_context has added to them.
        self.shown = 0
        self.fetched = False
        self.askers = {
            tool.name: ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.parameters
            )
            for tool in turn.given.tools
        }
        # The agent refuses two tools of one name, and an asker may take one of ours.
        self.own = [tool for tool in [*self._reading(), *self._proposing()] if tool.name not in self.askers]

    @property
    def definitions(self) -> list[JsonObject]:
        own = [tool.tool_def for tool in self.own]
        return [described(tool) for tool in [*own, *self.askers.values()]]

    def _reading(self) -> list[Tool]:
        methods: list[Callable[..., str]] = [
            self.need_context,
            self.retrieve_from_app,
            self.read_widget,
            self.ui_history,
        ]
        methods += page_tools.of(self.turn, self.reply)
        if catalog.names():
            methods.append(self.search_catalog)
        return [Tool(_threaded(method), takes_ctx=False, sequential=True) for method in methods]

    def _proposing(self) -> Iterator[Tool]:
        room = OFFER_TOKENS
        for number, offer in enumerate(self.turn.offers, 1):
            name = f"propose_{number}_{offer.name}".encode("ascii", "ignore").decode()[:64]
            description = f"In {quote(offer.label)}: {offer.description}"
            handler = _threaded(partial(self._propose, offer))
            tool = Tool.from_schema(handler, name, description, offer.schema, sequential=True)
            if (room := room - briefing.tokens_of([described(tool.tool_def)])) < 0:
                return
            yield tool

    def _propose(self, offer: Offer, /, **args: object) -> str:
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
        older = self.turn.earlier[self.shown : self.shown + OLDER_MESSAGES]
        lines = [f"{message.author}: {clipped(message.text, 80, quoted=True)}" for message in older]
        return "\n".join(fitting(lines, 2 * RESULT_TOKENS)[::-1]) or "There is nothing older."

    def retrieve_from_app(self, query: Text) -> str:
        """Find the user's notes, widgets and dashboards by name or meaning."""
        found = finding.find(self.turn.user_id, query[:QUERY_CHARS], 3)
        notes = [passage.key for passage in found if passage.source == finding.NOTES]
        readable = finding.readable(self.turn.room_now(), notes)
        self.turn.notes_read |= readable
        self._link([finding.link_to(passage) for passage in found])
        lines = []
        for passage in found:
            lines.append(f"{finding.kind_of(passage)} {quote(passage.title)}, id {quote(passage.key)}")
            if passage.source == finding.NOTES and passage.key in readable:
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
            hits = state_search.search_history(user_id, query[:QUERY_CHARS], 8)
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

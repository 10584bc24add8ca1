from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from django.utils import timezone
from pydantic import Field

from rag.passages import HISTORY
from samepage_core.english import text
from samepage_core.messaging import workers
from uistate import history
from widgets import Context, Loaded, Problem, Refused, Shared, Widget, action

from .. import personal, runs, wording
from ..models import PRIVATE, Run
from ..profiles import MAX_QUERY_CHARS, STARTER, SearchRequest
from ..state import Profile, SearchState
from . import display

View = Literal["results", "comparison", "trace"]

PAGE = 8
MOST = 48
COMPARED = 4
EXAMPLES = [
    "self-hosted chat under $10 a month, not Slack",
    "Notion vs Obsidian",
    "free alternative to Photoshop",
]


class Search(
    Widget,
    kind="search",
    label="Search",
    icon="search",
    template="samepage/search/widget.html",
    assets=["samepage/search/search.css"],
    watches=[runs.TOPIC, history.TOPIC],
):
    query: Shared[str] = ""
    collection: Shared[str] = STARTER
    status: Shared[Literal["idle", "searching", "done", "failed"]] = "idle"
    result_count: Shared[int | None] = None
    top_result: Shared[str | None] = None
    results: Shared[list[dict[str, str]]] = []
    filters: Shared[list[str]] = []
    comparing: Shared[list[str]] = []
    notices: Shared[list[str]] = []
    view: Shared[View] = "results"

    profile: Profile = "advanced"
    limit: int = PAGE
    # The latest search, and the latest one that has finished and stays up meanwhile.
    asked_id: UUID | None = None
    shown_id: UUID | None = None
    asked_at: datetime | None = None
    # Part of the input's id: a new one replaces text that the user is typing in.
    revision: int = 0

    choices: Loaded[list[runs.Listed]] = []
    preferences: Loaded[personal.Preferences] = Field(default_factory=personal.Preferences)
    search: Loaded[SearchState | None] = None
    rows: Loaded[list[display.Row]] = []

    def load(self, ctx: Context) -> None:
        self.choices = ctx.once(runs.collections)
        self.preferences = ctx.once(personal.preferences, ctx.user.pk)
        names = [choice.name for choice in self.choices]
        if self.collection not in names:
            self.collection, self.asked_id = names[0], None
        kept = Run.objects.filter(user=ctx.user, pk__in=filter(None, [self.asked_id, self.shown_id]))
        own: dict[UUID | None, Run] = {run.pk: run for run in kept}
        if self.asked_id and history.began_after(ctx.user.pk, self.asked_at):
            # A query from before an erasure, or from a pause, must not be written into history now.
            self.query, self.asked_id, self.revision = "", None, self.revision + 1
        asked = (own.get(self.asked_id) or self._ask(ctx)) if self.query.strip() else None
        shown = own.get(self.shown_id) if asked and asked.waiting else asked
        self.shown_id, self.search = (shown.pk, shown.state) if shown else (None, None)
        self.rows = (
            display.rows(ctx.user, self.search, wording.results_of(self.search)) if self.search else []
        )
        if not asked:
            self.status = "idle"
        elif asked.waiting:
            self.status = "searching"
        else:
            self.status = "failed" if asked.refusal else "done"
        self._share(asked.refusal if asked else "")

    def _ask(self, ctx: Context) -> Run:
        request = SearchRequest.checked(
            query=self.query,
            collection=self.collection,
            limit=self.limit,
            profile=self.profile,
            session_id=str(ctx.tab),
        )
        run = runs.ask(ctx.user.pk, request, waiting=True)
        workers.enqueue(runs.finish, str(run.pk))
        self.asked_id, self.asked_at = run.pk, timezone.now()
        return run

    def _share(self, refusal: str) -> None:
        """Titles and prices only: an excerpt of a note is for its owner's eyes."""
        self.results = [
            {"name": row.result.title[:200]} | ({"price": row.price} if row.price else {})
            for row in self.rows
        ]
        self.result_count = len(self.rows) if self.search else None
        self.top_result = self.results[0]["name"] if self.results else None
        self.filters = wording.applied_filters(self.search) if self.search else []
        pinned = [row.result.title for row in self.rows if row.result.metadata.get("pinned")]
        self.comparing = pinned if len(pinned) > 1 else []
        notices = wording.notices_of(self.search) if self.search else []
        self.notices = [refusal] if refusal else notices

    def _again(self, ctx: Context, limit: int = PAGE) -> None:
        """`load` follows every action that takes `ctx`, and starts the search."""
        if self.asked_id:
            Run.objects.filter(user=ctx.user, pk=self.asked_id, waiting=True).delete()
        self.asked_id, self.limit = None, limit

    @action
    def enter(self, ctx: Context, query: str) -> None:
        if len(query) > MAX_QUERY_CHARS:
            raise Refused(f"A query may have {MAX_QUERY_CHARS:,} characters at most.")
        self.query = query
        self._again(ctx)

    @action(personas=True)
    def look_for(self, ctx: Context, query: str) -> None:
        """Put a query in the search box and run it."""
        self.enter(ctx, query)
        self.revision += 1

    @action
    def choose(self, ctx: Context, collection: Annotated[str, Field(max_length=100)]) -> None:
        self.collection, self.shown_id = collection, None
        self._again(ctx)

    @action
    def drop(self, ctx: Context, start: int, end: int) -> None:
        """Take a chip's words out of the query, which may have been typed on since the chip was made."""
        chipped = self.search.query.original_query if self.search else ""
        words = chipped[start:end]
        at = start if self.query[start:end] == words else self.query.find(words)
        if words and at >= 0:
            self.look_for(ctx, wording.without(self.query, at, at + len(words)))

    @action
    def more(self, ctx: Context) -> None:
        self._again(ctx, min(self.limit + 2 * PAGE, MOST))

    @action
    def show(self, view: View) -> None:
        self.view = view

    @action
    def opened(self, ctx: Context, record: str) -> None:
        personal.click(ctx.user.pk, self.collection, record)

    @action
    def prefer(self, ctx: Context, profile: Profile, favorites: str = "", personalize: bool = False) -> None:
        values = [value.strip()[:100] for value in favorites.split(",") if value.strip()]
        personal.prefer(ctx.user.pk, personal.Preferences(personalize=personalize, favorites=values[:20]))
        self.profile = profile
        self._again(ctx)
        ctx.toast("Saved your search preferences.")

    @action
    def forget(self, ctx: Context) -> None:
        personal.forget_clicks(ctx.user.pk)
        self._again(ctx)
        ctx.toast("Forgot the results that you opened.")

    def summary(self) -> str:
        place = (
            f"the user's {self.collection}"
            if self.collection in PRIVATE
            else f"the {self.collection} catalog"
        )
        if self.status == "idle":
            return f"Search of {place}, with nothing typed yet"
        if self.collection == HISTORY:
            # A summary becomes history, where it would outlive the entries that it repeats.
            return f"Search of {place}"
        if self.status == "searching":
            return f"Searching {place} for “{self.query}”"
        names = text.listing([result["name"] for result in self.results[:5]])
        found = f"{self.result_count} results, led by {names}" if names else "no results"
        filters = f" with filters {', '.join(self.filters)}" if self.filters else ""
        return " ".join([f"Search of {place} for “{self.query}”{filters}: {found}.", *self.notices])

    def problems(self) -> list[Problem]:
        if self.status != "failed":
            return []
        return [
            Problem(key="failed", message=" ".join(self.notices), advice="Press Enter in the search box.")
        ]

    @property
    def choice(self) -> runs.Listed:
        return next(choice for choice in self.choices if choice.name == self.collection)

    @property
    def examples(self) -> list[str]:
        return EXAMPLES if self.collection == STARTER else []

    @property
    def has_more(self) -> bool:
        return len(self.rows) == self.limit < MOST

    @property
    def compared(self) -> list[display.Row]:
        return self.rows[: len(self.comparing) or COMPARED]

    @property
    def table(self) -> list[tuple[str, list[str]]]:
        return display.comparison([row.result for row in self.compared])

    @property
    def steps(self) -> list[display.Step]:
        return list(display.steps(self.search)) if self.search else []

    @property
    def edges(self) -> list[display.Edge]:
        return list(display.edges(self.search)) if self.search else []

"""The search graph: which stage follows which, and what is recorded around each."""

from collections.abc import Callable
from functools import cache, partial

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langsmith import tracing_context

from rag import embeddings
from samepage_core.english import text
from samepage_core.schemas import Camel
from samepage_core.users import UserId

from .index import sources
from .profiles import SearchRequest
from .stages import cache as recent
from .stages import completion, context, execution, intent, planning, results, signals
from .stages.work import Work, recovering
from .state import STAGES, Checkpoint, Configuration, Log, Metadata, Query, SearchState, Stopwatch, storage
from .state.retrieval import CompletionMetadata, CompletionPerformance, Recovery

Stage = Callable[[SearchState, Work], Camel | None]


def _widen(state: SearchState, work: Work) -> None:
    work.widenings += 1
    work.decide("widen", "Widened the search", "Too few records were close enough. Every filter still holds")


# Each node, and what the search does if it fails.
NODES: dict[str, tuple[Stage, str | None]] = {
    "cache": (recent.restore, "ran afresh"),
    "signals": (signals.run, "read the query as plain words and applied no constraint"),
    "intent": (intent.run, "went on without it"),
    "context": (context.run, "went on without related records"),
    "planning": (planning.run, "used the default plan"),
    "execution": (execution.run, None),
    "results": (results.run, None),
    "widen": (_widen, None),
    "completion": (completion.run, "was not personalised"),
}


def _node(name: str, state: SearchState, runtime: Runtime[Work]) -> dict[str, object]:
    stage, strategy = NODES[name]
    work = runtime.context
    watch = Stopwatch()
    earlier_errors = len(state.errors)
    part = None
    with recovering(state, name, strategy):
        part = stage(state, work)
    if part is not None:
        setattr(state, name, part)
    timings, debug = state.metadata.performance.node_timings, state.metadata.debug
    timings[name] = round(timings.get(name, 0) + watch.total(), 2)
    debug.node_id = name
    debug.execution_path.append(name)
    if part:
        saved = part.model_dump() if work.settings.tracing else {"stored": f"state.{name}"}
        debug.checkpoints.append(Checkpoint(node=name, state={name: saved}))
    if len(state.errors) > earlier_errors:
        debug.logs.append(Log(node=name, level="error", message=f"Failed in {name}"))
    else:
        debug.logs.append(Log(node=name, level="info", message=f"Ran {name}"))
    return dict(state)


def _wanted(name: str, state: SearchState, work: Work) -> bool:
    """Stages are lazy: one runs only if something will read its part."""
    if name in state.optimization_hints.skip_stages:
        work.decide(name, "Skipped", "A hint asked for it")
        return False
    if name in ("intent", "context") and work.out_of_time:
        work.decide(name, "Skipped", "The time limit has passed")
        return False
    if name == "context":
        return work.settings.enrichment or bool(work.reading.referenced)
    return name != "results" or state.execution is not None


def _after(name: str, state: SearchState, runtime: Runtime[Work]) -> str:
    work = runtime.context
    if name == START and state.optimization_hints.use_cache:
        return "cache"
    if (
        name == "results"
        and results.too_few(state, work)
        and work.widenings < work.settings.max_widenings
        and not work.out_of_time
    ):
        return "widen"
    ahead = STAGES[STAGES.index(name) + 1 :] if name in STAGES else STAGES
    if work.cached or not text.WORD.search(state.query.original_query):
        ahead = STAGES[-1:]
    return next((stage for stage in ahead if _wanted(stage, state, work)), END)


@cache
def compiled() -> CompiledStateGraph[SearchState, Work]:
    graph = StateGraph(SearchState, context_schema=Work)
    for name in NODES:
        graph.add_node(name, partial(_node, name))
    for name in (START, "cache", *STAGES[:-1]):
        graph.add_conditional_edges(name, partial(_after, name), [*NODES, END])
    graph.add_edge("widen", "execution")
    graph.add_edge("completion", END)
    return graph.compile()


def _finish(state: SearchState, work: Work) -> None:
    performance = state.metadata.performance
    performance.cache_hit_rate = float(work.cached)
    if state.optimization_hints.use_cache and state.results and not work.cached and not state.errors:
        recent.keep(state, work)
    performance.total_execution_time = work.watch.total()
    if done := state.completion:
        path = state.metadata.debug.execution_path
        shortcuts = ["cache"] if work.cached else []
        if state.execution and state.execution.approximate:
            shortcuts.append("approximate index")
        if not work.cached:
            shortcuts += [f"skipped {stage}" for stage in STAGES if stage not in path]
        done.completed = all(error.recovered for error in state.errors)
        done.performance = CompletionPerformance(
            total_time=performance.total_execution_time,
            bottleneck=max(performance.node_timings, key=performance.node_timings.__getitem__),
            optimizations=shortcuts,
        )
        errors = [Recovery(**dict(error)) for error in state.errors]
        done.metadata = CompletionMetadata(nodes_executed=path[1:], decisions=work.decisions, errors=errors)
    storage.fit(state)


def run(user_id: UserId | None, request: SearchRequest, model: str | None = None) -> SearchState:
    watch, settings = Stopwatch(), request.settings()
    source = sources.open_source(user_id, request.collection, model or embeddings.active_model())
    work = Work(user_id, request, settings, source, watch)
    about = {"collection": request.collection, "records": source.index.size, "model": source.model}
    configuration = Configuration(
        profile=request.profile,
        overrides=request.overrides.model_dump(exclude_unset=True),
        features={name: value for name, value in settings.model_dump().items() if isinstance(value, bool)},
    )
    state = SearchState(
        query=Query(
            original_query=request.query, user_id=str(user_id), session_id=request.session_id, context=about
        ),
        metadata=Metadata(configuration=configuration),
        optimization_hints=request.hints,
    )
    state.metadata.debug.logs.append(Log(node="start", message="State initialized"))
    state.metadata.performance.node_timings["start"] = watch.total()
    # Otherwise an environment variable meant for another program would send queries to LangSmith.
    with tracing_context(enabled=False):
        state = SearchState(**compiled().invoke(state, context=work))
    _finish(state, work)
    return state

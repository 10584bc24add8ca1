import pytest

from rag import embeddings, passages
from rag.models import Passage
from samepage_core import upkeep
from samepage_core.errors import NotFound, Refused
from searchgraph import graph, personal, runs
from searchgraph.models import Alert, Run
from searchgraph.profiles import SearchRequest
from searchgraph.state import STAGES, health


@pytest.fixture
def search(owner, tools):
    return lambda query, user=owner, **fields: runs.run(
        user.pk, SearchRequest(query=query, **{"collection": tools, **fields})
    )


def ids(state):
    return [result.id for result in runs.results_of(state)]


def path(state):
    return state.metadata.debug.execution_path


def fail(*args):
    raise RuntimeError("broken")


def test_every_stage_fills_its_part(search):
    state = search("self-hosted chat under $10 a month, not Slack")
    assert set(ids(state)) == {"zulip", "element"}
    assert path(state) == ["start", "cache", *STAGES]
    assert state.signals.attribute_signals.price_range.model_dump() == {
        "min": None,
        "max": 10,
        "currency": "USD",
    }
    assert state.signals.semantic_signals.classifications[0].category == "Chat"
    assert {"primary:name", "primary:categories", "primary:keywords"} <= {
        item.source for item in state.execution.results
    }
    assert 0 < state.execution.quality_metrics.freshness_score < 1
    assert health.metrics(state).quality.completeness == 100
    assert Run.objects.get(pk=state.query.query_id).state == state
    assert "Zulip" in runs.describe(state)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("my laptop's drive is full", ["sweeper"]),
        ("Spider vs Locker", ["spider", "locker"]),
        ("scrapnig", ["spider"]),
        ("Riot", ["element"]),
    ],
)
def test_meaning_names_and_typos_rank_the_right_records_first(search, query, first):
    assert ids(search(query))[: len(first)] == first


def test_an_alternative_resembles_the_record_and_leaves_it_out(search):
    state = search("alternative to Slack", profile="basic")
    assert ids(state)[0] in ("zulip", "mattermost") and "slack" not in ids(state)
    assert state.context.entities[0].name == "Slack"


def test_an_empty_list_says_which_part_left_nothing(search):
    state = search("self-hosted chat over $50")
    assert (ids(state), state.completion.notices[0]) == ([], "No record satisfies “over $50 a month”.")
    assert state.completion.suggested_queries == ["self-hosted chat"]


def test_widening_is_bounded_and_keeps_the_filters(search):
    state = search("zebra migration, not cloud", overrides={"minSimilarity": 1})
    assert path(state).count("widen") == 2
    assert not {"slack", "zulip", "teams"} & set(ids(state))


@pytest.mark.parametrize("query", ["", " ?!… ", "密码管理器", "chat " * 400])
def test_odd_queries_get_results_or_a_notice(search, query):
    state = search(query)
    assert not state.errors and (ids(state) or state.completion.notices)


def test_bad_requests_are_refused(owner, tools):
    with pytest.raises(Refused, match="at most 2000 characters"):
        runs.search(owner, "x" * 2001, tools)
    with pytest.raises(NotFound, match="Choose from"):
        runs.search(owner, "chat", "nowhere")


@pytest.mark.parametrize("merging", ["reciprocal-rank-fusion", "weighted-average", "hybrid"])
@pytest.mark.parametrize("strategy", ["traditional", "vector", "multi-vector", "hybrid"])
def test_each_strategy_and_merging_finds_the_record(search, strategy, merging):
    state = search("scraping framework", overrides={"searchStrategy": strategy, "mergingStrategy": merging})
    assert (ids(state)[0], state.results.merging_strategy) == ("spider", merging)
    assert ("keywords" in runs.results_of(state)[0].sources) == (strategy in ("traditional", "hybrid"))


def test_profiles_and_hints_change_the_run(search):
    assert "context" not in path(search("chat", profile="basic"))
    expert = search("chat", profile="expert")
    assert expert.planning.chosen_strategy == "multi-strategy" and expert.signals.semantic_signals.embeddings
    hints = {"skipStages": ["intent"], "preferStrategies": ["fallback"], "resourceLimits": {"maxResults": 2}}
    hinted = search("chat", hints=hints)
    assert (hinted.intent, hinted.execution.execution_strategy, len(ids(hinted))) == (None, "traditional", 2)


def test_the_cache_serves_one_user_and_one_version(search, stranger, load):
    load()
    hits = [search("chat", collection=load.name, **who) for who in ({}, {}, {"user": stranger})]
    assert [state.metadata.performance.cache_hit_rate for state in hits] == [0, 1, 0]
    assert hits[0].completion.optimized_results == hits[1].completion.optimized_results
    load("id,name\nnew,Chat")
    assert ids(search("chat", collection=load.name))[0] == "new"


def test_without_the_model_keywords_and_filters_still_work(search, tools, monkeypatch):
    monkeypatch.setattr(embeddings, "embed", fail)
    state = search("free chat")
    assert ids(state) == ["element"]
    assert "The execution stage failed, so the search used keywords alone." in state.completion.notices
    assert Alert.objects.filter(collection=tools, message="The execution stage failed.").exists()


@pytest.mark.parametrize("stage", STAGES)
def test_any_stage_may_fail(search, monkeypatch, stage):
    monkeypatch.setitem(graph.NODES, stage, (fail, graph.NODES[stage][1]))
    state = search("scraping")
    assert f"The {stage} stage failed" in runs.describe(state)
    assert ids(state)[:1] == ([] if stage in ("execution", "results") else ["spider"])


def test_clicks_reorder_results_for_their_owner_alone(search, owner, stranger, tools):
    before = ids(search("team chat"))
    personal.click(owner.pk, tools, before[1])
    assert ids(search("team chat"))[0] == before[1]
    assert ids(search("team chat", stranger)) == before
    personal.prefer(owner.pk, personal.Preferences(personalize=False))
    assert ids(search("team chat")) == before


def test_notes_are_private_and_their_text_stays_out_of_the_state(search, owner, stranger):
    note = Passage(user=owner, source="notes", key="1", title="Trip", text="Ferry to Naxos costs a fortune")
    passages.put([note])
    state = search("ferry", collection="notes", profile="expert")
    assert ids(state) == ["1"] and "naxos" not in state.model_dump_json().lower()
    assert ids(search("ferry", stranger, collection="notes")) == []
    note.text = "Train to Lyon"
    passages.put([note])
    assert "keywords" in runs.results_of(search("lyon", collection="notes"))[0].sources


def test_runs_are_exported_and_pruned_to_the_limit(search, owner, settings):
    settings.SAMEPAGE = {**settings.SAMEPAGE, "SEARCH_RUNS_PER_USER": 2}
    for query in ("one", "two", "three"):
        search(query)
    runs.prune()
    exported = next(files for _, files in upkeep.exporting.send(None, user=owner) if "searches.json" in files)
    assert [state["query"]["originalQuery"] for state in exported["searches.json"]] == ["two", "three"]

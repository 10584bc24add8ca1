import pytest

from searchgraph import runs
from searchgraph.state import Checkpoint, Query, SearchState, adapters, health, storage

MAIN = {
    "query": "slack",
    "extractionSignals": {
        "nerResults": [{"text": "slack", "label": "name", "confidence": 1, "start": 0, "end": 5}],
        "resolvedToolNames": [{"name": "Slack", "confidence": 0.9, "source": "name"}],
        "fuzzyMatches": [],
    },
    "intent": {"primaryIntent": "look_up", "confidence": 0.8, "searchType": "tool_name"},
}
ENHANCED = MAIN | {
    "nlpResults": {"comparativeSignals": {"isComparative": False}},
    "vectorSearchState": {"executionStrategy": "hybrid", "totalResults": 1},
    "executionPlan": {"chosenStrategy": "optimal", "plans": []},
    "mergedResults": [{"id": "slack", "title": "Slack", "score": 1, "rank": 1}],
    "performanceMetrics": {"totalExecutionTime": 12},
}
FOREIGN = MAIN | {
    "nlpResults": {"tokens": ["slack"]},
    "executionPlan": {"steps": 2},
    "mergedResults": [{"id": 1}],
}


def test_a_main_state_survives_the_round_trip():
    state = adapters.from_main(MAIN)
    assert (state.intent.intent_type, state.metadata.migration.from_graph) == ("search", "main.graph")
    assert state.intent.confidence.semantic is None
    assert adapters.to_main(storage.decompress(storage.compress(state))) == MAIN


@pytest.mark.parametrize("old", [ENHANCED, FOREIGN, {"query": "slack"}])
def test_an_enhanced_state_survives_the_round_trip(old):
    assert adapters.to_enhanced(adapters.from_enhanced(old)) == old


def test_a_change_to_a_converted_state_is_converted_back():
    state = adapters.from_enhanced(ENHANCED)
    state.results.merged_results.clear()
    assert adapters.to_enhanced(state) == ENHANCED | {"mergedResults": []}


def test_a_real_search_survives_the_enhanced_shape(owner, tools):
    state = runs.search(owner, "Slack vs Zulip under $20", tools)
    back = adapters.from_enhanced(adapters.to_enhanced(state))
    assert (back.signals, back.planning, back.execution) == (state.signals, state.planning, state.execution)
    assert back.results.merged_results == state.results.merged_results


def test_an_oversized_field_is_trimmed():
    state = SearchState(query=Query(original_query="chat"))
    state.metadata.debug.checkpoints.append(Checkpoint(node="signals", state={"big": "x" * 2**20}))
    assert not storage.check_memory(storage.sizes(state)).within_limits
    storage.fit(state)
    assert state.metadata.performance.memory_usage < 2000
    assert "Dropped checkpoint contents" in state.metadata.debug.logs[-1].message


def test_validation_and_alerts_name_what_is_wrong():
    state = adapters.from_main({"query": "", "intent": MAIN["intent"]})
    state.metadata.performance.total_execution_time = 6000
    state.metadata.performance.memory_usage = 6 * 2**20
    validation = health.validate(state)
    assert not validation.valid
    assert [issue.field for issue in validation.errors] == [
        "intent",
        "query.originalQuery",
        "performance.totalExecutionTime",
    ]
    assert [alert.type for alert in health.alerts(state)] == ["performance", "size", "consistency"]

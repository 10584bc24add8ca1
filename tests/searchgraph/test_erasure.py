import time
import uuid

import pytest
from django.db import transaction

from rag import embeddings, passages
from rag.models import Passage
from searchgraph import graph, personal, runs
from searchgraph.index import memory
from searchgraph.models import Run
from searchgraph.stages import cache
from uistate import history
from uistate.models import HistoryEntry
from uistate.store import publishing

from .test_widget import search, settled


def add_note(user, key="1", title="Trip"):
    passages.put([Passage(user=user, source="notes", key=key, title=title, text="Ferry to Naxos")])


def stored(user):
    return sorted(Run.objects.filter(user=user).values_list("collection", flat=True))


def test_a_deleted_note_takes_its_owners_searches_of_notes_with_it(owner, stranger, tools):
    for user in (owner, stranger):
        add_note(user)
        for collection in ("notes", tools):
            runs.search(user, "ferry", collection)
    passages.remove(owner.pk, "notes", ["1"])
    assert (stored(owner), stored(stranger)) == ([tools], [tools, "notes"])


def test_so_does_a_renamed_one(owner):
    add_note(owner)
    runs.search(owner, "ferry", "notes")
    add_note(owner)
    assert stored(owner) == ["notes"]
    add_note(owner, title="Voyage")
    assert stored(owner) == []
    assert [result.title for result in runs.results_of(runs.search(owner, "ferry", "notes"))] == ["Voyage"]


def test_a_search_that_is_running_during_a_deletion_is_not_stored(owner, monkeypatch):
    def overtaken(*args):
        state = run(*args)
        passages.remove(owner.pk, "notes", ["1"])
        return state

    run = graph.run
    add_note(owner)
    monkeypatch.setattr(graph, "run", overtaken)
    assert runs.results_of(runs.search(owner, "ferry", "notes"))
    assert stored(owner) == []


def test_nor_is_one_that_starts_before_the_deletion_commits(owner):
    add_note(owner)
    with transaction.atomic():
        passages.remove(owner.pk, "notes", ["1"])
        runs.search(owner, "ferry", "notes")
    assert stored(owner) == []


@pytest.mark.parametrize("erase", [history.erase, personal.forget_clicks])
def test_erasing_history_or_clicks_deletes_stored_searches(owner, stranger, tools, erase):
    personal.click(owner.pk, tools, "zulip")
    for user in (owner, stranger):
        runs.search(user, "chat", tools)
    erase(owner.pk)
    assert (stored(owner), stored(stranger)) == ([], [tools])


def test_an_open_widget_stops_sharing_a_deleted_note(open_tab, owner, worker):
    add_note(owner)
    add_note(owner, "2", "Affair")
    tab = open_tab(owner, '{% widget "search" collection="notes" %}')
    assert search(tab, "ferry")["result_count"] == 2
    passages.remove(owner.pk, "notes", ["2"])
    tab.wait_for(lambda: "Affair" not in tab.text)
    assert settled(tab)["results"] == [{"name": "Trip"}]


def test_erased_history_leaves_an_open_widget_and_does_not_come_back(open_tab, owner, worker, eventually):
    publishing.publish(owner.pk, uuid.uuid4(), "a", "clinic", {}, summary="Appointment in Oslo")
    eventually(Passage.objects.filter(user=owner, source="history").exists)
    tab = open_tab(owner, '{% widget "search" collection="history" %}')
    assert search(tab, "appointment")["top_result"] == "Clinic"
    history.erase(owner.pk)
    tab.wait_for(lambda: "Oslo" not in tab.text)
    assert "clinic" not in tab.screen.model_dump_json().lower()
    assert "appointment" not in tab.seen("search").summary
    assert not HistoryEntry.objects.filter(user=owner, summary__icontains="appointment").exists()


def test_a_workers_memory_lets_go_of_a_users_text_but_keeps_catalogs(owner, tools):
    add_note(owner)
    for collection in ("notes", tools):
        runs.search(owner, "ferry", collection)
    assert (str(owner.pk), "notes") in memory._kept().entries
    for kept in (memory._kept(), cache._recent, embeddings._recent):
        kept.entries.expire(time.monotonic() + embeddings.KEPT_SECONDS)
    assert not cache._recent.entries and not embeddings._recent.entries
    assert {type(name) for name in memory._kept().entries} == {int}


def test_a_failed_stage_is_logged_without_the_query(owner, tools, monkeypatch, caplog):
    monkeypatch.setitem(graph.NODES, "intent", (lambda state, work: {}[work.request.query], "went on"))
    runs.search(owner, "xylophone", tools)
    assert "intent stage of a search failed with KeyError" in caplog.text and "xylophone" not in caplog.text


@pytest.mark.parametrize("paused", [False, True])
def test_an_erased_or_unrecorded_query_is_not_written_into_history(
    worker, open_tab, owner, eventually, paused
):
    history.set_paused(owner.pk, paused)
    tab = open_tab(owner, '{% widget "search" %}')
    tab.send("search", "enter", query="divorce lawyer")
    tab.wait_for(lambda: tab.seen("search").state["status"] == "done")
    if paused:
        history.set_paused(owner.pk, False)
    else:
        history.erase(owner.pk)
    tab.wait_for(lambda: tab.seen("search").state["query"] == "")
    eventually(lambda: history.timeline(owner.pk).exists())
    assert not history.timeline(owner.pk).filter(summary__contains="divorce").exists()

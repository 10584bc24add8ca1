import io

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from rag import embeddings, passages
from rag.models import Passage, PassageVector
from samepage_core.errors import Refused
from searchgraph import reembedding, runs
from searchgraph.catalog import vectors
from searchgraph.models import Collection, Record, RecordVector
from searchgraph.profiles import SearchRequest

from .conftest import TOOLS


def stored(name):
    return {record.key: (record.pk, record.data) for record in Record.objects.filter(collection__name=name)}


def command(*arguments):
    call_command(*arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


def test_a_second_import_updates_in_place_and_embeds_only_the_change(load):
    load()
    before = stored(load.name)
    assert load().embedded == 0
    outcome = load(TOOLS.replace("in channels", "in rooms").replace(",15,", ",16,"))
    assert (outcome.added, outcome.updated, outcome.embedded) == (0, 2, 1)
    assert stored(load.name)["slack"][0] == before["slack"][0]


def test_rows_and_columns_that_a_file_lacks_stay_unless_it_replaces(load, owner):
    load()
    assert load('{"_id": "locker", "examples": ["where do I park my boat"]}', "a.jsonl").kept == 7
    assert runs.results_of(runs.search(owner, "mooring for a yacht", load.name))[0].title == "Locker"
    assert load("id,name\nslack,Slack", replace=True).removed == 7
    assert [data for _, data in stored(load.name).values()] == [{"id": "slack", "name": "Slack"}]


def test_a_failed_import_leaves_the_old_catalog_whole(load, monkeypatch):
    load()
    before = stored(load.name)
    with pytest.raises(Refused, match="Row 3"):
        load("id,name,price\nnew,New,1\nbad,Bad,-5", replace=True)
    monkeypatch.setattr(vectors, "_index", lambda *args: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        load("id,name\nnew,New", replace=True)
    assert stored(load.name) == before


def test_rows_that_are_taken_for_no_record_are_named(load):
    outcome = load("Our apps\n\nname,description,price\nZulip,Chat,6\nSum,,6\n")
    assert "1 added" in str(outcome) and str(outcome).endswith("total: Row 1, Row 5.")


def test_a_catalog_that_is_renamed_during_an_import_does_not_come_back_in_part(load):
    load()
    catalog = Collection.objects.filter(name=load.name)
    with pytest.raises(Refused, match="renamed or deleted"):
        load(TOOLS + "new,New", progress=lambda *counts: catalog.update(name=f"{load.name}-old"))
    assert not catalog.exists()


def test_the_commands_import_and_search(tmp_path, load):
    (file := tmp_path / "tools.csv").write_text(TOOLS)
    assert "8 added" in command("import_catalog", file, "--collection", load.name)
    assert (
        "1. " in (found := command("search", "free chat", "--collection", load.name)) and "Element" in found
    )
    with pytest.raises(CommandError, match="reserved"):
        command("import_catalog", file, "--collection", "notes")


def test_a_large_catalog_is_searched_through_an_index_of_its_own(load, owner, settings):
    settings.SAMEPAGE = {**settings.SAMEPAGE, "EXACT_SEARCH_RECORDS": 20}
    animals, goods = (
        ["dog", "cat", "horse", "parrot", "rabbit", "goat"],
        ["food", "toy", "brush", "bed", "leash"],
    )
    rows = [f"{animal} {good} {size},{size}" for animal in animals for good in goods for size in range(4)]
    load("\n".join(["name,price", *rows]))
    asked = {"query": "puppy treats under $3", "collection": load.name}
    found, exact = (
        runs.run(owner.pk, SearchRequest(**asked, overrides={"exact": flag})) for flag in (False, True)
    )
    assert found.execution.approximate and not exact.execution.approximate
    assert [result.id for result in runs.results_of(found)] == [
        result.id for result in runs.results_of(exact)
    ]

    def indexes():
        with connection.cursor() as cursor:
            return {*connection.introspection.get_constraints(cursor, RecordVector._meta.db_table)}

    before = indexes()
    Collection.objects.get(name=load.name).delete()
    assert len(before - indexes()) == 1


@pytest.fixture
def second_model(tmp_path):
    """The configured model with half of its layers, saved under another name."""
    from sentence_transformers import SentenceTransformer

    first = embeddings.active_model()
    SentenceTransformer(first, config_kwargs={"num_hidden_layers": 3}, local_files_only=True).save(
        str(tmp_path)
    )
    yield str(tmp_path)
    if embeddings.active_model() != first:
        reembedding.rollback()
    reembedding.finish()


def test_a_model_is_indexed_validated_switched_to_and_rolled_back(owner, tools, second_model, monkeypatch):
    def search():
        state = runs.search(owner, "scraping", tools)
        assert runs.results_of(state)[0].id == "spider" and state.execution.execution_strategy == "hybrid"
        return state.query.context["model"]

    first = search()
    passages.put([Passage(user=owner, source="notes", key="1", title="Trip", text="Ferry times")])
    command("migrate_embeddings", "index", second_model)
    passages.embed_pending()
    assert search() == first
    with monkeypatch.context() as patch, pytest.raises(CommandError, match="does not meet"):
        patch.setattr(reembedding, "PROBES", 1)
        patch.setattr(reembedding, "MAX_P95_MS", 0)
        command("migrate_embeddings", "validate")
    with pytest.raises(CommandError, match="has not met"):
        command("migrate_embeddings", "switch")
    for name, value in {"PROBES": 1, "MAX_P95_MS": 60_000, "MIN_QUALITY": 0.1}.items():
        monkeypatch.setattr(reembedding, name, value)
    assert "missing_vectors: 0" in command("migrate_embeddings", "validate")
    command("migrate_embeddings", "switch")
    assert search() == second_model
    assert [hit.passage.key for hit in passages.nearest(Passage.objects.filter(user=owner), "boat", 5)] == [
        "1"
    ]
    command("migrate_embeddings", "rollback")
    command("migrate_embeddings", "finish")
    assert search() == first
    assert not PassageVector.objects.filter(model=second_model).exists()

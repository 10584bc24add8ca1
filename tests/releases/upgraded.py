"""The sample account as its owner finds it after an upgrade. `test_releases.py` runs this on each dump."""

import io
import os
import zipfile

import httpx
import pytest
from django.conf import global_settings
from django.contrib.auth import authenticate
from django.db import connection, transaction

from personas.keyless.past import told
from personas.models import Persona, Room
from rag.models import Passage
from tests.personas.conftest import say
from tests.personas.test_withholding import prompt_for
from uistate import history
from widgets.chess.library import pgn
from widgets.dashboard.models import Dashboard
from widgets.models import Proposal
from widgets.notes import writes as notes
from widgets.notes.models import Note, Workspace

from . import sample


@pytest.fixture
def user(transactional_db, django_user_model):
    return django_user_model.objects.get(username="potter")


@pytest.fixture
def http(transactional_db, site):
    headers = {"Authorization": f"Bearer {os.environ['SAMEPAGE_TEST_TOKEN']}"}
    with httpx.Client(base_url=site.url, headers=headers, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def desk(user):
    return Dashboard.objects.get(user=user, name="Desk").get_absolute_url()


def get(http, path, **query):
    return http.get(path, params=query).raise_for_status()


def found(http, query, collection):
    reply = http.post("/api/search", json={"query": query, "collection": collection})
    return [result["title"] for result in reply.raise_for_status().json()["results"]]


def test_passwords_sign_in(user, settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    assert authenticate(username="potter", password=sample.PASSWORD) == user
    assert authenticate(username="admin", password=sample.PASSWORD).is_superuser


def test_personas_stay_and_their_users_go_unless_a_row_refers_to_them(user, django_user_model):
    assert dict(Persona.objects.filter(enabled=True).values_list("handle", "account")) == dict.fromkeys(
        ["guide", "settings", "coach"]
    )
    (kept,) = django_user_model.objects.filter(username__startswith="persona.")
    with connection.cursor() as cursor:
        cursor.execute("SELECT user_id FROM host_profile")
        assert cursor.fetchall() == [(kept.pk,)]
    kept.delete()
    assert Persona.objects.filter(handle="settings").exists()


def test_the_tab_mounts_as_it_was_left(user, desk, open_tab):
    tab = open_tab(user, desk, key=sample.TAB)
    chess = tab.seen("chess").state
    assert (chess["orientation"], chess["viewing"]) == ("black", "the position after 1. d4")
    assert not tab.seen("dock").state["open"]
    assert tab.find("#sp-quick-links form [name=url]")["value"] == "https://example.com/clay?page=2"
    tab.click("Latest move")
    tab.submit("[sp-submit=move]", move="c4")
    assert tab.seen("chess").state["recent_moves"] == "1. d4 d5 2. c4"


def test_the_dashboard_has_its_cards_and_links(user, desk, open_tab):
    tab = open_tab(user, desk)
    cards = [card["aria-label"] for card in tab.soup.select(".sp-card")]
    assert cards == ["Chess", "Quick Links", "Contacts", "Recent", "Settings"]
    assert tab.find("#card-quick-links-2[data-width=full] a")["href"] == "mailto:shop@example.com"
    assert "Suppliers" in tab.find("#sp-recent").text
    tab.click("#add-menu [sp-value-kind=quick-links]")
    assert "Fairs" in tab.text


def test_every_file_is_exported_as_it_was_imported(user, http):
    pottery = Workspace.objects.get(user=user, name="Pottery")
    with zipfile.ZipFile(io.BytesIO(get(http, f"/api/workspaces/{pottery.pk}/export").content)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == sample.FILES


def test_notes_open_and_their_links_follow_a_rename(user, open_tab):
    glazes, firing = (Note.objects.get(workspace__user=user, title=title) for title in ("Glazes", "Firing"))
    assert "Celadon wants a reduction firing." in open_tab(user, glazes.get_absolute_url()).text
    notes.rename(user, firing.pk, "Schedule")
    bodies = dict(firing.workspace.notes.values_list("title", "body"))
    assert "[the plan](Schedule.md)" in bodies["Log"]
    assert all("[[Schedule]]" in bodies[title] for title in ("Glazes", "Probe", "Old prices"))


def test_deleted_notes_and_workspaces_can_be_restored(user, http, open_tab):
    assert [item["name"] for item in get(http, "/api/workspaces").json()["items"]] == ["Pottery"]
    prices = notes.restore(user, Note.deleted().get(workspace__user=user, title="Old prices").pk)
    assert "Mugs were 12." in open_tab(user, prices.get_absolute_url()).text
    weaving = notes.restore_workspace(user, Workspace.deleted().get(user=user, name="Weaving").pk)
    assert "Forty ends." in open_tab(user, weaving.notes.get().get_absolute_url()).text


def test_games_keep_their_moves_comments_and_variations(http):
    exported = get(http, "/api/chess/export").text
    assert exported.count("[Event ") == 3
    for game in pgn.read(sample.PGN):
        game.source = ""  # That release did not keep it.
        assert pgn.write(game) in exported


def test_chats_tips_and_memories_are_there(http):
    messages = get(http, "/api/messages").json()["items"]
    assert {sample.QUESTION, sample.ANSWER} <= {message["text"] for message in messages}
    assert any("Quota exceeded" in message["text"] for message in messages if message["proactive"])
    assert [memory["text"] for memory in get(http, "/api/memories").json()] == [sample.MEMORY]


def test_personas_read_no_earlier_message_and_no_deleted_note(user):
    with transaction.atomic():
        assert sample.QUESTION not in prompt_for(user)
        transaction.set_rollback(True)
    assert not Room.objects.exclude(attached=[])


def test_a_refusals_words_are_for_its_user_alone(user, open_tab):
    entry = history.timeline(user.pk).get(error="No Quokka")
    assert "Quokka" not in told(entry) + Passage.objects.get(source="history", key=entry.pk).text
    assert "No Quokka" in open_tab(user, '{% widget "inspector" view="history" query="Chess" %}').text


def test_a_waiting_proposal_can_be_approved(user, desk, open_tab):
    tab = open_tab(user, desk, key=sample.TAB)
    assert Proposal.objects.get(user=user, action="flip").status == "done"
    tab.click("Approve")
    tab.wait_for(lambda: tab.soup.select("#drawer #sp-recent"))


def test_history_and_published_state_are_there(user, http, open_tab):
    (uploads,) = get(http, f"/api/tabs/{sample.REMOTE_TAB}/context").json()["widgets"]
    assert uploads["state"]["errors"] == ["Quota exceeded"]
    tab = open_tab(user, '{% widget "inspector" view="history" query="OpenAI" %}')
    assert "OpenAI operational" in tab.text


def test_the_catalog_and_the_notes_are_searched_by_meaning(http):
    assert found(http, "messaging for colleagues under $10 a month", "tools")[0] == "Zulip"
    assert found(http, "French dessert", "notes")[0] == "Café"


def test_the_stored_key_reaches_its_provider(user, desk, open_tab, worker, stand_in):
    stand_in.account("About a day.", key=sample.PROVIDER_KEY)
    assert "About a day." in say(open_tab(user, desk), "How long does a kiln take to cool?").text

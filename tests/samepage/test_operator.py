"""What an operator is told when the machine or the database is not as it should be."""

import sys
import uuid
from contextlib import closing

import pytest
from django.core.management import CommandError
from django.db import OperationalError, connection
from django.db.backends.postgresql.base import DatabaseWrapper

from personas.providers.models import Credential
from samepage import home
from samepage.launcher import supervision
from samepage.launcher.children import Child
from samepage.management.commands.up import lost_keys
from samepage.monitoring import health
from samepage.postgresql import pgvector
from samepage_core import sealing
from samepage_core.services import outages
from samepage_core.services.caching import cache


def test_an_empty_or_lost_secret_key_gets_one_sentence(tmp_path):
    data, file = home.Home(tmp_path), tmp_path / "secret_key"
    assert data.secret_key() == data.secret_key()
    file.write_text("\n")
    with pytest.raises(home.LaunchError, match="is empty: restore it"):
        data.secret_key()
    file.unlink()
    (tmp_path / "postgres").mkdir()
    with pytest.raises(home.LaunchError, match="is missing: restore it"):
        data.secret_key()
    assert not file.exists()


def test_a_database_of_another_secret_key_gets_one_sentence(owner, settings):
    Credential.objects.create(user=owner, slug="openai", sealed=sealing.seal("a key"))
    before = lost_keys()
    settings.SECRET_KEY = "another"
    assert lost_keys() != before
    assert "restore the earlier one" in lost_keys()


@pytest.fixture
def ordinary_owner():
    """A connection to a new database, as an owner who is no superuser."""
    name = f"site_{uuid.uuid4().hex}"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE ROLE {name} LOGIN")
        cursor.execute(f"CREATE DATABASE {name} OWNER {name}")
    with closing(
        DatabaseWrapper(connection.settings_dict | {"NAME": name, "USER": name, "OPTIONS": {}})
    ) as own:
        yield own


def test_an_owner_who_may_not_create_extensions_is_told_what_to_run(ordinary_owner):
    with pytest.raises(
        CommandError, match=r"^Cannot add pgvector .*`CREATE EXTENSION vector` as a superuser"
    ):
        pgvector.require(ordinary_owner)


@pytest.mark.parametrize(
    ("versions", "fix"),
    [
        ("SELECT '0.6.2', NULL", "not 0.6.2: upgrade it on the database server"),
        ("SELECT '0.10.0', '0.5.1'", "not 0.5.1: run `ALTER EXTENSION vector UPDATE`"),
        ("SELECT 1 WHERE false", "install it on the database server"),
    ],
)
def test_an_old_or_absent_pgvector_is_named(monkeypatch, versions, fix):
    monkeypatch.setattr(pgvector, "VERSIONS", versions)
    with pytest.raises(CommandError, match=fix):
        pgvector.require(connection)


def test_a_full_disk_fails_the_health_check_with_its_cause(client, monkeypatch):
    monkeypatch.setattr(home, "MIN_FREE_BYTES", 2**62)
    reply = client.get("/healthz")
    assert (reply.status_code, reply.json()["database"], reply.json()["detail"]) == (
        503,
        False,
        health.FULL_DISK,
    )


def test_another_servers_full_disk_is_known_by_a_failed_write():
    with pytest.raises(OperationalError), connection.cursor() as cursor:
        cursor.execute("DO $$ BEGIN RAISE disk_full; END $$")
    try:
        assert health.disk_is_full()
        assert outages.in_background() == outages.NO_SPACE
    finally:
        cache.delete(outages.FULL_DISK_KEY)


class Failing(Child):
    name = "The server"

    def start(self):
        self.spawn([sys.executable, "-S", "-c", "print('PANIC:  could not write'); raise SystemExit(1)"])


def test_a_child_that_keeps_ending_is_restarted_ever_more_slowly_with_its_cause(
    tmp_path, monkeypatch, eventually
):
    monkeypatch.setattr(supervision, "FIRST_PAUSE_SECONDS", 0.1)
    child, said = Failing(), []
    child.log = tmp_path / "server.log"
    with child:
        supervisor = supervision.Supervisor([child], said.append)
        eventually(lambda: supervisor.look() or len(said) >= 4)
        monkeypatch.setattr(home, "MIN_FREE_BYTES", 2**62)
        assert "is full: free some space" in child.cause()
    assert [line.partition("Restarting it")[2] for line in said] == [
        ".",
        " in 0.1 s.",
        " in 0.2 s.",
        " in 0.4 s.",
    ]
    assert '"could not write"' in said[-1]

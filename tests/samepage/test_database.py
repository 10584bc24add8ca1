"""Deadlines and locks on Django's connections."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from django.db import OperationalError, connection, connections, transaction
from django.db.backends.postgresql.base import DatabaseWrapper as DjangosOwn

from samepage.models import Token
from samepage.postgresql import deadline
from samepage_core.database import locks
from samepage_core.database.paging import in_batches
from samepage_core.errors import Unavailable
from tests.bench.support.hangs import stopped


def elsewhere(function, *args):
    def call():
        try:
            return function(*args)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(call).result()


def is_free(name):
    def take():
        with locks.exclusive(name) as held:
            return held

    return elsewhere(take)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(deadline, "SLOW_SECONDS", 0.1)
    monkeypatch.setattr(deadline, "SILENCE_SECONDS", 1)


@pytest.fixture
def hung(django_db_setup, eventually):
    @contextmanager
    def hang():
        try:
            with stopped(django_db_setup[0].process.pid):
                yield
        finally:
            eventually(lambda: not deadline.watch_of(connection).silent_seconds())

    return hang


def test_a_long_statement_on_a_live_server_is_not_cut_off(impatient):
    with connection.cursor() as cursor:
        cursor.execute("SELECT 7, pg_sleep(1.6)")
        assert cursor.fetchone()[0] == 7


def test_a_statement_on_a_hung_server_ends_even_with_a_hosts_own_backend(impatient, hung):
    unpooled = connection.settings_dict | {"OPTIONS": {}}
    with closing(DjangosOwn(unpooled)) as own, own.cursor() as cursor, hung():
        with pytest.raises(OperationalError, match="does not answer"):
            cursor.execute("SELECT 1")
        with pytest.raises(OperationalError, match="does not answer"):
            elsewhere(Token.objects.exists)
    elsewhere(Token.objects.exists)


def test_a_lost_connection_is_an_outage_whatever_reason_the_server_gives():
    with pytest.raises(OperationalError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 1")
        time.sleep(0.3)
        cursor.execute("SELECT 1")


def test_a_lock_outlasts_its_holders_commits_and_nests():
    with locks.exclusive("outer") as outer:
        with transaction.atomic(), locks.exclusive("inner") as inner, locks.exclusive("outer") as again:
            assert outer and inner and again
            assert not is_free("inner")
        assert is_free("inner") and not is_free("outer")
    assert is_free("outer")


def test_a_lock_is_released_when_its_holder_fails():
    with pytest.raises(ZeroDivisionError), locks.exclusive("failing"):
        raise ZeroDivisionError
    assert is_free("failing")


def test_waiting_for_a_lock_ends(owner, stranger, monkeypatch):
    monkeypatch.setattr(locks, "USER_WAIT_SECONDS", 0.1)
    monkeypatch.setattr(locks, "TURN_WAIT_SECONDS", 0.1)
    lock_user = transaction.atomic(locks.lock_user)
    with transaction.atomic(), locks.waited_for("taken"):
        locks.lock_user(owner.pk)
        elsewhere(lock_user, stranger.pk)
        with pytest.raises(OperationalError, match="lock timeout"):
            elsewhere(lock_user, owner.pk)
        with pytest.raises(Unavailable):
            elsewhere(locks.waited_for("taken").__enter__)


def test_batches_keep_the_order_and_the_shape_of_rows(owner):
    for name in "cadbe":
        Token.issue(owner, name)
    names = Token.objects.filter(user=owner).order_by("-name").values_list("name", flat=True)
    assert "".join(in_batches(names, 2)) == "edcba"

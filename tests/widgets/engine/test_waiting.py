"""One user's slow action or locked row holds up no one else, and a slow action runs once."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection, connections, transaction
from django.test import Client

from samepage.models import Token
from samepage_core.database import fair_share, locks
from samepage_core.messaging import loops
from samepage_core.services.outages import LOCKED
from uistate import history
from uistate.models import Tab
from uistate.store import presence
from widgets import Context, Refused, Shared, Widget, action, consumer
from widgets.engine import commands
from widgets.notes import writes as notes
from widgets.testing import SocketClosed

BASKET, OVEN = '{% widget "basket" %}{% widget "tally" %}', '{% widget "oven" %}'


@pytest.fixture
def oven(declare):
    """Its action lasts until `oven.done` is set."""
    oven = SimpleNamespace(done=threading.Event(), runs=[])

    class Oven(Widget, kind="oven", template="widgets/tally.html"):
        count: Shared[int] = 0

        @action
        def mark(self, ctx: Context):
            oven.runs.append(ctx.command_id)
            oven.done.wait(60)
            self.count += 1

        @action
        def think(self):
            oven.runs.append(threading.current_thread().name)
            time.sleep(0.06)

        @action
        def ponder(self, seconds: float = 0):
            oven.runs.append(threading.current_thread().name)
            time.sleep(seconds)

        @action
        def peek(self):
            self.count = Tab.objects.count()

    yield oven
    oven.done.set()


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor(60) as pool:
        yield pool.submit


@contextmanager
def locked(statement, *params):
    with closing(connections.create_connection("default")) as other, other.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute(statement, params)
        yield
        cursor.execute("ROLLBACK")


def test_a_locked_state_row_holds_up_only_its_user(open_tab, owner, stranger, meanwhile):
    tab, other = open_tab(owner, BASKET), open_tab(stranger, BASKET)
    with locked("SELECT FROM uistate_widgetstate WHERE user_id = %s FOR UPDATE", owner.pk):
        click = meanwhile(tab.click, "Remove Cable")
        for number in range(20):
            other.send("basket", "attach", extra=number)
        assert not click.done()
    click.result()
    assert "Cable" not in str(tab.seen("basket").state)


def test_a_locked_account_holds_up_no_one_elses_clicks_or_history(
    open_tab, owner, stranger, worker, meanwhile, eventually
):
    tab, other = open_tab(owner, BASKET + '{% widget "pump" %}'), open_tab(stranger, BASKET)
    with locked("SELECT FROM auth_user WHERE id = %s FOR UPDATE", owner.pk):
        tab.click("Remove Cable")
        jam = meanwhile(tab.send, "pump", "report", pressure=1, jammed=True)
        for number in range(20):
            other.send("basket", "attach", extra=number)
        eventually(history.timeline(stranger.pk).filter(summary__contains="extra 19").exists)
    jam.result()
    eventually(history.timeline(owner.pk).filter(summary__contains="jammed").exists)


def test_many_slow_actions_leave_threads_for_others(open_tab, owner, stranger, meanwhile, oven, eventually):
    tabs = [open_tab(owner, OVEN) for _ in range(36)]
    clicks = [meanwhile(tab.click, "Mark") for tab in tabs]
    eventually(lambda: oven.runs)
    open_tab(stranger, BASKET).click("Mark")
    rows = Tab.objects.filter(user=owner)
    leases = dict(rows.values_list("id", "expires_at"))
    presence.renew_sockets(leases)
    assert all(row.expires_at > leases[row.pk] for row in rows)
    assert not any(click.done() for click in clicks)
    oven.done.set()
    assert [click.result() for click in clicks] and all("Count 1" in tab.text for tab in tabs)


def test_a_slow_action_sends_signs_of_life(open_tab, owner, oven, monkeypatch):
    tab = open_tab(owner, OVEN)
    monkeypatch.setattr(consumer, "SIGN_OF_LIFE_SECONDS", 0.05)
    replies, receive = [], tab._receive

    def count_replies(seconds):
        replies.append(receive(seconds))
        if replies.count({}) >= 3:
            oven.done.set()
        return replies[-1]

    monkeypatch.setattr(tab, "_receive", count_replies)
    tab.click("Mark")
    assert replies.count({}) >= 3 and len(oven.runs) == 1 and "Count 1" in tab.text


def test_a_reconnect_awaits_a_running_action_and_does_not_repeat_it(
    open_tab, owner, meanwhile, oven, eventually
):
    old = open_tab(owner, OVEN)
    meanwhile(old.click, "Mark")
    eventually(lambda: oven.runs)
    threading.Timer(0.5, oven.done.set).start()
    new = open_tab(owner, OVEN, key=old.key)
    new.command_id = 0
    new.click("Mark")
    assert len(oven.runs) == 1 and "Count 1" in new.text


def test_an_action_that_waited_for_a_mount_does_not_run(open_tab, owner, meanwhile, oven):
    tab = open_tab(owner, OVEN)
    with transaction.atomic():
        presence.take_over(owner.pk, tab.key)
        click = meanwhile(tab.click, "Mark")
        time.sleep(0.3)
    oven.done.set()
    with pytest.raises(SocketClosed, match="4409"):
        click.result()
    assert oven.runs == []


def test_an_action_past_its_deadline_is_given_up_and_frees_its_tab(open_tab, owner, oven, settings):
    tab = open_tab(owner, OVEN)
    settings.SAMEPAGE = settings.SAMEPAGE | {"ACTION_SECONDS": 3}
    with pytest.raises(Refused, match="more than 3 seconds"):
        tab.click("Mark")
    with pytest.raises(SocketClosed, match="4503"):
        tab.request({"type": "ping"})
    tab.reconnect()
    oven.done.set()
    assert "Count 0" in tab.text and len(oven.runs) == 1


def test_a_plain_action_that_proves_slow_leaves_the_event_loop(open_tab, owner, oven):
    tab = open_tab(owner, OVEN)
    tab.send("oven", "think")
    tab.send("oven", "think")
    assert oven.runs[1].startswith("samepage-widgets")


def test_a_plain_action_runs_in_a_thread_until_it_has_proved_quick(open_tab, owner, oven, monkeypatch):
    monkeypatch.setattr(commands, "QUICK_RUNS", 2)
    monkeypatch.setattr(commands, "QUICK_SECONDS", 0.4)
    tab = open_tab(owner, OVEN)
    for seconds in (0, 0, 0, 0.5, 0):
        tab.send("oven", "ponder", seconds=seconds)
    assert [name == "samepage-loop" for name in oven.runs] == [False, False, True, True, False]
    with pytest.raises(Refused, match="went wrong"):
        tab.send("oven", "peek")


@pytest.mark.parametrize(
    ("statement", "command"),
    [
        ("SELECT FROM auth_user WHERE id = %s FOR NO KEY UPDATE", "Mark"),
        ("SELECT FROM uistate_widgetstate WHERE user_id = %s FOR NO KEY UPDATE", "Remove Cable"),
    ],
)
def test_a_command_gives_up_on_a_locked_row_and_says_so(open_tab, owner, monkeypatch, statement, command):
    tab = open_tab(owner, BASKET)
    monkeypatch.setattr(locks, "USER_WAIT_SECONDS", 0.2)
    with locked(statement, owner.pk), pytest.raises(Refused, match="Another change"):
        tab.click(command)
    tab.click(command)


@pytest.fixture
def imports(owner, meanwhile):
    """Starts more imports into one workspace than the pool has connections."""
    workspace, token = notes.first_workspace(owner), Token.issue(owner, "Imports")

    def upload(number):
        with closing(connection):
            return Client(headers={"Authorization": f"Bearer {token}"}).post(
                f"/api/workspaces/{workspace.pk}/import", {"files": SimpleUploadedFile(f"{number}.md", b"x")}
            )

    return lambda: [meanwhile(upload, number) for number in range(55)]


WORKSPACE = "SELECT FROM samepage_notes_workspace WHERE user_id = %s FOR NO KEY UPDATE"


def test_requests_behind_a_locked_row_hold_few_connections_and_then_all_succeed(
    open_tab, owner, stranger, imports, eventually
):
    def waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'")
            return cursor.fetchone()[0]

    with locked(WORKSPACE, owner.pk):
        replies = imports()
        eventually(lambda: waiting() >= fair_share.REQUESTS_PER_USER)
        open_tab(stranger, BASKET).click("Mark")
        assert waiting() == fair_share.REQUESTS_PER_USER
    assert {reply.result().status_code for reply in replies} == {200}


def test_requests_give_up_on_a_locked_row_together(owner, imports, monkeypatch):
    monkeypatch.setattr(locks, "USER_WAIT_SECONDS", 2)
    with locked(WORKSPACE, owner.pk):
        replies = imports()
        assert not wait(replies, timeout=20).not_done
    assert {(r.result().status_code, r.result().json()["detail"]) for r in replies} == {(503, LOCKED)}


def test_a_page_gives_up_on_a_locked_row(owner, client, monkeypatch):
    client.force_login(owner)
    monkeypatch.setattr(locks, "USER_WAIT_SECONDS", 0.1)
    with locked("SELECT FROM auth_user WHERE id = %s FOR UPDATE", owner.pk):
        page = client.get("/w/")
    assert page.status_code == 503 and "Another change" in page.text


@pytest.mark.parametrize("many", [False, True])
def test_a_lone_statement_has_the_limit_and_leaves_none_behind(owner, many):
    statement = "UPDATE auth_user SET last_name = '' WHERE id = %s"
    with connection.cursor() as cursor:
        update = partial(cursor.executemany, statement, [[owner.pk]])
        if not many:
            update = partial(cursor.execute, statement, [owner.pk])
        with locks.limited_waits(0.05):
            with locked(statement, owner.pk), pytest.raises(OperationalError, match="lock timeout"):
                update()
            update()
        assert cursor.rowcount == 1
        cursor.execute("SHOW lock_timeout")
        assert cursor.fetchone() == ("0",)


def test_the_lease_of_an_open_socket_is_renewed(open_tab, owner, eventually):
    open_tab(owner, BASKET)
    tabs = Tab.objects.filter(user=owner)
    first = tabs.get().expires_at
    # The process's own task may be asleep for a quarter of a lease.
    renewing = loops.start(consumer._renew_leases())
    try:
        eventually(lambda: tabs.get().expires_at > first)
    finally:
        renewing.cancel()

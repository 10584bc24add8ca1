"""What the person at the page is told while a part is down, and what they get once it is back."""

import signal
from contextlib import contextmanager, suppress

import httpx
import orjson
import pytest
from django.db import connection
from playwright.sync_api import expect

from samepage.monitoring import health
from tests.bench.support.hangs import stopped
from tests.widgets.test_browser import online, seen
from widgets.notes import writes
from widgets.testing import SocketClosed


@pytest.fixture(autouse=True)
def fresh_connections(owner, open_tab):
    """Later tests must not inherit this process's connections to a server that has been replaced."""
    yield
    connection.close()
    with suppress(SocketClosed):
        open_tab(owner, '{% widget "basket" %}').send("basket", "wrap", wrapped=True)


@pytest.fixture
def down(django_db_setup, site, eventually):
    @contextmanager
    def stop(name):
        (service,) = [child for child in django_db_setup if child.name == name]
        service.stop()
        try:
            yield
        finally:
            service.start()
            service.wait_until_ready()
            connection.close()
            eventually(lambda: httpx.get(f"{site.url}/healthz", timeout=30).status_code == 200, 60)

    return stop


@pytest.fixture
def page(open_page, owner):
    return online(open_page(owner, "/test/shop/", strict=False))


def test_without_the_broker_clicks_are_saved_and_a_question_is_answered_afterwards(
    page, owner, open_tab, down
):
    chat = open_tab(owner, '{% widget "basket" %}{% widget "chat" %}')
    with down("Valkey"):
        expect(page.locator(".sp-connection")).to_contain_text("broker is unavailable")
        page.get_by_role("button", name="Remove Cable").click()
        assert "Cable" not in seen(owner, page).widgets[0].summary
        chat.send("chat", "ask", text="What is in the basket?")
    expect(page.locator(".sp-connection")).to_be_hidden()
    chat.wait_for(lambda: chat.soup.select(".sp-chat-reply[aria-busy=false]"))
    assert len(chat.soup.select(".sp-chat-reply")) == 1


def test_without_the_database_input_is_kept_and_saved_afterwards(page, owner, down):
    with down("PostgreSQL"):
        expect(page.locator(".sp-connection")).to_contain_text("database is unavailable")
        page.get_by_label("Item").fill("Pen")
        page.get_by_role("button", name="Add").click()
        page.get_by_label("Item").fill("Half")
        other = page.context.new_page()
        assert other.goto("/").status == 503
        expect(other.get_by_role("heading")).to_have_text("Back in a moment")
    expect(online(page).get_by_role("listitem").filter(has_text="Pen")).to_have_count(1)
    expect(page.get_by_label("Item")).to_have_value("Half")
    expect(page.locator(".sp-connection")).to_be_hidden()
    online(other)


def test_with_the_database_hung_the_page_says_so_and_a_click_counts_once(
    page, django_db_setup, site, eventually
):
    with stopped(django_db_setup[0].process.pid):
        page.get_by_role("button", name="Mark").click()
        expect(page.locator(".sp-connection")).to_contain_text("database is unavailable", timeout=30_000)
        for _ in range(2):
            with page.expect_websocket(timeout=30_000):
                pass
        expect(page.locator(".sp-connection")).to_contain_text("database is unavailable")
    eventually(lambda: httpx.get(f"{site.url}/healthz", timeout=30).status_code == 200, 60)
    expect(online(page).locator("#sp-tally p")).to_have_text("Count 1 |")
    expect(page.locator(".sp-connection")).to_be_hidden()


def test_without_a_worker_the_page_says_so(page, worker):
    worker.process.send_signal(signal.SIGSTOP)
    try:
        health.forget_worker(worker.process.pid)
        expect(page.locator(".sp-connection")).to_contain_text("No worker is ready")
    finally:
        worker.process.send_signal(signal.SIGCONT)
    expect(page.locator(".sp-connection")).to_be_hidden()


def test_signing_out_ends_the_retries(page, owner, open_page):
    page.clock.install()
    online(page.reload() and page)
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    account = open_page(owner, "/accounts/", strict=False)
    account.locator("form[action$='/sign-out/']").first.evaluate("form => form.submit()")
    expect(page.locator(".sp-connection")).to_contain_text("You are signed out")
    page.evaluate("dispatchEvent(new Event('online')), document.dispatchEvent(new Event('visibilitychange'))")
    page.clock.run_for(120_000)
    expect(page.locator("html")).to_have_attribute("sp-status", "ended")
    assert not sockets


def test_a_laptop_that_wakes_catches_up(page, owner, open_tab):
    page.context.set_offline(True)
    expect(page.locator(".sp-connection")).to_contain_text("Offline")
    open_tab(owner, '{% widget "tally" %}').click("Mark")
    page.context.set_offline(False)
    expect(online(page).locator("#sp-tally p")).to_have_text("Count 1 |")


def test_a_click_that_is_refused_for_rate_is_sent_again(page):
    refused = []

    def refuse_once(socket):
        server = socket.connect_to_server()

        def relay(frame):
            if refused or "id" not in (message := orjson.loads(frame)):
                return server.send(frame)
            refused.append(message)
            socket.send(orjson.dumps({"id": message["id"], "error": "Too fast.", "retryAfter": 1}).decode())

        socket.on_message(relay)

    page.route_web_socket("**/tab/", refuse_once)
    online(page.reload() and page).get_by_role("button", name="Mark").click()
    expect(page.locator("#sp-tally p")).to_have_text("Count 1 |")
    assert refused


def test_a_question_within_the_debounce_is_about_the_new_note(open_page, owner):
    workspace = writes.create_workspace(owner, "Trips")
    first, second = (writes.create(owner, workspace.pk, title) for title in ("Lisbon", "Oslo"))
    page = online(open_page(owner, f"/w/{workspace.pk}/{first.pk}/"))
    ask = "Samepage.send('chat', 'ask', {text: 'Which note is open?'})"
    page.evaluate(ask)
    replies = page.locator(".sp-chat-reply[aria-busy=false]")
    expect(replies.last).to_contain_text("Lisbon")
    switch = f"Samepage.send(document.querySelector('[sp-kind=workspace]'), 'open', {{note_id: {second.pk}}})"
    page.evaluate(f"Samepage.debounce('switch', () => {switch}, 60000), {ask}")
    expect(replies.nth(1)).to_contain_text("Oslo")

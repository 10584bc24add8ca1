"""The top of docs/hosting.md, followed in a new project against the built wheel."""

import re
import shutil
import signal
import socket
import struct
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import Error, expect

from samepage_core.services.polling import attempts

from .chatting import ask
from .conftest import CHECKOUT, Terminal

PASSWORD = "a long host password"
# With no header that lets another origin use its scripts, as on a plain bucket.
STRICT_SETTINGS = """
from .settings import *

ROOT_URLCONF = "store.strict_urls"
SAMEPAGE = {"PAGES": ["/strict/"]}
MIDDLEWARE = ["strictness.nonce_only", *MIDDLEWARE]
STATIC_URL, STATIC_ROOT = "%s", BASE_DIR / "cdn"
LOCALE_PATHS = [BASE_DIR / "locale"]
"""
STRICT_URLS = """
from django.http import HttpResponse
from .urls import *

PAGE = '''<!doctype html><html lang="ar" dir="rtl"><title>Delivery</title><body>
<main><h1>Delivery</h1><dl><dt>Carrier<dd>Night Owl Post<dt>Depot<dd>York</dl></main></body></html>'''
urlpatterns += [path("strict/", lambda request: HttpResponse(PAGE))]
"""
ARABIC = {
    "django": {"Ask about this page": "اسأل عن هذه الصفحة", "Message": "رسالة", "You:": "أنت:"},
    "djangojs": {"Offline. Reconnecting… What you type is kept.": "غير متصل"},
}


@pytest.fixture
def site():
    """The browser visits the new project, so the suite's own site need not start."""


@pytest.fixture(scope="module")
def project(environment, tmp_path_factory):
    terminal = Terminal(environment, tmp_path_factory.mktemp("guest"))
    terminal.env |= {"DJANGO_SUPERUSER_PASSWORD": PASSWORD, "PYTHONUNBUFFERED": "1"}
    terminal.run("django-admin startproject store .")
    manual = MarkdownIt().parse((CHECKOUT / "docs" / "hosting.md").read_text(encoding="utf-8"))
    for block in manual:
        if named := re.match(r"# Add to the end of (\S+)", block.content):
            with (terminal.folder / "store" / named[1]).open("a", encoding="utf-8") as file:
                file.write(block.content)
    terminal.run("python manage.py migrate")
    terminal.run("python manage.py createsuperuser --no-input --username ada --email ada@example.org")
    return terminal


def answers(url):
    try:
        return httpx.get(f"{url}/admin/login/", trust_env=False).is_success
    except httpx.TransportError:
        return False


@contextmanager
def runserver(project, browser, flags=""):
    """Yields a page that is signed in to the admin."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with project.start(f"python manage.py runserver {port} {flags} >log 2>&1") as process:
        try:
            assert any(answers(url) for _ in attempts(90))
            page = browser.new_page(base_url=url)
            page.goto("/admin/auth/user/")
            page.get_by_label("Username").fill("ada")
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Log in").click()
            page.wait_for_url("/admin/auth/user/")
            yield page
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
            print((project.folder / "log").read_text())
    assert not (project.folder / ".samepage" / "postgres" / "postmaster.pid").exists()


@pytest.fixture
def cdn(project):
    handler = partial(SimpleHTTPRequestHandler, directory=project.folder / "cdn")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def write_catalog(path, messages):
    """A .mo file, so that the test needs no gettext programs."""
    pairs = sorted({"": "Content-Type: text/plain; charset=UTF-8\n", **messages}.items())
    texts = [text.encode() for column in zip(*pairs, strict=True) for text in column]
    index, strings = b"", b""
    for text in texts:
        index += struct.pack("<2I", len(text), 28 + 8 * len(texts) + len(strings))
        strings += text + b"\0"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        struct.pack("<7I", 0x950412DE, 0, len(pairs), 28, 28 + 8 * len(pairs), 0, 0) + index + strings
    )


def test_runserver_answers_in_the_admin_and_again_after_a_reload(project, browser):
    with runserver(project, browser) as page:
        expect(page.locator("#result_list tbody th")).to_have_text(["ada"])
        expect(ask(page, "What is ada's email address?")).to_contain_text("ada@example.org")
        expect(ask(page, "What can you do?")).to_contain_text("I can also remember")
        page.get_by_role("button", name="Chat options").click()
        expect(page.get_by_role("dialog")).to_contain_text("@guide")
        assert not re.search("chess|note", page.locator("#sp-panel").inner_text(), re.IGNORECASE)
        expect(page.get_by_label("Attach a note")).to_have_count(0)
        page.keyboard.press("Escape")

        (project.folder / "store" / "urls.py").touch()
        expect(page.locator("html")).to_have_attribute("sp-status", "offline")
        expect(page.locator("html")).to_have_attribute("sp-status", "online", timeout=60_000)
        expect(ask(page, "How many users are there?")).to_contain_text("1 user")


def test_a_wsgi_site_says_what_it_lacks(project, browser):
    assert "samepage.wsgi" in project.run("python manage.py check --deploy")
    with runserver(project, browser, "--noasgi --noreload") as page:
        expect(page.get_by_text("runs under WSGI")).to_be_visible()
        with pytest.raises(Error, match="runs under WSGI"):
            page.evaluate("Samepage.ask('Hello')")
    assert (project.folder / "log").read_text().count("runs under WSGI") == 1


def test_an_arabic_page_with_a_nonce_only_policy_and_a_cdn(project, browser, cdn, axe):
    shutil.copy(Path(__file__).with_name("strictness.py"), project.folder)
    (project.folder / "store" / "strict.py").write_text(STRICT_SETTINGS % cdn)
    (project.folder / "store" / "strict_urls.py").write_text(STRICT_URLS)
    for domain, messages in ARABIC.items():
        write_catalog(project.folder / "locale" / "ar" / "LC_MESSAGES" / f"{domain}.mo", messages)
    project.run("python manage.py collectstatic --no-input --settings store.strict")

    with runserver(project, browser, "--noreload --settings store.strict") as page:
        errors = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        assert "nonce-" in page.goto("/strict/").headers["content-security-policy"]
        assert page.locator("link[href*='panel.css']").get_attribute("href").startswith(cdn)
        page.get_by_role("button", name="اسأل عن هذه الصفحة").click()
        page.get_by_label("رسالة").fill("What is the carrier?")
        page.keyboard.press("Enter")
        expect(page.locator(".sp-chat-reply").last).to_contain_text("Night Owl Post", timeout=60_000)
        # Rendered over the socket.
        expect(page.locator(".sp-chat-question").last).to_contain_text("أنت:")
        page.locator(".sp-floating-dock").click()
        panel = page.locator("#sp-panel").bounding_box()
        assert panel["x"] == 0
        assert page.get_by_role("main").bounding_box()["x"] >= panel["width"]
        assert not errors
        axe(page)
    expect(page.get_by_text("غير متصل")).to_be_visible()

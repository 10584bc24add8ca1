"""Signed-in pages in the system's Chromium."""

import asyncio
import os
import shutil
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

# It opens a page in a third of the time, but has no back/forward cache.
SHELL = "chromium-headless-shell"
NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
NAMES += ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"]
TIMEOUT_MS = 20_000
# axe leaves this rule out by default. Someone who uses speech input says a control's visible text.
AXE_OPTIONS = {"resultTypes": ["violations"], "rules": {"label-content-name-mismatch": {"enabled": True}}}


def find_chromium(names=(SHELL, *NAMES)):
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else names
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="session")
def chromium():
    if not (path := find_chromium()):
        pytest.skip("needs Chromium: install it, or set CHROMIUM to its path")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        # Playwright marks its loop as running in this thread, which would break `asyncio.run` in other tests.
        loop = asyncio.get_running_loop()
        asyncio._set_running_loop(None)
        yield browser, loop
        asyncio._set_running_loop(loop)
        browser.close()


@pytest.fixture
def browser(chromium, site, monkeypatch):
    browser, loop = chromium
    # The loop runs only inside Playwright's calls, so the ORM blocks nothing.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    asyncio._set_running_loop(loop)
    yield browser
    for context in browser.contexts:
        context.close()
    asyncio._set_running_loop(None)


def session_cookie(user, url):
    client = Client()
    client.force_login(user)
    name = settings.SESSION_COOKIE_NAME
    return {"name": name, "value": client.cookies[name].value, "url": url}


def watch(page, origin, faults):
    """Chromium reports a violation of the content security policy as a console error."""

    def on_console(message):
        if message.type == "error":
            faults.append(f"Console: {message.text} ({message.location['url']})")

    def on_request(request):
        if urlsplit(request.url).netloc not in {"", origin}:
            faults.append(f"Left the origin: {request.url}")

    page.on("console", on_console)
    page.on("pageerror", lambda error: faults.append(f"Uncaught: {error}"))
    page.on("request", on_request)
    page.on("websocket", on_request)


@pytest.fixture
def open_page(browser, site):
    """Pages of one user are tabs of one browser profile, unless `shared=False`. `user` may be None."""
    contexts, faults = {}, []

    def open_(user, path="/", *, width=1280, height=800, color_scheme="light", strict=True, shared=True):
        if not (shared and user in contexts):
            contexts[user] = browser.new_context(base_url=site.url)
            contexts[user].set_default_timeout(TIMEOUT_MS)
            if user:
                contexts[user].add_cookies([session_cookie(user, site.url)])
        page = contexts[user].new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=color_scheme)
        if strict:
            watch(page, urlsplit(site.url).netloc, faults)
        page.goto(path)
        return page

    yield open_
    # Chromium asks for an icon by itself, on pages that name none.
    assert not [fault for fault in faults if "/favicon.ico" not in fault]


@pytest.fixture
def axe():
    """`axe(page)` fails on any serious or critical accessibility finding."""

    def check(page):
        # Contrast is measured wrongly while something fades in.
        page.evaluate(
            """Promise.allSettled(document.getAnimations()
                .filter((a) => a.effect.getTiming().iterations !== Infinity).map((a) => a.finished))"""
        )
        findings = [
            f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
            for violation in Axe().run(page, options=AXE_OPTIONS).response["violations"]
            for node in violation["nodes"]
            if violation["impact"] in ("serious", "critical")
        ]
        assert not findings, "\n".join(findings)

    return check


def ask(page, question):
    replies = page.locator(".sp-chat-reply")
    before = replies.count()
    page.get_by_label("Message", exact=True).fill(question)
    page.keyboard.press("Enter")
    return replies.nth(before)

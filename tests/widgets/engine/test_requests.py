"""A page's HTTP requests after a sign-in in another tab, which replaces the CSRF token."""

from django.conf import settings
from playwright.sync_api import expect

from tests.browser import session_cookie
from tests.widgets.notes.test_browser import press
from tests.widgets.test_browser import online
from widgets.notes.models import Note

FILE = {"name": "Glazes.md", "mimeType": "text/markdown", "buffer": b"Celadon"}


def sign_in_elsewhere(page, user, site):
    token = {"name": settings.CSRF_COOKIE_NAME, "value": "n" * 32, "url": site.url}
    page.context.add_cookies([session_cookie(user, site.url), token])


def test_an_import_and_signing_out_work_after_following_the_banner(open_page, owner, site):
    page = online(open_page(owner, "/w/"))
    page.context.clear_cookies()
    page.evaluate("dispatchEvent(new Event('offline'))")
    expect(page.locator(".sp-connection")).to_contain_text("signed out")
    sign_in_elsewhere(page, owner, site)
    page.evaluate("dispatchEvent(new Event('focus'))")
    online(page).set_input_files("input[name=files]", FILE)
    expect(page.locator(".sp-toast")).to_be_visible()
    assert Note.objects.filter(workspace__user=owner, title="Glazes").exists()
    press(page, "Account and theme")
    press(page, "Sign out")
    page.wait_for_url("**/sign-in/")


def test_publishing_and_asking_renew_the_token_for_their_own_user_only(open_page, owner, stranger, site):
    page = online(open_page(owner, "/test/host/script/", strict=False))
    ask = """() => {
        player.publish({ volume: 47 });
        return Samepage.ask("What is the volume?").then(({ answer }) => answer, ({ message }) => message);
    }"""
    sign_in_elsewhere(page, stranger, site)
    assert "CSRF" in page.evaluate(ask)
    sign_in_elsewhere(page, owner, site)
    assert "47" in page.evaluate(ask)

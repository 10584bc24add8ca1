"""With the back/forward cache, which users have and Playwright turns off."""

import pytest

from tests import network
from tests.browser import NAMES, find_chromium, session_cookie
from tests.widgets.test_browser import online
from widgets.notes import writes

COUNTER = "/test/counter/"


@pytest.fixture
def page(browser, site, owner):
    caching = browser.browser_type.launch(
        executable_path=find_chromium(NAMES), ignore_default_args=["--disable-back-forward-cache"]
    )
    page = caching.new_page(base_url=site.url)
    page.context.add_cookies([session_cookie(owner, site.url)])
    page.on("dialog", lambda dialog: dialog.accept())
    network.attach(page)
    page.add_init_script("""addEventListener("pageshow", ({ persisted }) => {
        window.isRestored = persisted;
        network.sends = network.receives = true;
    })""")
    yield page
    caching.close()


def value_in(page, expression):
    """Playwright loses track of a restored page."""
    session = page.context.new_cdp_session(page)
    return session.send("Runtime.evaluate", {"expression": expression})["result"].get("value")


def go_back(page, eventually):
    value_in(page, "history.back()")
    eventually(lambda: value_in(page, "window.isRestored"))


@pytest.mark.parametrize("fault", [network.lose_everything, network.lose_replies])
def test_an_unanswered_command_runs_once_though_another_page_has_used_its_id(page, fault, eventually):
    page.goto(COUNTER)
    fault(online(page))
    page.locator("[sp-click]").first.click()
    page.goto("/")
    for name in ("Close the dock", "Open the dock"):
        online(page).get_by_role("button", name=name).click()
    page.evaluate("Samepage.settled()")
    go_back(page, eventually)
    eventually(lambda: value_in(page, "!document.querySelector('[sp-pending]')"))
    assert "Count 1" in value_in(page, "document.body.innerText")


@pytest.mark.parametrize("another_signs_in", [False, True])
def test_back_after_a_sign_out_shows_no_widget(
    page, site, client, owner, stranger, eventually, another_signs_in
):
    page.goto(COUNTER)
    online(page).goto("/accounts/")
    page.context.clear_cookies()
    if another_signs_in:
        page.context.add_cookies([session_cookie(stranger, site.url)])
    go_back(page, eventually)
    eventually(lambda: "Count" not in value_in(page, "document.body.innerText"))

    client.force_login(owner)
    assert "no-store" in client.get(writes.first_workspace(owner).get_absolute_url())["Cache-Control"]

import pytest
from playwright.sync_api import expect

from uistate.screen import screen
from widgets import notify


def online(page):
    expect(page.locator("html")).to_have_attribute("sp-status", "online")
    return page


def seen(user, page):
    page.evaluate("Samepage.flush(), Samepage.settled()")
    return screen(user.pk, page.evaluate("Samepage.tab"))


@pytest.fixture
def shop(open_page, owner):
    return online(open_page(owner, "/test/shop/"))


def test_each_click_is_one_action_however_often_the_button_is_morphed(shop):
    for _ in range(10):
        shop.get_by_role("button", name="Mark").click()
    shop.evaluate("Samepage.settled()")
    expect(shop.locator("#sp-tally p")).to_have_text("Count 10 " + "|" * 10)


def test_what_is_done_before_the_scripts_load_is_not_lost(shop):
    delayed = []
    shop.route("**/engine/main*.js", lambda route: delayed.append(route))
    shop.reload(wait_until="commit")
    shop.get_by_role("button", name="Remove Cable").click()
    shop.get_by_label("Card").fill("4000123412341234")
    shop.get_by_role("button", name="Pay").click()
    delayed[0].continue_()
    expect(shop.locator("#sp-basket")).to_contain_text("Card accepted")
    expect(shop.locator("#sp-basket li")).to_have_count(1)
    assert shop.url.endswith("/test/shop/")


def test_text_caret_and_focus_survive_updates(shop, owner):
    field = shop.get_by_label("Gift message")
    field.press_sequentially("Happy day")
    for _ in range(3):
        field.press("ArrowLeft")
    shop.evaluate("Samepage.send('basket', 'remove', {name: 'Cable'})")
    notify(owner.pk, "tally")
    shop.keyboard.type("birth", delay=40)
    shop.evaluate("Samepage.flush(), Samepage.settled()")
    expect(field).to_be_focused()
    expect(field).to_have_value("Happy birthday")
    online(shop.reload() and shop)
    expect(field).to_have_value("Happy birthday")


def test_a_refusal_is_shown_and_the_draft_stays(shop):
    shop.get_by_label("Item").fill("Pen")
    shop.get_by_label("Quantity").fill("many")
    shop.get_by_role("button", name="Add").click()
    expect(shop.get_by_role("alert")).to_contain_text("valid integer")
    expect(shop.get_by_label("Item")).to_have_value("Pen")


def test_a_paste_over_the_limit_is_refused_and_stays(shop):
    shop.get_by_label("Item").evaluate("input => { input.hidden = true; input.value = 'x'.repeat(2200000) }")
    shop.get_by_role("button", name="Add").click()
    expect(shop.get_by_role("alert")).to_contain_text("too large")
    assert shop.locator("[name=name]").evaluate("input => input.value.length") == 2_200_000


def test_visible_is_true_to_the_screen(shop, owner, eventually):
    def visible():
        return [widget.id for widget in seen(owner, shop).ui_context.dashboard.visible_widgets]

    eventually(lambda: visible() == ["basket"])
    shop.locator("#sp-tally").scroll_into_view_if_needed()
    eventually(lambda: visible() == ["tally"])


def test_navigating_and_going_back_keep_one_tab(shop, owner):
    tab = shop.evaluate("Samepage.tab")
    shop.get_by_label("Gift message").fill("Typed just before leaving")
    shop.get_by_role("link", name="Counter").click()
    shop.wait_for_url("**/counter/")
    assert [widget.instance for widget in seen(owner, online(shop)).widgets] == ["tally"]
    shop.go_back()
    expect(online(shop).get_by_label("Gift message")).to_have_value("Typed just before leaving")
    assert shop.evaluate("Samepage.tab") == tab


def test_a_duplicated_tab_is_its_own(shop):
    with shop.expect_popup() as opened:
        shop.evaluate("void window.open(location.href)")
    assert online(opened.value).evaluate("Samepage.tab") != shop.evaluate("Samepage.tab")


@pytest.mark.parametrize("code", [1000, 1001, 1011, 1012])
def test_any_close_is_shown_and_a_queued_click_arrives_once(open_page, owner, code):
    page, sockets = open_page(owner, "/test/counter/"), []
    page.route_web_socket("**/tab/", lambda socket: (sockets.append(socket), socket.connect_to_server()))
    online(page.reload() and page)
    page.evaluate("""
        new MutationObserver(() => (window.said ||= document.querySelector(".sp-connection").textContent))
            .observe(document.documentElement, { attributes: true })""")
    sockets[0].close(code=code)
    page.get_by_role("button", name="Mark").click()
    expect(online(page).locator("#sp-tally p")).to_have_text("Count 1 |")
    assert page.evaluate("window.said").startswith("Offline")


def test_a_restart_keeps_a_half_filled_form_and_delivers_what_was_sent(open_page, owner, site):
    page = online(open_page(owner, "/test/shop/", strict=False))
    page.get_by_label("Item").fill("Half")
    site.restart()
    page.evaluate("Samepage.send('basket', 'remove', {name: 'Cable'})")
    expect(page.get_by_label("Item")).to_be_focused()
    expect(page.get_by_label("Item")).to_have_value("Half")
    assert "Cable" not in seen(owner, page).widgets[0].summary

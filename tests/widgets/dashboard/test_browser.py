import re

import pytest
from playwright.sync_api import expect

from tests.browser import ask
from uistate.screen import screen
from widgets.dashboard import links
from widgets.dashboard.layout import writes
from widgets.dashboard.models import Dashboard


def online(page):
    expect(page.locator("html")).to_have_attribute("sp-status", "online")
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def drag(page, handle, x, y):
    page.locator(handle).hover()
    page.mouse.down()
    page.mouse.move(x, y, steps=3)
    page.mouse.up()


@pytest.fixture
def page(owner, desk, open_page):
    return online(open_page(owner, desk))


def test_the_drawer_has_an_address_and_back_closes_it(page, desk):
    press(page, "Open Quick Links in the drawer")
    expect(page.locator("#drawer h2")).to_be_focused()
    expect(page).to_have_url(f"{desk}?drawer=quick-links")
    chat, drawer = (page.locator(part).bounding_box() for part in ("#chat-panel", "#drawer"))
    assert chat["x"] + chat["width"] < drawer["x"]
    page.go_back()
    expect(page.locator("#card-quick-links #sp-quick-links")).to_be_visible()
    expect(page.locator("#drawer")).to_have_count(0)
    online(page).go_forward()
    expect(page.locator("#drawer #sp-quick-links")).to_be_visible()
    online(page).keyboard.press("Escape")
    expect(page.locator("#open-quick-links")).to_be_focused()
    expect(page).to_have_url(desk)


def test_each_tab_is_told_its_own_widgets_and_drawer(worker, page, owner, desk, open_page):
    expect(ask(page, "which widgets are here?")).to_contain_text("Recent and Quick Links")
    other = online(open_page(owner, desk))
    for tab, title in ((page, "Quick Links"), (other, "Recent")):
        press(tab, f"Open {title} in the drawer")
    expect(ask(page, "what's open on the right?")).to_contain_text("Quick Links is open")
    expect(other.locator(".sp-chat-reply")).to_have_count(2)
    expect(ask(other, "what's open on the right?")).to_contain_text("Recent is open")


def test_cards_move_and_resize_by_pointer_and_keyboard(page):
    names = page.locator(".sp-card-head > h2")
    second = page.locator("#card-quick-links").bounding_box()
    drag(page, "#grip-recent", second["x"] + 100, second["y"] + 60)
    expect(names).to_have_text(["Quick Links", "Recent"])
    page.keyboard.press("ArrowLeft")
    expect(names).to_have_text(["Recent", "Quick Links"])
    expect(page.locator("#grip-recent")).to_be_focused()
    drag(page, "#card-recent .sp-card-edge", 1270, second["y"] + 60)
    page.evaluate("Samepage.settled()")
    page.reload()
    expect(page.locator("#card-recent")).to_have_attribute("data-width", "full")


def test_collapsed_and_scrolled_away_widgets_are_not_visible(owner, desk, open_page, eventually):
    for _ in range(6):
        last = writes.add(owner, Dashboard.objects.get(user=owner).pk, "recent", "full")
    page = online(open_page(owner, desk))
    tab = page.evaluate("Samepage.tab")

    def visible():
        page.evaluate("Samepage.flush()")
        return {widget.id for widget in screen(owner.pk, tab).ui_context.dashboard.visible_widgets}

    press(page, "Collapse Quick Links")
    eventually(lambda: visible() & {"recent", "quick-links", last.instance} == {"recent"})
    page.locator(f"#card-{last.instance}").scroll_into_view_if_needed()
    eventually(lambda: visible() & {"recent", "quick-links", last.instance} == {last.instance})


def test_an_unsafe_link_is_refused_and_the_draft_stays(page):
    press(page, "Add link")
    expect(page.get_by_label("Address")).to_be_focused()
    page.keyboard.type("javascript:alert(1)")
    page.keyboard.press("Tab")
    page.keyboard.type("Mine\n")
    expect(page.get_by_role("alert")).to_contain_text("“javascript:” links are not allowed")
    press(page, "Open Quick Links in the drawer")
    expect(page.locator("#drawer").get_by_label("Name")).to_have_value("Mine")
    expect(page.get_by_label("Address")).to_have_value("javascript:alert(1)")
    page.get_by_label("Address").fill("example.com")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Mine example.com")).to_have_attribute("href", "https://example.com")
    expect(page.get_by_role("button", name="Add link")).to_be_focused()


def test_a_links_form_outlasts_its_removal_in_another_tab(owner, page):
    link = links.save(owner, "quick-links", "Inbox", "example.com")
    press(page, "Edit Inbox")
    page.get_by_role("textbox", name="Name").fill("Typed")
    page.get_by_label("Address").focus()
    links.remove(owner, link.pk)
    expect(page.get_by_text("Saving brings it back")).to_be_visible()
    press(page, "Save link")
    expect(page.get_by_role("link", name="Typed example.com")).to_be_visible()


def test_capture_and_navigator_work_by_keyboard_alone(page):
    page.keyboard.press("Control+k")
    page.keyboard.type("capture\n")
    expect(page.locator("#capture textarea")).to_be_focused()
    page.keyboard.type("Order clay")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#capture")).to_be_hidden()
    page.keyboard.press("Control+k")
    page.keyboard.type("order cl\n")
    expect(page).to_have_url(re.compile(r"/w/\d+/\d+/"))
    online(page).keyboard.press("Control+k")
    page.keyboard.type("dark\n")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_closed_chat_shows_that_a_message_has_arrived(owner, page, api):
    press(page, "Chat panel")
    expect(page.locator("#chat-panel")).to_be_hidden()
    api(owner).post(
        "/api/ask", json={"question": "Is the drawer open?", "tab": page.evaluate("Samepage.tab")}
    )
    expect(page.locator("html[data-unread]")).to_have_count(1)
    press(page, "Chat panel")
    expect(page.locator("html[data-unread]")).to_have_count(0)


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_the_first_dashboard_is_accessible_and_fits(owner, open_page, axe, width, scheme):
    page = online(open_page(owner, "/", width=width, color_scheme=scheme))
    axe(page)
    for part in ("html", "#dashboard-page"):
        assert page.locator(part).evaluate("(part) => part.scrollWidth <= part.clientWidth")
    press(page, "Open Quick Links in the drawer")
    if width == 390:
        press(page, "Ask about this page")
    for part in ("#chat-panel", "#drawer", ".sp-dock"):
        expect(page.locator(part)).to_be_visible()
    page.keyboard.press("Control+k")
    expect(page.locator("#entry-1")).to_have_attribute("aria-selected", "true")
    axe(page)


def test_on_a_phone_names_are_whole_and_the_offline_banner_covers_nothing(owner, desk, open_page, axe):
    for name in ("Reading list", "Quarterly planning", "Suppliers"):
        writes.create(owner, name)
    page = online(open_page(owner, desk, width=390))
    page.get_by_role("button", name="Desk (all dashboards").click()
    for name in ("Desk", "Reading list", "Quarterly planning", "Suppliers", "Studio"):
        expect(page.locator("#stops").get_by_role("link", name=name)).to_be_in_viewport(ratio=1)
    axe(page)
    page.route_web_socket(re.compile("/ws/"), lambda socket: socket.close())
    page.locator("#stops").get_by_role("link", name="Studio").click()
    expect(page.locator(".sp-connection")).to_contain_text("Offline")
    banner, top = (page.locator(part).bounding_box() for part in (".sp-connection", ".sp-top"))
    assert banner["y"] + banner["height"] <= top["y"]


def test_the_inspector_fills_its_card_and_the_drawer(owner, open_page):
    dashboard = writes.create(owner, "Tall")
    for kind in ("chess", "inspector"):
        writes.add(owner, dashboard.pk, kind)
    page = online(open_page(owner, dashboard.get_absolute_url(), height=1000))

    def room_left_in(frame):
        outer, inner = (page.locator(part).bounding_box() for part in (frame, f"{frame} .sp-inspector-body"))
        return outer["y"] + outer["height"] - inner["y"] - inner["height"]

    assert abs(room_left_in("#card-inspector")) < 2
    press(page, "Open Inspector in the drawer")
    assert abs(room_left_in("#drawer")) < 2


def test_a_removal_is_undone_by_the_next_key(page, axe):
    press(page, "Options for Recent")
    axe(page)
    press(page, "Remove from dashboard")
    expect(page.get_by_role("button", name="Undo removing Recent")).to_be_focused()
    axe(page)
    page.keyboard.press("Enter")
    expect(page.locator(".sp-card-head > h2")).to_have_text(["Recent", "Quick Links"])


@pytest.mark.parametrize("how", [{"modifiers": ["Control"]}, {"button": "middle"}], ids=["control", "middle"])
def test_a_link_that_is_opened_in_the_background_reaches_recent(page, owner, site, how):
    links.save(owner, "quick-links", "Health", f"{site.url}/healthz")
    page.locator("#sp-quick-links a[target=_blank]", has_text="Health").click(**how)
    expect(page.locator("#sp-recent")).to_contain_text("Health")

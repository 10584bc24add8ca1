"""`{% samepage %}` on pages with styles of their own."""

from playwright.sync_api import expect

from .chatting import ask

STYLES = """(selector) => [...document.querySelectorAll(selector)].map((element) =>
    [null, "::before"].map((part) => {
        const style = getComputedStyle(element, part);
        return Object.fromEntries([...style].filter((name) => !name.startsWith("--"))
            .map((name) => [name, style.getPropertyValue(name)]));
    }))"""


def opened(page):
    page.get_by_role("button", name="Ask about this page").click()
    expect(page.locator(".sp-chat-chips button").first).to_be_visible()
    page.mouse.move(0, 0)
    return page


def test_styles_leak_neither_in_nor_out(open_page, owner):
    inside = ".sp-launcher, #sp-panel, .sp-chat-head, .sp-chat-head *, .sp-chat-composer, .sp-chat-composer *"
    calm = opened(open_page(owner, "/test/host/plain/")).evaluate(STYLES, inside)
    loud = opened(open_page(owner, "/test/host/plain/?loud=1"))
    assert loud.evaluate(STYLES, inside) == calm

    bare = open_page(owner, "/test/host/plain/?loud=1&bare=1")
    assert loud.evaluate(STYLES, "body, main, main *") == bare.evaluate(STYLES, "body, main, main *")


def test_the_panel_is_dark_only_if_the_page_is(open_page, owner, axe):
    page = opened(open_page(owner, "/test/host/plain/", color_scheme="dark"))
    expect(page.locator("#sp-panel")).to_have_css("background-color", "rgb(255, 255, 255)")
    axe(page)
    page.add_style_tag(content=":root { color-scheme: light dark }")
    expect(page.locator("#sp-panel")).to_have_css("background-color", "rgb(23, 24, 29)")


def test_the_chat_answers_about_the_page_stays_open_and_closes_on_escape(open_page, owner):
    page = open_page(owner, "/test/host/plain/", width=390)
    expect(ask(page, "What is the carrier?")).to_contain_text("Night Owl Post")
    page.reload()
    page.get_by_label("Message", exact=True).press("Escape")
    expect(page.locator("#sp-panel")).to_be_hidden()
    expect(page.get_by_role("button", name="Ask about this page")).to_be_focused()


def test_a_visitor_who_is_not_signed_in_gets_nothing(client):
    assert b"samepage" not in client.get("/test/host/plain/").content
    assert not client.get("/embed/?chat").content.strip()


def test_the_chat_docks_beside_the_admin_where_there_is_room(open_page, owner):
    owner.is_staff = owner.is_superuser = True
    owner.save()
    page = open_page(owner, "/admin/shop/order/")
    page.get_by_role("button", name="Ask about this page").click()
    page.get_by_role("button", name="Dock beside the page").click()
    page.reload()
    dock = page.get_by_role("button", name="Dock beside the page", pressed=True)
    expect(dock).to_be_visible()
    assert page.locator("#sp-panel").bounding_box() == {"x": 920, "y": 0, "width": 360, "height": 800}
    assert page.locator("#container").bounding_box()["width"] == 920

    page.set_viewport_size({"width": 390, "height": 800})
    expect(dock).to_be_hidden()
    expect(page.locator("#container")).to_have_css("width", "390px")
    page.set_viewport_size({"width": 1280, "height": 800})
    expect(page.locator("#container")).to_have_css("width", "920px")
    page.get_by_role("button", name="Close the chat").click()
    expect(page.locator("#container")).to_have_css("width", "1280px")
    expect(page.get_by_role("button", name="Ask about this page")).to_be_focused()


def test_the_keyboard_goes_between_the_page_and_the_docked_chat(open_page, owner, axe):
    page = open_page(owner, "/test/host/plain/")
    expect(page.locator("html")).to_have_attribute("sp-status", "online")
    city, message = page.get_by_label("City"), page.get_by_label("Message", exact=True)
    city.press("Control+/")
    expect(message).to_be_focused()
    page.get_by_role("button", name="Dock beside the page").press("Enter")
    axe(page)
    page.keyboard.press("Control+/")
    expect(city).to_be_focused()
    expect(message).to_be_visible()
    page.keyboard.press("Control+/")
    page.keyboard.press("Escape")
    expect(message).to_be_hidden()
    expect(city).to_be_focused()


def test_what_is_too_wide_scrolls_out_from_under_the_docked_chat(open_page, owner, eventually):
    page = opened(open_page(owner, "/test/host/plain/"))
    page.add_style_tag(content="form { width: 1500px }")
    page.get_by_role("button", name="Dock beside the page").click()

    def right_edge():
        page.evaluate("scrollTo(9999, 0)")
        return page.locator("main form").evaluate("(form) => form.getBoundingClientRect().right")

    eventually(lambda: right_edge() <= 920)


def test_being_offline_is_told_only_once_the_chat_is_open(open_page, owner):
    page = open_page(owner, "/test/host/plain/", strict=False)
    page.route_web_socket("**/ws/**", lambda socket: socket.close())
    page.route("**/diagnosis/*", lambda route: route.abort())
    page.reload()
    expect(page.locator("html")).to_have_attribute("sp-status", "offline")
    expect(page.get_by_text("Offline.")).to_be_hidden()
    page.get_by_role("button", name="Ask about this page").click()
    expect(page.get_by_text("Offline.")).to_be_visible()

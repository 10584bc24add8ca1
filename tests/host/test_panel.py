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

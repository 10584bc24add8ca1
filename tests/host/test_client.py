"""client.js, on a page that uses no template tag."""

from playwright.sync_api import expect

from uistate.screen import screen

from .chatting import ask


def players(user, tab):
    return [widget for widget in screen(user.pk, tab).widgets if widget.widget_type == "player"]


def open_player(open_page, owner, eventually):
    page = open_page(owner, "/test/host/script/")
    expect(page.locator("html")).to_have_attribute("sp-status", "online")
    tab = page.evaluate("Samepage.tab")
    eventually(lambda: players(owner, tab))
    return page, tab


def test_a_burst_is_one_write_and_a_question_waits_for_it(open_page, owner, stranger, eventually):
    page, tab = open_player(open_page, owner, eventually)
    answer = page.evaluate("""() => {
        for (let volume = 1; volume <= 47; volume++) player.publish({ track: "Blue Train", volume });
        return Samepage.ask("What is the volume?");
    }""")
    assert "47" in answer["answer"]
    assert players(owner, tab)[0].version == 2
    assert not players(stranger, tab)


def test_the_chat_waits_for_state_that_is_slow_to_arrive(open_page, owner, eventually):
    page, _ = open_player(open_page, owner, eventually)
    page.evaluate("""() => {
        const quick = fetch;
        window.fetch = (...request) => new Promise((go) => setTimeout(go, 600)).then(() => quick(...request));
        addEventListener("keydown", () => player.publish({ track: "Giant Steps" }), true);
    }""")
    expect(ask(page, "Which track is playing?")).to_contain_text("Giant Steps")


def test_state_goes_on_removal_and_on_leaving_the_page(open_page, owner, eventually):
    page, tab = open_player(open_page, owner, eventually)
    page.evaluate("player.publish({ track: 'Naima' }); player.remove()")
    eventually(lambda: not players(owner, tab))
    page.evaluate("player.publish({ track: 'Naima' })")
    eventually(lambda: players(owner, tab))

    page.goto("/test/host/plain/")
    expect(page.locator("html")).to_have_attribute("sp-status", "online")
    assert page.evaluate("Samepage.tab") == tab
    eventually(lambda: not players(owner, tab))

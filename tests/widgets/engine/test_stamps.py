"""A command runs on the record that its user saw, or not at all."""

import pytest
from playwright.sync_api import expect

from tests import network
from tests.widgets.engine.test_typing import visit  # noqa: F401
from tests.widgets.notes.test_browser import press
from widgets import notify

SWAP = """async ([number, inPlace]) => {
    const html = await (await fetch(`?number=${number}`)).text();
    const next = new DOMParser().parseFromString(html, "text/html").querySelector("#sp-ticket");
    const shown = document.querySelector("main > *");
    if (!inPlace) return shown.replaceWith(next);
    for (const { name, value } of next.attributes) shown.setAttribute(name, value);
    shown.replaceChildren(...next.childNodes);
}"""


@pytest.fixture
def done(owner):
    def done_in(page):
        page.evaluate("Samepage.flush(), Samepage.settled()")
        owner.refresh_from_db()
        return owner.last_name

    return done_in


@pytest.fixture
def tickets(visit):  # noqa: F811
    return lambda query="": visit(f"/test/tickets/{query}")


def test_a_click_on_a_child_that_its_parent_is_replacing_is_refused(tickets, done):
    page = tickets()
    network.lose_everything(page)
    press(page, "Second")
    press(page, "Cancel")
    network.restore(page)
    expect(page.get_by_role("alert")).to_contain_text("Ticket has moved on")
    assert done(page) == ""
    press(page, "Cancel")
    assert done(page) == "2 cancel;"


@pytest.mark.parametrize("label", ["Remark", "Reply"])
def test_text_typed_for_a_replaced_child_waits_for_its_record(tickets, done, label):
    page = tickets()
    box = page.get_by_label(label)
    network.lose_everything(page)
    press(page, "Second")
    box.press_sequentially("refund")
    network.restore(page)
    page.evaluate("Samepage.settled()")
    page.keyboard.type(" it\n")
    assert done(page) == ""
    page.get_by_role("heading").click()
    expect(page.get_by_role("heading")).to_have_text("Ticket 2")
    expect(box).to_have_value("")
    assert network.would_ask(page)
    press(page, "First")
    expect(box).to_have_value("refund it")
    box.press("Enter")
    assert done(page) == "1 refund it;"
    assert not network.would_ask(page)


@pytest.mark.parametrize("in_place", [False, True])
def test_what_was_done_before_a_hosts_swap_reaches_the_earlier_record(tickets, done, in_place):
    page = tickets("?number=1")
    network.lose_everything(page)
    press(page, "Cancel")
    page.get_by_label("Reply").fill("unsent")
    page.get_by_label("Remark").fill("refund")
    page.evaluate(SWAP, [2, in_place])
    page.evaluate("""document.addEventListener("sp:updated", ({ target }) => {
        window.wentBack ||= target.textContent.includes("Ticket 1");
    })""")
    press(page, "Cancel")
    network.restore(page)
    assert done(page) == "1 cancel;1 refund;2 cancel;"
    assert page.evaluate("wentBack") is False
    page.evaluate(SWAP, [1, in_place])
    expect(page.get_by_label("Reply")).to_have_value("unsent")


def test_a_change_from_elsewhere_leaves_a_half_written_form_in_place(tickets, done, owner):
    page = tickets()
    page.get_by_label("Reply").press_sequentially("refund")
    type(owner).objects.filter(pk=owner.pk).update(first_name="2")
    notify(owner.pk, "tickets")
    expect(page.locator("output")).to_have_text("2")
    page.keyboard.type(" it\n")
    expect(page.get_by_role("alert").last).to_contain_text("“refund it”")
    expect(page.get_by_role("heading")).to_have_text("Ticket 2")
    assert done(page) == ""


def test_unsent_text_outlasts_a_visit_to_the_list(tickets):
    page = tickets()
    page.get_by_label("Verdict").fill("refund")
    press(page, "List")
    expect(page.get_by_role("alert")).to_contain_text("“refund”")
    assert network.would_ask(page)
    press(page, "First")
    expect(page.get_by_label("Verdict")).to_have_value("refund")


def test_unsent_text_outlasts_a_hosts_swaps(tickets, done):
    page = tickets("?number=1")
    page.get_by_label("Verdict").fill("refund")
    page.evaluate(SWAP, [1, False])
    expect(page.get_by_label("Verdict")).to_have_value("refund")
    page.evaluate("document.querySelector('main').innerHTML = '<p>A list</p>'")
    expect(page.get_by_role("alert")).to_contain_text("“refund”")
    page.evaluate(SWAP, [1, False])
    done(page)
    expect(page.get_by_label("Verdict")).to_have_value("refund")


@pytest.mark.parametrize("button", ["Close", "Never mind"])
def test_text_that_was_sent_or_cancelled_stays_away(tickets, done, button):
    page = tickets()
    page.get_by_label("Verdict").fill("refund")
    press(page, button)
    expect(page.locator("output")).to_have_text("0")
    press(page, "First")
    done(page)
    expect(page.get_by_label("Verdict")).to_have_value("")
    assert not network.would_ask(page)

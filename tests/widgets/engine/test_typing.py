"""What is typed into any widget's form, and what fast clicks do."""

import pytest
from playwright.sync_api import expect

from tests import network
from tests.widgets.test_browser import online


@pytest.fixture
def visit(open_page, owner):
    network.attach(open_page(owner, "/healthz", strict=False))
    return lambda path, **options: online(open_page(owner, path, **options))


def test_leaving_asks_while_a_command_is_unanswered_or_a_form_is_unsent(visit):
    page = visit("/test/shop/")
    page.get_by_label("Item").fill("Pen")
    assert network.would_ask(page)
    network.lose_everything(page)
    page.get_by_role("button", name="Add").click()
    assert network.would_ask(page)
    network.restore(page)
    page.evaluate("Samepage.settled()")
    assert not network.would_ask(page)


def test_the_next_message_survives_the_delivery_of_one_sent_offline(visit):
    page = visit("/w/", strict=False)
    box = page.get_by_label("Message", exact=True)
    page.context.set_offline(True)
    expect(page.locator("html")).to_have_attribute("sp-status", "offline")
    box.press_sequentially("hello\nand next")
    page.context.set_offline(False)
    expect(page.locator(".sp-chat-question")).to_have_text("You: hello")
    expect(box).to_have_value("and next")


def test_a_refused_message_returns_ahead_of_the_next(visit):
    page = visit("/w/")
    box = page.get_by_label("Message", exact=True)
    box.evaluate("box => box.form.setAttribute('sp-submit', 'unknown')")
    network.lose_everything(page)
    box.press_sequentially("first\nsecond")
    network.restore(page)
    expect(box).to_have_value("first\nsecond")


def test_each_half_of_a_double_click_counts_on_a_counter(visit):
    page = visit("/test/counter/")
    page.get_by_role("button", name="Mark").click(click_count=3)
    expect(page.locator("#sp-tally p")).to_have_text("Count 3 |||")
    page.get_by_role("button", name="Mark").evaluate("button => button.setAttribute('sp-once', '')")
    page.get_by_role("button", name="Mark").dblclick()
    page.evaluate("Samepage.settled()")
    expect(page.locator("#sp-tally p")).to_have_text("Count 4 ||||")


def test_a_double_click_adds_one_widget(visit):
    page = visit("/")
    widgets = page.locator("[sp-kind=quick-links]")
    before = widgets.count()
    page.get_by_role("button", name="Add widget").click()
    page.locator(":popover-open [sp-value-kind=quick-links]").dblclick()
    page.evaluate("Samepage.settled()")
    expect(widgets).to_have_count(before + 1)


def test_errors_do_not_pile_up_and_go_at_the_next_click(visit):
    page = visit("/test/counter/")
    page.evaluate("for (const text of 'abcde') Samepage.toast(text, {error: true})")
    assert page.get_by_role("alert").all_inner_texts() == ["c", "d", "e"]
    page.get_by_role("button", name="Mark").click()
    assert page.get_by_role("alert").count() == 0


def test_an_unsent_message_and_capture_return_in_a_later_tab(visit):
    page = visit("/")
    page.get_by_label("Message", exact=True).fill("half a question")
    page.get_by_role("button", name="Capture").click()
    page.get_by_label("Note", exact=True).fill("half a note")
    assert not network.would_ask(page)
    page.close()
    page = visit("/")
    expect(page.get_by_label("Message", exact=True)).to_have_value("half a question")
    expect(page.get_by_label("Note", exact=True)).to_have_value("half a note")

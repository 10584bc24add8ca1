import pytest
from playwright.sync_api import expect

from tests.browser import ask


@pytest.fixture
def visit(open_page, clerk):
    """Opens a page of the shop, and its chat."""

    def open_(path, **options):
        page = open_page(clerk, path, **options)
        expect(page.locator("html")).to_have_attribute("sp-status", "online")
        page.get_by_role("button", name="Ask about this page").click()
        return page

    return open_


@pytest.fixture
def change_page(visit, orders):
    return visit(f"/admin/shop/order/{orders[0].pk}/change/")


def answered(page, request):
    reply = ask(page, request)
    expect(reply).to_have_attribute("aria-busy", "false")
    return reply


def approved(page, request):
    card = answered(page, request).get_by_role("group", name="Proposed action")
    card.get_by_role("button", name="Approve").click()
    return card

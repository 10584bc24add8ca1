"""Links to rows, pointing at controls, and the tip after a failed submit."""

from playwright.sync_api import expect

from personas.models import Message
from tests.stand_in import Call

from .conftest import answered


def test_a_row_is_linked_in_the_reply_and_in_the_chat(visit, orders):
    page, url = visit("/shop/"), orders[1].get_absolute_url()
    reply = page.evaluate("Samepage.ask('Open the Market Books order')")
    assert [link["url"] for link in reply["links"]] == [url]
    page.locator(".sp-chat-links a").click()
    page.wait_for_url(f"**{url}")


def test_a_control_is_outlined_and_not_pressed(visit, orders):
    page = visit("/shop/")
    expect(answered(page, "Where is the export button?")).to_contain_text("“Export”")
    expect(page.locator("[data-sp-pointed]")).to_have_text("Export")
    expect(answered(page, "Where is the print button?")).to_contain_text("I can't see")


def test_a_model_links_and_points_with_tools(visit, clerk, orders, give_key):
    give_key(clerk, Call("link_to_row", {"name": "Hillside"}), Call("point_at", {"name": "Export"}), "There.")
    page = visit("/shop/")
    reply = answered(page, "The garage's order, and a way to get a spreadsheet")
    expect(reply.get_by_role("link")).to_have_attribute("href", orders[2].get_absolute_url())
    expect(page.locator("[data-sp-pointed]")).to_have_text("Export")


def test_a_failed_submit_brings_one_tip_for_the_form_and_its_inlines(change_page, clerk):
    page, tips = change_page, change_page.locator(".sp-chat-tip")
    page.locator("#id_total").fill("")
    page.locator("#id_lines-0-quantity").fill("4")
    for _ in range(2):
        with page.expect_navigation():
            page.locator("#id_number").press("Enter")
        expect(tips).to_contain_text("Total: This field is required.")
        expect(tips).to_contain_text("Product (Lines, row 1): This field is required.")
    assert Message.objects.filter(room__user=clerk, tip__isnull=False).count() == 1

    page.locator("#id_total").fill("3")
    expect(tips).not_to_contain_text("Total")

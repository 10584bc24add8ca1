"""Actions that a page's script registers through client.js."""

import pytest
from playwright.sync_api import Error, expect

from tests.stand_in import Call

from .conftest import answered, approved


@pytest.fixture
def page(visit, orders):
    page = visit("/shop/")
    page.add_script_tag(url="/client.js")
    page.evaluate("""() => {
        window.calls = [];
        window.zoom = Samepage.action({
            name: "zoom_map",
            description: "Zoom the map to a level.",
            arguments: { level: "integer" },
            handler: (args) => `Zoomed ${calls.push(args)} time.`,
        });
        Samepage.action({ name: "print_labels", handler() { throw new Error("Out of <b>paper</b>"); } });
    }""")
    return page


def test_a_handler_runs_only_once_approved_and_its_result_or_error_is_shown(page):
    card = answered(page, "Zoom the map to 4")
    expect(card).to_contain_text("Zoom map: level 4")
    assert page.evaluate("calls") == []
    card.get_by_role("button", name="Approve").click()
    expect(card).to_contain_text("Zoomed 1 time.")
    assert page.evaluate("calls") == [{"level": 4}]
    expect(approved(page, "Print the labels")).to_contain_text("Out of <b>paper</b>")


def test_a_removed_action_does_not_run_and_a_bad_one_is_refused(page):
    card = answered(page, "Zoom the map to 4")
    page.evaluate("zoom.remove()")
    card.get_by_role("button", name="Approve").click()
    expect(card).to_contain_text("Failed")
    assert page.evaluate("calls") == []
    with pytest.raises(Error, match="needs a name"):
        page.evaluate("Samepage.action({ name: 'two words', handler() {} })")


def test_a_model_proposes_it_with_checked_arguments(page, clerk, give_key):
    calls = [Call("propose_2_zoom_map", {"level": level}) for level in ("close", 9)]
    give_key(clerk, *calls, "Please approve.")
    expect(approved(page, "Closer, please")).to_contain_text("Done")
    assert page.evaluate("calls") == [{"level": 9}]

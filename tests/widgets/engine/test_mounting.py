"""Whatever is acknowledged can be mounted, and no widget or tag takes a page down."""

from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import hypothesis
import pytest
from django.db import connection, transaction
from django.template import RequestContext, Template
from django.utils.safestring import mark_safe
from django.utils.translation import gettext_lazy
from hypothesis import HealthCheck, example, given
from hypothesis import strategies as st
from playwright.sync_api import expect
from pydantic_core import to_json

from uistate.models import Kind
from uistate.store.limits import check_state
from widgets import Context, Loaded, Refused, Shared, Widget, action, notify
from widgets.pages.cutting import cut

BASKET = '{% widget "basket" %}'
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
VALUES = st.recursive(
    LEAVES, lambda part: st.lists(part) | st.dictionaries(st.text(max_size=3), part), max_leaves=10
)
quickly = hypothesis.settings(max_examples=40, suppress_health_check=list(HealthCheck))


@pytest.fixture(autouse=True)
def fault(declare):
    """Set `fault.load` to what the widget's `load` should do."""
    fault = SimpleNamespace(load=lambda widget: None)

    class Fragile(Widget, kind="fragile", template="widgets/tally.html", watches=["fragile"]):
        count: Shared[int] = 3
        draft: str = ""
        anything: Any = None
        marks: Loaded[str] = ""

        def load(self, ctx):
            self.marks = self.draft
            fault.load(self)

        @action
        def write(self, ctx: Context, draft: str):
            self.draft = draft

        @action
        def ask_too_much(self, ctx: Context):
            time_out(self)

    return fault


def crash(widget):
    raise RuntimeError("The stock service is down")


def bad_query(widget):
    connection.cursor().execute("SELECT 1 / 0")


def time_out(widget):
    with transaction.atomic():
        connection.cursor().execute("SET LOCAL statement_timeout = 5; SELECT pg_sleep(1)")


def half_a_letter(widget):
    widget.marks = "\ud83d"


def refuse_in_half_a_letter(widget):
    raise Refused("No \ud83d")


def too_large(widget):
    widget.anything = "x" * 300_000


def page(user, rf, source, **values):
    request = rf.get("/")
    request.user = user
    return Template("{% load samepage %}Before " + source + " after").render(RequestContext(request, values))


def attach(tab, value):
    tab.command_id += 1
    command = {"id": tab.command_id, "type": "command", "widget": "basket", "action": "attach"}
    tab.request(to_json(command | {"args": {"extra": value}}).decode())


def test_any_acknowledged_value_is_restored_as_it_was(open_tab, owner):
    tab = open_tab(owner, BASKET)

    @quickly
    @given(value=VALUES)
    @example(value=[1e308, 5e-324, -0.0, 2**64 - 1])
    def check(value):
        with suppress(Refused):
            attach(tab, value)
        before = repr(tab.seen("basket").state)
        tab.close()
        tab.reconnect()
        assert repr(tab.seen("basket").state) == before and "failed to load" not in tab.text

    check()


def test_a_large_float_is_kept_and_a_huge_whole_number_is_refused(open_tab, owner):
    tab = open_tab(owner, BASKET)
    attach(tab, {"z": 6.022e23, "a": 1})
    with pytest.raises(Refused, match="64 bits"):
        attach(tab, 2**64)
    tab.reconnect()
    assert repr(tab.seen("basket").state["extra"]) == "{'z': 6.022e+23, 'a': 1}"


@pytest.mark.parametrize(
    "load", [crash, bad_query, time_out, half_a_letter, refuse_in_half_a_letter, too_large]
)
def test_a_root_that_cannot_load_says_so_and_keeps_its_draft(open_tab, owner, fault, load):
    tab = open_tab(owner, '{% widget "fragile" %}' + BASKET)
    tab.send("fragile", "write", draft="Dear Sir")
    fault.load = load
    tab.reconnect()
    tab.reconnect()
    tab.click("Remove Cable")
    assert "Fragile failed to load" in tab.text and "stock service" not in tab.text
    assert "Dear Sir" not in tab.screen.model_dump_json()
    fault.load = lambda widget: None
    tab.click("Try again")
    assert "Dear Sir" in tab.text


def test_a_nested_widget_keeps_its_draft_and_returns_with_its_topic(open_tab, owner, fault):
    tab = open_tab(owner, '{% widget "shelf" %}')
    tab.send("shelf", "show", kinds=["fragile"])
    tab.send("on-shelf-fragile", "write", draft="Dear Sir")
    fault.load = crash
    notify(owner.pk, "fragile")
    tab.wait_for("failed to load")
    fault.load = lambda widget: None
    notify(owner.pk, "fragile")
    tab.wait_for("Dear Sir")


def test_state_that_breaks_its_own_load_can_be_discarded(open_tab, owner, fault):
    tab = open_tab(owner, '{% widget "fragile" count=7 %}')
    tab.send("fragile", "write", draft="Poison")
    fault.load = lambda widget: widget.draft and crash(widget)
    tab.reconnect()
    tab.click("Try again")
    tab.click("Start over")
    assert tab.text == "Count 7 Mark"


def test_a_query_that_times_out_fails_its_command_and_is_not_resent(open_tab, owner):
    tab = open_tab(owner, '{% widget "fragile" %}')
    with pytest.raises(Refused, match="nothing was changed"):
        tab.send("fragile", "ask_too_much")
    tab.send("fragile", "write", draft="Still here")


def test_children_with_one_id_are_refused_or_stood_in_for(open_tab, owner):
    tab = open_tab(owner, '{% widget "shelf" %}')
    with pytest.raises(Refused, match="Two widgets"):
        tab.send("shelf", "show", kinds=["tally", "tally"])
    tab.send("shelf", "show", kinds=["tally"])
    tab.visit('{% widget "shelf" %}{% widget "tally" id="on-shelf-tally" %}')
    assert "Shelf failed to load" in tab.text
    tab.click("Mark")


def test_a_reply_past_the_servers_message_limit_arrives(open_page, owner):
    page = open_page(owner, "/test/long/")
    page.locator("[sp-click=mark]").dispatch_event("click")
    expect(page.locator("#sp-scroll")).to_contain_text("Count 1")
    assert page.evaluate("document.querySelector('#sp-scroll').textContent.split('😀').length") == 700_001


@pytest.mark.parametrize("value", ["abc", "", None, "9" * 30, 2**70, "1\0", Exception, "\ud83d"], ids=ascii)
def test_a_value_that_a_field_rejects_gives_its_default(owner, rf, value):
    assert "Count 3" in page(owner, rf, '{% widget "fragile" count=value label=value %}', value=value)


def test_the_default_for_a_rejected_value_wins_over_stored_state(open_tab, owner):
    tab = open_tab(owner, '{% widget "fragile" count="7" %}')
    tab.visit('{% widget "fragile" count="abc" draft="Kept" %}')
    assert "Count 3 Kept" in tab.text


@pytest.mark.parametrize(
    "tags",
    [
        '{% widget "missing" %}',
        '{% widget "basket" colour="red" %}',
        '{% widget "basket" id="a b" %}',
        '{% widget "fragile" %}',
        BASKET + BASKET,
    ],
)
def test_a_visitor_gets_the_page_whatever_a_widget_or_tag_does(owner, rf, fault, tags):
    fault.load = bad_query
    with transaction.atomic():
        html = page(owner, rf, tags)
        owner.refresh_from_db()
    assert html.startswith("Before") and html.endswith("after") and "failed to load" in html


def test_a_faulty_share_tag_leaves_no_trace(owner, rf):
    assert page(owner, rf, '{% samepage_share "not a form" %}') == "Before  after"


def test_a_large_share_is_cut_and_says_so(open_tab, owner):
    share = "{% samepage_share title='Log' id='log' status='open' text=long errors=long|make_list %}"
    tab = open_tab(owner, f'{{% with long="{"word " * 60_000}" %}}{share}{{% endwith %}}')
    state = tab.seen("log").state
    assert state["details"]["status"] == "open" and len(state["details"]["text"]) > 100_000
    assert state["details"]["text"].endswith("(the rest was cut)")
    assert state["errors"][-1] == "And 299970 more errors."


def test_a_cut_list_gives_its_whole_length():
    orders = cut({"orders": [{"number": number} for number in range(50_000)]})["orders"]
    assert orders["total_count"] == 50_000 and orders["only_the_first_ones"][:1] == [{"number": 0}]


@quickly
@given(value=VALUES, copies=st.sampled_from([1, 400]), depth=st.integers(0, 20))
def test_whatever_is_shared_fits_the_limits(settings, value, copies, depth):
    settings.SAMEPAGE = settings.SAMEPAGE | {"MAX_STATE_BYTES": 4000}
    for _ in range(depth):
        value = {"inner": value}
    details = {"list": [value] * copies, "text": '"é' * 20 * copies} | {f"k{n}": value for n in range(copies)}
    check_state(to_json({"details": cut(details)}))


def test_a_failed_action_leaves_no_trace_in_a_loaded_object(open_tab, owner):
    class Shelved(Widget, kind="shelved", template="widgets/tally.html"):
        marks: Loaded[Any] = None

        def load(self, ctx):
            self.marks = SimpleNamespace(status="open")

        @action
        def cancel(self, ctx: Context):
            self.marks.status = "cancelled"
            raise Refused("It has shipped.")

        @action
        def glance(self): ...

    tab = open_tab(owner, '{% widget "shelved" %}')
    with pytest.raises(Refused):
        tab.send("shelved", "cancel")
    tab.send("shelved", "glance")
    assert "status='open'" in tab.text


def test_literal_ids_and_lazy_labels_mount(open_tab, owner):
    class Nest(Widget, kind="nest", label=gettext_lazy("Nest")): ...

    tab = open_tab(owner, '{% widget "nest" %}')
    tab.click("Mark")
    tab.click("Remove Cable")
    assert [widget.label for widget in tab.screen.widgets] == ["Nest", "Tally", "Gifts"]


def test_no_effect_or_refusal_takes_the_page_offline(open_tab, owner):
    class Loud(Widget, kind="loud", template="widgets/tally.html"):
        @action
        def announce(self, ctx: Context):
            ctx.toast(gettext_lazy("Saved"))
            ctx.emit("saved", by={mark_safe("a"): Kind.FAILED, 2: 2**70, Kind.CREATED: float("nan")})

        @action
        def stammer(self, ctx: Context):
            ctx.toast("\ud83d")

        @action
        def refuse(self):
            refuse_in_half_a_letter(self)

    tab = open_tab(owner, '{% widget "loud" %}')
    with pytest.raises(Refused, match="nothing was changed"):
        tab.send("loud", "stammer")
    with pytest.raises(Refused, match="No "):
        tab.send("loud", "refuse")
    tab.send("loud", "announce")
    detail = {"by": {"a": "failed", "2": 2**70, "created": None}}
    assert tab.effects == [["toast", "Saved"], ["emit", "saved", "loud", detail]]

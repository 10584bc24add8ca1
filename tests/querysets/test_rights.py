"""A question reaches what its user could see by turning the pages, and nothing more."""

import pytest
from django.contrib.auth.models import Permission
from django.contrib.sessions.models import Session
from django.db import connection
from shop.admin import OrderAdmin
from shop.models import Order

from rag.answers import answer
from rag.tables.queries import Filter, Pick
from uistate.screen import screen

from .conftest import stock
from .lists import grid_in, read, run

ADMIN, LISTS = "/admin/shop/order/", "/test/listed/lists/"
PRINTED = ["plain", "permitted", "coloured"]
ONLY_SHOWN = "That counts only the orders shown"


def notes_found(seen, column="Other"):
    """The oldest order's note, which no first page has."""
    outcome = run(seen, "count", "", Filter(column, "is", ("Quokka 0",)))
    assert outcome.result.values == (1,) or ONLY_SHOWN in outcome.text
    return outcome.result.values == (1,)


@pytest.mark.parametrize("address", [ADMIN, "/shop/"])
def test_the_rows_of_others_are_neither_counted_nor_named(look, many, stranger, address):
    theirs = stock(stranger, 2)[0]
    theirs.customer.name, theirs.number, theirs.total = "Wombat Supplies", "XX-7", 99_999
    theirs.customer.save()
    theirs.save()
    seen = look(address)
    assert run(seen, "count").result.values == (230,)
    assert "XX-7" not in run(seen, "show", "Number", pick=Pick("highest", "Total")).text
    for question in ("Is there an order from {}?", "What is the total for {}?"):
        real, invented = (answer(question.format(name), seen).text for name in ("Wombat", "Numbat"))
        assert real.lower().replace("wombat", "numbat") == invented.lower()


@pytest.mark.parametrize("address", [ADMIN, "/shop/"])
def test_a_column_that_is_not_displayed_cannot_be_claimed_by_the_browser(open_tab, clerk, many, address):
    tab = open_tab(clerk, address)
    grid = grid_in(tab.first_html)
    grid["headings"].append("Note")
    for row, order in zip(grid["rows"], many, strict=False):
        row.append(order.note)
    assert run(read(tab, address), "show", "Note") is None
    assert "Quokka" not in answer("What is the note of SO-5001?", read(tab, address)).text
    assert not notes_found(read(tab, address, grid), "Note")


def test_a_column_that_the_browser_did_not_read_is_not_queried(open_tab, clerk, many):
    tab = open_tab(clerk, "/shop/")
    grid = grid_in(tab.first_html)
    for row in (grid["headings"], *grid["rows"]):
        del row[1]
    outcome = run(read(tab, "/shop/", grid), "row", "", Filter("Number", "is", ("SO-5001",)))
    assert "SO-5001" in outcome.text
    assert "Zebra" not in outcome.text


@pytest.mark.parametrize(
    "name",
    [
        *PRINTED,
        "truncated",
        "conditional",
        "private",
        "classed",
        "flagged",
        "attribute",
        "skipping",
        "masking",
    ],
)
def test_only_what_every_row_prints_in_full_is_queried(open_tab, clerk, many, name):
    """Even if the browser says that it read the stored values."""
    address, rows = f"{LISTS}{name}/", [[order.number, order.note] for order in many[:20]]
    seen = read(
        open_tab(clerk, address), address, {"title": "Orders", "headings": ["Number", "Other"], "rows": rows}
    )
    assert notes_found(seen) == (name in PRINTED)


def test_a_number_is_known_no_more_exactly_than_it_is_shown(look, many):
    (total,) = run(look(f"{LISTS}rounded/"), "sum", "Other").result.values
    assert total == sum(int(float(order.total) + 0.5) for order in many)


def test_a_method_of_the_admin_is_queried_only_if_it_returns_a_field(look, many, monkeypatch):
    def plain(self, order):
        return order.note

    def masked(self, order):
        return order.note if order.number > "SO-5100" else "Withheld"

    monkeypatch.setattr(OrderAdmin, "plain", plain, raising=False)
    monkeypatch.setattr(OrderAdmin, "masked", masked, raising=False)
    monkeypatch.setattr(OrderAdmin, "get_list_display", lambda *_: ["number", "plain", "masked"])
    seen = look(ADMIN)
    assert (notes_found(seen, "Plain"), notes_found(seen, "Masked")) == (True, False)
    assert "Quokka 229" in run(seen, "show", "Masked", Filter("Number", "is", ("SO-5230",))).text
    assert run(seen, "show", "Masked", Filter("Number", "is", ("SO-5001",))) is None


def test_an_admin_that_masks_a_row_is_known_only_as_shown(look, many):
    assert notes_found(look(f"{LISTS}admin/shop/order/?paid__in=0,1"), "Note")
    assert not notes_found(look(f"{LISTS}admin/shop/order/"), "Note")


def sign_out(user):
    for session in Session.objects.all():
        if session.get_decoded().get("_auth_user_id") == str(user.pk):
            session.delete()


@pytest.mark.parametrize(
    "revoke",
    [
        lambda user: user.user_permissions.clear(),
        lambda user: type(user).objects.filter(pk=user.pk).update(is_staff=False),
        lambda user: type(user).objects.filter(pk=user.pk).update(password="changed"),
        sign_out,
    ],
)
def test_a_right_that_was_lost_after_the_page_loaded_is_lost(look, clerk, many, revoke):
    seen = look(ADMIN)
    assert ONLY_SHOWN not in run(seen, "sum", "Total").text
    revoke(clerk)
    assert ONLY_SHOWN in run(seen, "sum", "Total").text


def test_rows_and_columns_that_were_taken_away_are_gone(look, clerk, many, stranger):
    seen = look(f"{LISTS}permitted/")
    Order.objects.filter(pk=many[50].pk).update(clerk=stranger)
    clerk.user_permissions.remove(Permission.objects.get(codename="change_order"))
    assert run(seen, "count").result.values == (229,)
    assert not notes_found(seen)


def test_a_tag_that_names_columns_opens_those_that_the_browser_read(look, many):
    seen = look(f"{LISTS}declared/")
    assert run(seen, "show", "Number", Filter("Other", "has", ("zebra",))).result.values == ("SO-5001",)
    assert run(seen, "show", "Note") is None


def test_a_page_reaches_only_its_own_list(open_tab, clerk, many):
    tab = open_tab(clerk, f"{LISTS}truncated/")
    grid = grid_in(open_tab(clerk, f"{LISTS}plain/").first_html)
    assert not notes_found(read(tab, f"{LISTS}plain/", grid))


def test_a_search_that_only_a_script_knows_of_keeps_to_the_page(look, many):
    seen = look("/shop/", filters=[{"label": "Search", "value": "harbour"}])
    assert ONLY_SHOWN in run(seen, "sum", "Total").text


def test_rebuilding_a_page_writes_nothing(look, clerk, many):
    seen = look(f"{LISTS}writing/")
    Order.objects.filter(clerk=clerk).update(priority=Order.Priority.LOW)
    assert not notes_found(seen)
    assert not Order.objects.filter(clerk=clerk, priority=Order.Priority.HIGH).exists()


def test_a_slow_query_gives_way_to_the_page(look, many, settings):
    def slowly(execute, statement, *args):
        return execute(f"SELECT pg_sleep(9); {statement}" if "sum(" in statement else statement, *args)

    seen = look("/shop/")
    settings.SAMEPAGE = {**settings.SAMEPAGE, "QUERY_SECONDS": 1}
    with connection.execute_wrapper(slowly):
        text = run(seen, "sum", "Total").text
    assert ONLY_SHOWN in text
    assert "took too long" in text


def test_no_persona_sees_the_ticket(open_tab, clerk, many):
    tab = open_tab(clerk, "/shop/")
    assert "ticket" not in screen(clerk.pk, tab.key).model_dump_json()


def test_rows_or_cells_that_the_browser_hides_keep_an_answer_to_the_page(open_tab, clerk, many):
    address = f"{LISTS}plain/"
    tab = open_tab(clerk, address)
    fewer, blanked = grid_in(tab.first_html), grid_in(tab.first_html)
    del fewer["rows"][3]
    blanked["rows"][3][1] = ""
    assert not notes_found(read(tab, address, fewer))
    assert not notes_found(read(tab, address, blanked))


def test_a_method_that_only_words_a_flag_is_queried(look, many, monkeypatch):
    def account(self, order):
        return "Settled" if order.paid else "Owing"

    monkeypatch.setattr(OrderAdmin, "account", account, raising=False)
    monkeypatch.setattr(OrderAdmin, "get_list_display", lambda *_: ["number", "account"])
    outcome = run(look(ADMIN), "count", "", Filter("Account", "is", ("Owing",)))
    assert outcome.result.values == (sum(not order.paid for order in many),)

"""Questions in words, about lists of several pages."""

from collections import Counter

import pytest
from django.utils import timezone
from shop.models import Product

from rag.answers import answer

from ..pages.conftest import reading
from .conftest import CITY, stock

LISTS = ["/admin/shop/order/", "/shop/"]


@pytest.mark.parametrize("address", LISTS)
def test_questions_are_about_every_row(look, many, address):
    seen, today, oldest = look(address), timezone.localdate(), many[-1]
    highest = max(order.total for order in many)
    expected = {
        "How many orders are overdue?": [sum(order.due < today for order in many)],
        "how many orders are there": [230],
        "How many are shipped?": [sum(order.status == "SHIPPED" for order in many)],
        "How many orders are unpaid?": [sum(not order.paid for order in many)],
        "How many orders have a total over 300?": [sum(order.total > 300 for order in many)],
        "What do the shipped orders add up to?": [float(sum(o.total for o in many if o.status == "SHIPPED"))],
        "Which order has the highest total?": [order.number for order in many if order.total == highest],
        "What is the status of SO-5001?": [oldest.get_status_display()],
        "Which orders are from Zebra Imports?": ["SO-5001"],
        "Which status is most common?": [Counter(o.get_status_display() for o in many).most_common()[0][0]],
    }
    answers = {question: answer(question, seen) for question in expected}
    assert {question: found.values for question, found in answers.items()} == expected
    assert not [found.text for found in answers.values() if "shown" in found.text]


def test_a_row_on_another_page_is_not_denied(look, many):
    seen = look("/shop/")
    assert answer("Is there an order from Zebra Imports?", seen).values == [True]
    assert answer("Is there an order from Wombat?", seen).values in ([False], [])


def test_what_the_page_shows_is_still_only_the_page(look, many):
    assert "the first 20 orders" in answer("What is on this page?", look("/shop/")).text


@pytest.mark.parametrize("address", ["/admin/shop/order/?status__exact=OPEN", "/shop/?status=OPEN&page=2"])
def test_in_a_browser(open_page, clerk, address):
    orders = stock(clerk, 500)
    page = open_page(clerk, address)
    assert len(reading(page, clerk).tables[0].rows) <= 100
    reply = page.evaluate("Samepage.ask('How many orders are unpaid?')")
    assert reply["values"] == [sum(order.status == "OPEN" and not order.paid for order in orders)]
    assert "filtered by" in reply["answer"]
    assert "shown" not in reply["answer"]


def test_a_tag_does_the_same_for_a_function_view(look):
    Product.objects.bulk_create(Product(name=f"{CITY} lamp {n}", price=n, stock=n % 3) for n in range(45))
    found = answer("What is the total stock?", look("/shop/products/"))
    assert found.values == [sum(Product.objects.values_list("stock", flat=True))]


@pytest.mark.parametrize("address", LISTS)
def test_a_row_on_another_page_is_linked_unless_it_is_anothers(open_page, clerk, many, stranger, address):
    theirs = stock(stranger, 1)[0]
    theirs.number = "SO-9999"
    theirs.save()
    page = open_page(clerk, address)
    reading(page, clerk)
    (link,) = page.evaluate("Samepage.ask('Open order SO-5001')")["links"]
    assert f"/{many[-1].pk}/" in link["url"]
    reply = page.evaluate("Samepage.ask('Open SO-9999')")
    assert (reply["links"], reply["answer"]) == ([], "I see no row or link for “SO-9999” on this page.")

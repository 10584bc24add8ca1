import random
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone
from shop.models import Customer, Order, Product

from ..pages.conftest import clerk  # noqa: F401
from .lists import read

NAMES = ["Harbour Bakery", "Market Books", "Hillside Garage", "Café Müller", "Harbour  Books", "100% Cycles"]
CITY = "Ely"


@pytest.fixture(autouse=True)
def tidy():
    """Other tests look at the shop's customers and products, which belong to no user."""
    yield
    Order.objects.filter(customer__city=CITY).delete()
    Customer.objects.filter(city=CITY).delete()
    Product.objects.filter(name__startswith=CITY).delete()


def stock(user, size):
    """Newest first, as the lists have them. The oldest is Zebra Imports' only order."""
    chance, today = random.Random(size), timezone.localdate()
    customers = [Customer.objects.create(name=name, city=CITY) for name in ["Zebra Imports", *NAMES]]
    orders = [
        Order(
            number=f"SO-{5001 + place}",
            customer=chance.choice(customers[1:]) if place else customers[0],
            clerk=user,
            status=chance.choice(Order.Status.values),
            priority=chance.choice(Order.Priority.values),
            total=Decimal(chance.randrange(400) * 125) / 100,
            due=today + timedelta(days=chance.randint(-30, 60)),
            paid=chance.random() < 0.7,
            note=f"Quokka {place}",
        )
        for place in range(size)
    ]
    return Order.objects.bulk_create(orders)[::-1]


@pytest.fixture
def many(clerk):  # noqa: F811
    return stock(clerk, 230)


@pytest.fixture
def look(open_tab, clerk):  # noqa: F811
    """The screen of the clerk, who has opened a list."""
    return lambda address, **more: read(open_tab(clerk, address), address, **more)

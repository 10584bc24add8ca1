from datetime import timedelta
from decimal import Decimal
from uuid import uuid4

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone
from playwright.sync_api import expect
from shop.models import Customer, Order

from uistate.page import page_on
from uistate.screen import screen


@pytest.fixture
def clerk(owner):
    """Staff, with every right in the shop, but only to their own orders."""
    owner.is_staff = True
    owner.save()
    owner.user_permissions.set(Permission.objects.filter(content_type__app_label="shop"))
    return owner


@pytest.fixture
def orders(clerk):
    """Three of the clerk's: one overdue and unpaid, and two to come."""
    rows = [
        ("Harbour Bakery", "OPEN", "120.50", -3, False),
        ("Market Books", "SHIPPED", "80.00", 5, True),
        ("Hillside Garage", "OPEN", "310.00", 20, True),
    ]
    return [
        Order.objects.create(
            number=f"SO-{uuid4().int % 10**9}",
            customer=Customer.objects.get_or_create(name=customer, city="York")[0],
            clerk=clerk,
            status=status,
            total=Decimal(total),
            due=timezone.localdate() + timedelta(days=days),
            paid=paid,
        )
        for customer, status, total, days, paid in rows
    ]


def reading(page, user):
    """What the server holds of the page, as a question would find it."""
    expect(page.locator("html")).to_have_attribute("sp-status", "online")
    tab = page.evaluate(
        """async () => {
            document.dispatchEvent(new CustomEvent("sp:asking"));
            Samepage.flush();
            await Samepage.settled();
            return Samepage.tab;
        }"""
    )
    return page_on(screen(user.pk, tab))

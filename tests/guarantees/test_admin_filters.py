"""What the admin hides cannot be spelt out through its addresses."""

import re
from html import unescape

import pytest
from django.contrib import admin
from django.urls import reverse

from samepage.settings import APPS
from samepage_core.admin import Ledger

from .test_access import admin_pages

OURS = [model for model in admin.site._registry if model.__module__.split(".")[0] in APPS]
FILTERS = re.compile(r'<nav id="changelist-filter".*?</nav>', re.S)


@pytest.fixture
def operator(client, make_user):
    client.force_login(make_user("admin", is_staff=True, is_superuser=True))
    return client


@pytest.mark.parametrize("model", OURS, ids=lambda model: model._meta.label)
def test_only_declared_filters_and_orders_apply(operator, model):
    url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
    page, own = operator.get(url), admin.site.get_model_admin(model)
    request = page.wsgi_request
    shown = [] if isinstance(own, Ledger) else [*own.get_fields(request), *own.list_display, "id"]
    for field in model._meta.fields:
        if field.name not in shown:
            assert not own.lookup_allowed(f"{field.name}__contains", "x", request), field.name
    for link in re.findall(r'href="(\?[^"]+)"', "".join(FILTERS.findall(page.text)))[:12]:
        assert operator.get(url + unescape(link)).status_code == 200, link
    if isinstance(own, Ledger):
        assert operator.get(f"{url}?pk__gt=0").status_code == 400
        ordered = operator.get(f"{url}?o=1.2")
        assert ordered.context["cl"].queryset.query.order_by == page.context["cl"].queryset.query.order_by


def test_a_shared_title_is_not_in_the_admin(open_tab, owner, make_user):
    tab = open_tab(owner, '{% samepage_share title="Biopsy result" %}{% samepage_share title="Visit" %}')
    assert [widget.label for widget in tab.screen.widgets] == ["Biopsy result", "Visit"]
    assert not [url for url, text in admin_pages(make_user, owner) if "biopsy" in text.lower()]


def test_no_admin_shows_a_new_field_unless_it_is_listed():
    assert [model for model in OURS if admin.site.get_model_admin(model).exclude] == []

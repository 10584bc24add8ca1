from django.contrib import admin

from samepage_core.admin import Ledger


class Searchable(Ledger):
    """A ledger of rows that have no owner, so Django's own search applies."""

    get_search_results = admin.ModelAdmin.get_search_results

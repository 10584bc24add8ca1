from django.contrib import admin

from widgets.toolkit import Ledger

from .models import Dashboard, Link, Placement, Visit


@admin.register(Dashboard)
class DashboardAdmin(Ledger):
    list_display = ["name", "user"]


@admin.register(Placement)
class PlacementAdmin(Ledger):
    list_display = ["title", "user", "dashboard", "kind", "width", "collapsed"]
    list_filter = ["width", "collapsed"]


@admin.register(Link)
class LinkAdmin(Ledger):
    list_display = ["title", "user", "instance", "site"]
    # An address can hold a token.
    exclude = ["url"]


@admin.register(Visit)
class VisitAdmin(Ledger):
    list_display = ["at", "user", "type", "title"]
    list_filter = ["at"]
    exclude = ["url"]

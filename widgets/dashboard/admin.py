from django.contrib import admin

from widgets.toolkit import Ledger

from .models import Dashboard, Link, Placement, Visit


@admin.register(Dashboard)
class DashboardAdmin(Ledger):
    fields = list_display = ("__str__", "user", "deleted_at")


@admin.register(Placement)
class PlacementAdmin(Ledger):
    fields = list_display = ("__str__", "user", "dashboard", "kind", "width", "collapsed", "deleted_at")
    list_filter = ["width", "collapsed"]


@admin.register(Link)
class LinkAdmin(Ledger):
    fields = list_display = ("__str__", "user", "instance")


@admin.register(Visit)
class VisitAdmin(Ledger):
    fields = list_display = ("at", "user", "type")
    list_filter = ["at"]

from django.contrib import admin

from widgets.toolkit import Ledger

from .models import Game


@admin.register(Game)
class GameAdmin(Ledger):
    fields = ["user", "result", "ending", "computer", "minutes", "updated_at", "deleted_at"]
    list_display = ["__str__", *fields]
    list_filter = ["ending", "computer"]

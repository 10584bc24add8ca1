from django.contrib import admin

from widgets.toolkit import Ledger

from .models import Game


@admin.register(Game)
class GameAdmin(Ledger):
    fields = list_display = (
        "__str__",
        "user",
        "result",
        "ending",
        "computer",
        "minutes",
        "updated_at",
        "deleted_at",
    )
    list_filter = ["ending", "computer"]

from django.contrib import admin

from widgets.toolkit import Ledger

from .models import Game


@admin.register(Game)
class GameAdmin(Ledger):
    list_display = ["__str__", "user", "result", "ending", "minutes", "updated_at"]
    list_filter = ["ending", "computer"]
    exclude = ["notes"]

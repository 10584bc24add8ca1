"""Three steps for `samepage shell`. The second runs without the `chess` package."""

import json

from django.apps import apps
from django.contrib.auth.models import User
from django.test import Client

from samepage.accounts import archive
from widgets.dashboard.starter import first_dashboard


def home_page(name):
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(username=name))
    page = client.get("/", follow=True)
    assert page.status_code == 200
    return page.text


def play():
    for name in ("stays", "leaves"):
        user = User.objects.create(username=name)
        first_dashboard(user)
        game = apps.get_model("samepage_chess.Game").objects.create(user=user, moves=["e2e4"], sans=["e4"])
        apps.get_model("samepage_chess.Seat").objects.create(user=user, game=game)


def do_without():
    assert not apps.is_installed("widgets.chess")
    page = home_page("stays")
    assert "Quick Links" in page
    assert "This widget is not installed" in page
    exported = dict(archive.entries(User.objects.get(username="leaves")))
    assert [game["sans"] for game in json.loads(exported["chess-games.json"])] == [["e4"]]
    User.objects.get(username="leaves").delete()


def return_to_it():
    games = apps.get_model("samepage_chess.Game").objects.values_list("user__username", "sans")
    assert list(games) == [("stays", ["e4"])]
    assert 'id="card-chess"' in home_page("stays")

"""Stored state comes back as it was, or the user is told."""

from django.core.exceptions import PermissionDenied
from pydantic import model_validator

from widgets import Widget, action


def test_values_that_a_new_validator_rejects_are_kept_until_the_user_starts_over(declare, open_tab, owner):
    most = 99

    class Trip(Widget, kind="trip", template="widgets/tally.html"):
        count: int = 1
        marks: str = ""

        @action
        def fill(self):
            self.count, self.marks = 30, "Dear Sir"

        @model_validator(mode="after")
        def short(self):
            assert self.count <= most
            return self

    tab = open_tab(owner, '{% widget "trip" %}')
    tab.send("trip", "fill")
    most = 14
    tab.reconnect()
    assert "Press Start over" in tab.screen.model_dump_json()
    most = 99
    tab.click("Try again")
    assert "Count 30 Dear Sir" in tab.text
    most = 14
    tab.reconnect()
    tab.click("Start over")
    assert tab.text == "Count 1 Mark"
    tab.visit('{% widget "trip" count=30 %}')
    assert tab.text == "Count 1 Mark"


def test_the_tip_for_a_missing_right_does_not_say_to_try_again(declare, open_tab, owner):
    class Payroll(Widget, kind="payroll", template="widgets/tally.html"):
        def load(self, ctx):
            raise PermissionDenied

    screen = open_tab(owner, '{% widget "payroll" %}').screen.model_dump_json()
    assert "ask for access" in screen and "Try again" not in screen

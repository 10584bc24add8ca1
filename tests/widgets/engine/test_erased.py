"""Erased history leaves stored widgets whose page does not load them again."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.widgets.engine.test_mounting import bad_query, crash
from uistate import history
from uistate.models import Tab, WidgetState
from widgets import Shared, Widget, action
from widgets.dashboard import recent
from widgets.engine import erased

KEY = "sk-proj-" + "a1B2" * 12


def test_a_tab_whose_socket_died_loses_erased_visits_within_its_lease(open_tab, owner):
    recent.record(owner, "link:1", "Divorce", "https://example.com")
    tab = open_tab(owner, '{% widget "recent" %}')
    tab.close()
    Tab.objects.filter(user=owner).update(expires_at=timezone.now() + timedelta(minutes=1))
    history.erase(owner.pk)
    erased.reload()
    assert tab.seen("recent").summary == "Recent: nothing opened yet"
    assert "Divorce" not in str(WidgetState.objects.filter(user=owner).values())


@pytest.mark.parametrize("fail", [crash, bad_query])
def test_a_widget_that_fails_to_load_keeps_its_private_fields(open_tab, owner, declare, fail):
    faults = []

    class Trail(Widget, kind="trail", template="widgets/tally.html", watches=["history"]):
        visited: Shared[str] = ""
        marks: str = ""

        def load(self, ctx):
            for fault in faults:
                fault(self)

        @action
        def write(self, visited: str, marks: str):
            self.visited, self.marks = visited, marks

    tab = open_tab(owner, '{% widget "trail" %}')
    tab.send("trail", "write", visited="Divorce", marks=f"Dear Sir {KEY}")
    tab.close()
    Tab.objects.filter(user=owner).update(present=False)
    faults.append(fail)
    history.erase(owner.pk)
    erased.reload()
    stored = str(WidgetState.objects.filter(user=owner).values())
    assert "Divorce" not in stored and KEY not in stored
    faults.clear()
    tab.reconnect()
    assert f"Dear Sir {KEY}" in tab.text

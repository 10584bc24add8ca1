import uuid

import pytest
from django.utils import timezone

from rag.models import Passage, PassageVector
from uistate import history, presence, publishing
from uistate.models import HistoryEntry, Tab, WidgetState
from uistate.screen import screen
from widgets import Refused

pytestmark = pytest.mark.usefixtures("worker")


def entries(user):
    return list(history.timeline(user.pk).exclude(kind="navigated").order_by("id"))


def drained(user):
    return not WidgetState.objects.filter(user=user, dirty=True).exists()


def test_created_updated_and_deleted_are_recorded(owner, eventually):
    tab = uuid.uuid4()
    for count in (1, 1, 2):
        publishing.publish(owner.pk, tab, "a", "counter", {"count": count})
        eventually(lambda: drained(owner))
    publishing.withdraw(owner.pk, tab, "a")
    eventually(lambda: len(entries(owner)) == 3)
    assert [(entry.kind, entry.summary[-1]) for entry in entries(owner)] == [
        ("created", "1"),
        ("updated", "2"),
        ("deleted", "2"),
    ]


def test_a_burst_coalesces_but_no_problem_or_failure_is_missed(open_tab, owner, eventually):
    tab = open_tab(owner, '{% widget "basket" %}')
    for number in range(40):
        tab.send("basket", "attach", extra=number)
    tab.submit(".pay", card="5000000000")
    tab.submit(".pay", card="4000000000")
    with pytest.raises(Refused):
        tab.send("basket", "remove", name="Sofa")
    eventually(lambda: entries(owner) and entries(owner)[-1].kind == "failed")
    assert len(entries(owner)) < 30
    assert [entry.problems[0]["key"] for entry in entries(owner) if entry.problems] == ["card"]
    assert (entries(owner)[-1].action, entries(owner)[-1].error) == (
        "remove",
        "There is no Sofa in the basket.",
    )


def test_a_tab_vanishes_with_its_lease_and_a_remount_restores_it(open_tab, owner, eventually):
    tab = open_tab(owner, '{% widget "basket" %}')
    tab.fill("[name=gift_message]", "Draft")
    tab.close()
    Tab.objects.filter(user=owner).update(expires_at=timezone.now())
    assert screen(owner.pk, tab.key).widgets == []
    presence.expire()
    eventually(lambda: entries(owner) and entries(owner)[-1].kind == "deleted")
    tab.reconnect()
    assert tab.find("[name=gift_message]")["value"] == "Draft"
    eventually(lambda: entries(owner)[-1].kind == "created")


def test_a_new_page_is_a_navigation_and_a_new_address_alone_is_not(open_tab, owner, eventually):
    tab = open_tab(owner, "/test/shop/")
    row = Tab.objects.get(user=owner)
    presence.look(row.pk, row.epoch, False, path="/test/shop/7/", title="Shop", hidden=[], focus="")
    tab.visit("/test/counter/")
    opened = history.timeline(owner.pk).filter(kind="navigated").values_list("summary", flat=True)
    eventually(opened.filter(label="Counter").exists)
    assert list(opened) == ["Opened Counter", "Opened Shop"]


def test_paused_history_records_nothing(owner, eventually):
    history.set_paused(owner.pk, True)
    publishing.publish(owner.pk, uuid.uuid4(), "a", "counter", {"count": 1})
    eventually(lambda: drained(owner))
    assert entries(owner) == []


def test_erasing_takes_the_vectors_and_spares_other_users(api, owner, stranger, eventually):
    def vectors(user):
        return PassageVector.objects.filter(passage__user=user, passage__source="history").count()

    for user in (owner, stranger):
        publishing.publish(user.pk, uuid.uuid4(), "a", "counter", {"count": 1})
    eventually(lambda: vectors(owner) and vectors(stranger))
    assert len(api(owner).get("/api/ui-state/history").json()["items"]) == 1
    assert api(owner).delete("/api/ui-state/history").status_code == 204
    assert (entries(owner), vectors(owner), vectors(stranger)) == ([], 0, 1)


def test_old_history_is_pruned(owner, eventually):
    publishing.publish(owner.pk, uuid.uuid4(), "a", "counter", {"count": 1})
    eventually(lambda: entries(owner))
    HistoryEntry.objects.filter(user=owner).update(at=timezone.now() - timezone.timedelta(days=8))
    history.prune()
    assert not entries(owner) and not Passage.objects.filter(user=owner, source="history").exists()

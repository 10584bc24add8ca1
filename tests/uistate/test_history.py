import uuid

import pytest
from django.db import connection, transaction
from django.utils import timezone

from rag.models import Passage, PassageVector
from tests.guarantees.accounts import is_settled
from uistate import history
from uistate.models import Event, HistoryEntry, HistoryPause, Tab, WidgetState
from uistate.screen import screen
from uistate.signals import history_erased, states_changed
from uistate.store import presence, publishing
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
        "It was refused, and the page said why.",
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


def told(user):
    return [(entry.action, entry.summary) for entry in entries(user)]


def stir(tab, eventually):
    """Everything that rewrites a state without changing what it shows."""
    tab.reconnect()
    tab.visit('{% widget "tally" %}{% widget "basket" %}')
    tab.fill("[name=gift_message]", "Private")
    eventually(lambda: drained(tab.user))


def test_what_was_done_while_paused_never_returns(open_tab, owner, eventually):
    tab = open_tab(owner, '{% widget "basket" %}')
    eventually(lambda: entries(owner))
    history.set_paused(owner.pk, True)
    tab.submit(".add", name="Ring")
    history.set_paused(owner.pk, False)
    stir(tab, eventually)
    assert "Ring" not in str(told(owner))
    assert [done["target"] for done in tab.seen("basket").recent_actions] == ["write"]
    tab.click("Remove Cable")
    eventually(lambda: told(owner)[-1][0] == "remove")


def test_what_was_erased_never_returns(open_tab, owner, eventually):
    tab = open_tab(owner, '{% widget "basket" %}')
    tab.submit(".add", name="Ring")
    tab.submit(".pay", card="5000000000")
    history.erase(owner.pk)
    assert tab.seen("basket").recent_actions == []
    stir(tab, eventually)
    assert [entry.instance for entry in entries(owner)] == ["tally"]
    assert [done["target"] for done in tab.seen("basket").recent_actions] == ["write"]


def test_a_change_that_no_action_made_names_none(open_tab, owner, eventually):
    tab = open_tab(owner, '{% widget "tally" %}')
    eventually(lambda: entries(owner))
    tab.click("Mark")
    eventually(lambda: told(owner)[-1] == ("mark", "Tally: count 1") and drained(owner))
    owner.last_name = "|||"
    owner.save()
    tab.visit('{% widget "tally" %}')
    eventually(lambda: len(entries(owner)) == 3)
    tab.visit('{% widget "basket" %}')
    eventually(lambda: len(entries(owner)) == 5)
    assert [action for action, _ in told(owner)] == ["", "mark", "", "", ""]


def test_only_the_last_five_actions_are_kept(open_tab, owner):
    tab = open_tab(owner, '{% widget "basket" %}')
    tab.click("Remove Cable")
    for number in range(5):
        tab.send("basket", "attach", extra=number)
    assert [done["target"] for done in tab.seen("basket").recent_actions] == ["attach"] * 5


def crash(user_id):
    raise RuntimeError("The receiver has a fault")


def bad_query(user_id):
    connection.cursor().execute("SELECT 1 / 0")


def dangling_row(user_id):
    HistoryPause.objects.create(user_id=-user_id)


@pytest.mark.parametrize("fail", [crash, bad_query, dangling_row])
def test_a_receiver_that_fails_misses_only_its_own_change(owner, stranger, fail):
    heard = []

    def faulty(changes, **kwargs):
        user_id = changes.pop(0).user_id
        if user_id == owner.pk:
            fail(owner.pk)
        transaction.on_commit(lambda: heard.append(user_id))

    shown = {"kind": "created", "tab_key": uuid.uuid4(), "label": "Pump", "summary": "Pump: on"}
    changes = [Event(user=user, state_id=-user.pk, **shown) for user in (owner, stranger)]
    states_changed.connect(faulty)
    try:
        with transaction.atomic():
            states_changed.send(Event, changes=changes)
    finally:
        assert states_changed.disconnect(faulty)
    assert heard == [stranger.pk]
    for user in (owner, stranger):
        assert len(entries(user)) == 1 and Passage.objects.filter(user=user).count() == 2


def lapse(user):
    Tab.objects.filter(user=user).update(expires_at=timezone.now())
    presence.expire()


@pytest.mark.parametrize("how", ["pause", "erase"])
@pytest.mark.parametrize("then", ["lapse", "leave", "return elsewhere", "fail"])
def test_no_kind_of_entry_brings_back_what_was_erased_or_paused(open_tab, owner, eventually, how, then):
    history.set_paused(owner.pk, how == "pause")
    tab = open_tab(owner, '{% widget "basket" label="Quokka" %}')
    tab.submit(".add", name="Quokka")
    eventually(lambda: is_settled(owner))
    if then in ("lapse", "return elsewhere"):
        tab.close()
    if then == "return elsewhere":
        lapse(owner)
    if how == "pause":
        history.set_paused(owner.pk, False)
    else:
        history.erase(owner.pk)

    if then == "lapse":
        lapse(owner)
    elif then == "fail":
        with pytest.raises(Refused):
            tab.send("basket", "remove", name="Sofa")
    else:
        tab.visit('{% widget "tally" %}')
    eventually(lambda: is_settled(owner) and not Event.objects.filter(user=owner).exists())
    assert "Quokka" not in str(list(history.timeline(owner.pk).values()))
    assert [entry.kind for entry in entries(owner) if entry.instance == "basket"] == (
        ["failed"] if then == "fail" else []
    )


def test_a_tab_of_another_front_end_brings_nothing_back(owner, eventually):
    tab = uuid.uuid4()
    publishing.publish(owner.pk, tab, "old", "oven", {"dish": "Quokka"})
    eventually(lambda: entries(owner))
    history.erase(owner.pk)
    lapse(owner)
    publishing.publish(owner.pk, tab, "new", "oven", {"dish": "Bread"})
    publishing.withdraw(owner.pk, tab, "old")
    eventually(lambda: drained(owner) and not Event.objects.filter(user=owner).exists())
    assert [entry.summary for entry in entries(owner)] == ["Oven: dish Bread"]


def test_erasing_takes_the_changes_that_no_worker_has_seen_yet(owner):
    tab = uuid.uuid4()
    with transaction.atomic():
        publishing.publish(owner.pk, tab, "a", "oven", {"error": "The Quokka is burnt"})
        publishing.publish(owner.pk, tab, "a", "oven", {"dish": "Bread"})
        assert "Quokka" in str(list(Event.objects.filter(user=owner).values()))
        history.erase(owner.pk)
        assert not Event.objects.filter(user=owner).exists()


def test_an_erasure_that_is_cut_short_leaves_no_copy_without_its_history(owner, eventually):
    def cut_short(user_id, **kwargs):
        crash(user_id)

    publishing.publish(owner.pk, uuid.uuid4(), "a", "oven", {"dish": "Quokka"})
    eventually(lambda: entries(owner))
    history_erased.connect(cut_short)
    try:
        with pytest.raises(RuntimeError):
            history.erase(owner.pk)
    finally:
        history_erased.disconnect(cut_short)
    assert entries(owner)

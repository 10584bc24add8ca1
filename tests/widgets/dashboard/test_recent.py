from django.utils import timezone

from samepage.accounts import archive
from uistate import history
from uistate.models import Tab
from uistate.store import presence
from widgets.dashboard import links, recent
from widgets.dashboard.layout import writes
from widgets.dashboard.models import Visit
from widgets.notes import writes as notes
from widgets.notes.models import Note


def opened(tab):
    return [(item["type"], item["title"]) for item in tab.seen("recent").state["recently_opened_items"]]


def test_recent_lists_what_was_opened_newest_first(owner, stranger, desk, open_tab):
    links.save(owner, "quick-links", "Inbox", "example.com")
    tab = open_tab(owner, writes.create(owner, "Reading").get_absolute_url())
    tab.visit(desk)
    tab.click("#sp-quick-links a")
    tab.click("Open Quick Links in the drawer")
    assert opened(tab) == [("widget", "Quick Links"), ("link", "Inbox"), ("dashboard", "Reading")]
    tab.click("#sp-recent [sp-click=reopen]")
    assert tab.seen("recent").summary.startswith(
        "Recent: last opened the link “Inbox”; before that the widget"
    )
    assert opened(open_tab(stranger, '{% widget "recent" %}')) == []
    tab.click("[sp-click=clear][sp-confirm]")
    assert "Nothing opened yet" in tab.text


def test_recent_follows_a_note_that_is_renamed_or_deleted(owner, desk, open_tab):
    note = notes.capture(owner, "Glazes")
    tab = open_tab(owner, desk)
    open_tab(owner, note.get_absolute_url()).close()
    tab.wait_for(lambda: ("note", "Glazes") in opened(tab))
    notes.rename(owner, note.pk, "Slips")
    tab.wait_for(lambda: ("note", "Slips") in opened(tab))
    notes.delete(owner, note.pk)
    tab.wait_for(lambda: ("note", "Slips") not in opened(tab))


def test_pruning_keeps_each_users_newest(owner, stranger):
    recent.record(stranger, "note:0", "Old", "/")
    for number in range(recent.KEPT + 2):
        recent.record(owner, f"note:{number}", str(number), "/")
    recent.prune()
    assert [visit.title for visit in Visit.objects.filter(user=owner)][-1] == "2"
    assert Visit.objects.filter(user=stranger).count() == 1


def test_nothing_is_recorded_while_history_is_paused(owner, desk, open_tab):
    recent.record(owner, "link:1", "Inbox", "https://example.com")
    before = list(Visit.objects.filter(user=owner).values())
    history.set_paused(owner.pk, True)
    tab = open_tab(owner, notes.capture(owner, "Divorce").get_absolute_url())
    tab.visit(desk)
    tab.click("#sp-recent [sp-click=reopen]")
    history.set_paused(owner.pk, False)
    assert list(Visit.objects.filter(user=owner).values()) == before
    tab.visit(desk)
    assert opened(tab) == [("link", "Inbox")]


def test_erasing_history_empties_recent(owner, stranger, desk, open_tab):
    recent.record(stranger, "note:0", "Theirs", "/")
    tab = open_tab(owner, notes.capture(owner, "Divorce").get_absolute_url())
    tab.visit(desk)
    assert opened(tab) == [("note", "Divorce")]
    history.erase(owner.pk)
    tab.wait_for(lambda: not opened(tab))
    assert Visit.objects.filter(user=stranger).exists()
    assert not Note.objects.filter(workspace__user=owner).exclude(opened_at=None)


def test_erased_visits_leave_the_stored_state_of_a_closed_tab(owner, desk, open_tab, worker, eventually):
    def exported():
        return dict(archive.entries(owner))["widget-states.json"].decode()

    recent.record(owner, "link:1", "Divorce", "https://example.com")
    open_tab(owner, desk).close()
    Tab.objects.filter(user=owner).update(expires_at=timezone.now())
    presence.expire()
    assert "Divorce" in exported()
    history.erase(owner.pk)
    eventually(lambda: "Divorce" not in exported())
    assert "nothing opened yet" in exported()

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse

from widgets import Loaded, Refused, Shared, Widget, action, proposals
from widgets.models import Proposal

PAGE = '{% widget "basket" %}{% widget "tally" %}'
ORDERS = '{% widget "purchases" %}'


def status(proposal):
    proposal.refresh_from_db()
    return proposal.status


def test_only_opened_actions_are_offered(open_tab, owner, stranger):
    tab = open_tab(owner, PAGE)
    assert [offer.name for offer in proposals.offers(owner.pk, tab.key)] == ["remove", "mark"]
    assert proposals.offers(stranger.pk, tab.key) == []
    with pytest.raises(Refused, match="No widget"):
        proposals.propose(owner.pk, tab.key, "basket", "add", {"name": "Pen"}, "Guide")


def test_an_approved_action_runs_once(open_tab, owner, stranger):
    tab = open_tab(owner, PAGE)
    proposal = proposals.propose(owner.pk, tab.key, "tally", "mark", {}, "Guide")
    decisions = [proposals.decide(user.pk, proposal.pk, True) for user in (stranger, owner, owner)]
    tab.wait_for("Count 1")
    tab.reconnect()
    assert (decisions, status(proposal)) == ([False, True, False], "done")
    assert "Count 1" in tab.text


def test_a_declined_action_never_runs(open_tab, owner):
    tab = open_tab(owner, PAGE)
    proposal = proposals.propose(owner.pk, tab.key, "basket", "remove", {"name": "Cable"}, "Guide")
    proposals.decide(owner.pk, proposal.pk, False)
    assert not proposals.decide(owner.pk, proposal.pk, True)
    assert proposal.description == "Remove in Basket: “Cable”"


def approve(tab, proposal):
    proposals.decide(tab.user.pk, proposal.pk, True)
    tab.wait_for(lambda: status(proposal) != "approved")


def test_a_failure_is_logged_with_its_reason(open_tab, owner):
    tab = open_tab(owner, PAGE)
    proposal = proposals.propose(owner.pk, tab.key, "tally", "mark", {"then_fail": True}, "Guide")
    approve(tab, proposal)
    assert (proposal.status, proposal.error) == ("failed", "Changed my mind.")


@pytest.mark.parametrize("given", [2041, 9999, "PO-1", "Ada and Bob", "Zed"])
def test_a_row_that_is_missing_or_in_doubt_is_not_proposed(open_tab, owner, given):
    tab = open_tab(owner, ORDERS)
    with pytest.raises(Refused, match="nothing was proposed"):
        proposals.propose(owner.pk, tab.key, "purchases", "cancel", {"id": given}, "Guide")


def test_approval_follows_its_row_through_a_reordering_and_stops_when_it_is_gone(open_tab, owner):
    tab = open_tab(owner, ORDERS)
    first, again = (
        proposals.propose(owner.pk, tab.key, "purchases", "archive", {"row": "PO-3041"}, "Guide")
        for _ in range(2)
    )
    assert first.description == "Archive in Purchases: “PO-3041, Ada”"
    tab.send("purchases", "reverse")

    approve(tab, first)
    approve(tab, again)

    assert [order["customer"] for order in tab.seen("purchases").state["orders"]] == ["Cy", "Bob"]
    assert (first.status, again.status) == ("done", "failed")
    assert "no longer on the screen" in again.error


def test_a_widget_that_is_now_about_something_else_does_not_run_it(open_tab, owner):
    tab = open_tab(owner, '{% widget "purchases" shop_id=1 %}')
    proposal = proposals.propose(owner.pk, tab.key, "purchases", "cancel", {"id": "PO-2041"}, "Guide")
    tab.visit('{% widget "purchases" shop_id=2 %}')
    approve(tab, proposal)
    assert proposal.status == "failed"
    assert "cancelled" not in tab.text


def test_a_card_from_before_rows_were_checked_does_not_run(open_tab, owner):
    tab = open_tab(owner, ORDERS)
    unchecked = {
        "widget_type": "purchases",
        "instance": "purchases",
        "action": "cancel",
        "args": {"id": 2041},
    }
    proposal = Proposal.objects.create(user=owner, tab_key=tab.key, **unchecked)
    approve(tab, proposal)
    assert proposal.status == "failed"


def test_the_admin_shows_no_description_argument_or_refusal(open_tab, owner, make_user):
    tab = open_tab(owner, ORDERS)
    proposal = proposals.propose(owner.pk, tab.key, "purchases", "refund", {"order_id": "PO-6000"}, "Guide")
    approve(tab, proposal)
    assert "eleven percent" in proposal.error
    operator, client = make_user(), Client()
    operator.is_staff = operator.is_superuser = True
    operator.save()
    client.force_login(operator)

    listed = reverse("admin:widgets_proposal_changelist")
    for url in (listed, reverse("admin:widgets_proposal_change", args=[proposal.pk])):
        page = client.get(url).text
        assert "refund" in page
        assert "PO-6000" not in page and "eleven percent" not in page


@pytest.fixture
def team(declare, open_tab, owner):
    class Team(Widget, kind="team"):
        page: Shared[str] = "Home"
        status: Shared[str] = "Trash"
        now_reading: Shared[str] = "Dune"
        path: Shared[list[str]] = ["Work"]
        tasks: Shared[list[dict]] = [{"id": 2, "name": "Payroll"}, {"id": 1, "name": "Audit"}]
        people: Shared[list[dict]] = [{"id": 1, "name": "Bob"}]
        total: Shared[int] = 2
        unshared: list[dict] = []
        boss: Loaded[str] = ""

        def load(self, ctx):
            self.boss = ctx.user.first_name

        @action
        def show(self, fields: dict):
            for name, value in fields.items():
                setattr(self, name, value)

        @action(personas=True)
        def finish(self, id: int):
            self.tasks = [task for task in self.tasks if task["id"] != id]
            self.total = len(self.tasks)

        @action(personas=True)
        def remove(self, id: int):
            """No control calls this."""

        @action(personas=True)
        def drop(self, id: int):
            """Its controls pass a place."""

        @action(personas=True)
        def star(self, task: int): ...

        @action(personas=True)
        def pick(self, choice: str): ...

        @action(personas=True)
        def clear(self): ...

    return open_tab(owner, '{% widget "team" %}')


def propose(team, name, **args):
    return proposals.propose(team.user.pk, team.key, "team", name, args, "Guide")


NESTED = {"people": [], "tasks": [{"id": 1, "name": "Payroll", "steps": [{"id": 2, "name": "Bob"}]}]}
UNSHARED = {"tasks": [], "unshared": [{"id": 1, "name": "Audit"}]}


def test_a_key_is_never_taken_from_another_list_or_for_a_place(team):
    assert propose(team, "finish", id="Audit").args == {"id": 1}
    assert propose(team, "star", task="Payroll").args == {"task": 2}
    assert propose(team, "pick", choice="audit").args == {"choice": "Audit"}
    for name, args in [("drop", {"id": "Audit"}), ("pick", {"choice": "Lunch"})]:
        with pytest.raises(Refused, match="nothing was proposed"):
            propose(team, name, **args)
    for fields in ({}, UNSHARED, NESTED | {"unshared": []}):
        team.send("team", "show", fields=fields)
        for name in ("finish", "remove"):
            with pytest.raises(Refused, match="nothing was proposed"):
                propose(team, name, id="Bob")


def test_cards_for_several_rows_can_be_approved_in_turn(team):
    team.send("team", "show", fields={"people": []})
    for card in [propose(team, "finish", id=name) for name in ("Payroll", "Audit")]:
        approve(team, card)
    assert team.seen("team").state["tasks"] == []


def test_a_card_does_not_outlive_what_was_shown(team, owner):
    for change in ({"page": "About"}, {"status": "Inbox"}, {"now_reading": "Emma"}, {"path": ["Home"]}, {}):
        cards = [propose(team, "finish", id="Audit"), propose(team, "clear")]
        team.send("team", "show", fields=change)
        if not change:
            type(owner).objects.filter(pk=owner.pk).update(first_name="Another boss")
        for card in cards:
            approve(team, card)
            assert (card.status, card.error) == ("failed", proposals.CHANGED), change


@pytest.mark.parametrize("page", ["/", "/w/", '{% widget "chess" %}{% widget "search" %}'])
def test_the_shipped_widgets_have_the_same_subject_at_each_load(open_tab, owner, page):
    tab = open_tab(owner, page)
    first, again = ([offer.subject({}) for offer in proposals.offers(owner.pk, tab.key)] for _ in range(2))
    assert first and first == again


def test_a_query_that_fails_in_load_costs_only_its_own_widgets_cards(declare, open_tab, owner):
    class Report(Widget, kind="report", template="widgets/tally.html"):
        def load(self, ctx):
            connection.cursor().execute("SELECT no_such_column")

        @action(personas=True)
        def cancel(self, id: int): ...

    tab = open_tab(owner, '{% widget "report" %}' + PAGE)
    assert all(offer.schema for offer in proposals.offers(owner.pk, tab.key))
    with pytest.raises(Refused, match="nothing was proposed"):
        proposals.propose(owner.pk, tab.key, "report", "cancel", {"id": 1}, "Guide")

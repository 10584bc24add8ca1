import pytest

from widgets import Refused, proposals

PAGE = '{% widget "basket" %}{% widget "tally" %}'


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
    assert proposal.description == "Remove in Basket: name Cable"


def test_a_failure_is_logged_with_its_reason(open_tab, owner):
    tab = open_tab(owner, PAGE)
    proposal = proposals.propose(owner.pk, tab.key, "basket", "remove", {"name": "Sofa"}, "Guide")
    proposals.decide(owner.pk, proposal.pk, True)
    tab.wait_for(lambda: status(proposal) == "failed")
    assert proposal.error == "There is no Sofa in the basket."

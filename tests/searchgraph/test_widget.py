from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from rag import passages
from rag.models import Passage
from searchgraph.models import Collection, Run
from widgets.dashboard.layout import writes


@pytest.fixture
def tab(open_tab, owner, tools, worker):
    return open_tab(owner, f'{{% widget "search" collection="{tools}" %}}')


def search(tab, query):
    tab.fill("input[name=query]", query)
    return settled(tab)


def settled(tab):
    tab.wait_for(lambda: tab.seen("search").state["status"] == "done" and 'aria-busy="false"' in tab.html)
    return tab.seen("search").state


def test_a_persona_sees_the_search_and_a_chip_can_be_removed(tab):
    state = search(tab, "self-hosted chat under $10 a month, not Slack")
    assert {result["name"] for result in state["results"]} == {"Zulip", "Element"}
    assert "Meets Self-Hosted, under $10 a month, not Slack" in tab.text
    tab.click('[aria-label="Remove under $10 a month"]')
    state = settled(tab)
    assert (state["query"], state["filters"]) == ("self-hosted chat, not Slack", ["Self-Hosted", "not Slack"])
    assert "Mattermost" in tab.seen("search").summary


def test_a_comparison_and_the_trace_are_drawn(tab):
    search(tab, "Slack vs Zulip")
    assert "Price $8/mo $6/mo" in tab.find("table").get_text(" ", strip=True)
    tab.click("How this search ran")
    assert tab.find("svg[role=img]")["aria-label"].startswith("Path: start, cache, signals")


def test_a_notes_excerpt_is_shown_but_not_shared(tab, owner):
    passages.put([Passage(user=owner, source="notes", key="1", title="Trip", text="Ferry to Naxos")])
    tab.fill("select[name=collection]", "notes")
    assert search(tab, "ferry")["results"] == [{"name": "Trip"}]
    assert "Ferry to Naxos" in tab.text and "Naxos" not in tab.screen.model_dump_json()


def test_a_lost_task_is_sent_again(owner, tools, worker, eventually):
    request = {"query": "chat", "collection": tools}
    earlier = timezone.now() - timedelta(seconds=10)
    run = Run.objects.create(user=owner, collection=tools, request=request, waiting=True, created_at=earlier)
    assert eventually(lambda: Run.objects.get(pk=run.pk).result_count) >= 5


def test_results_come_as_you_type_on_a_dashboard(open_page, owner, eventually):
    eventually(lambda: Collection.objects.filter(name="starter", size__gt=0).exists())
    dashboard = writes.create(owner, "Tools")
    writes.add(owner, dashboard.pk, "search")
    page = open_page(owner, dashboard.get_absolute_url())
    box = page.get_by_role("searchbox", name="Search query")
    box.press_sequentially("free password manager", delay=15)
    expect(page.get_by_role("link", name="Bitwarden")).to_be_visible()
    expect(page.get_by_role("link", name="1Password")).to_have_count(0)
    page.get_by_role("button", name="Remove free").click()
    expect(box).to_have_value("password manager")
    expect(page.get_by_role("link", name="1Password")).to_be_visible()

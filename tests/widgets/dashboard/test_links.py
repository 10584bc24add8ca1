from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from widgets import Refused
from widgets.dashboard import links


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        (" example.com/a?b=c ", "https://example.com/a?b=c"),
        ("HTTP://intranet/", "HTTP://intranet/"),
        ("localhost:8000/admin", "https://localhost:8000/admin"),
        ("//example.com", "https://example.com"),
        ("bücher.example", "https://bücher.example"),
        ("desk@example.com", "mailto:desk@example.com"),
        ("/accounts/", "/accounts/"),
    ],
)
def test_addresses_are_taken_as_people_type_them(typed, saved):
    assert links.address(typed) == saved


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("javascript:alert(1)", "“javascript:” links are not allowed"),
        ("  JaVaScRiPt://example.com/%0aalert(1)", "“JaVaScRiPt:” links are not allowed"),
        ("data:text/html,hello", "“data:” links are not allowed"),
        ("java\tscript:alert(1)", "not a web address"),
        ("/\\example.com", "not a web address"),
        ("https://", "not a web address"),
        ("http://[broken", "not a web address"),
        ("my favourite site", "not a web address"),
        ("example.com/" + "x" * 2000, "too long"),
    ],
)
def test_other_addresses_are_refused_with_the_cause(typed, cause):
    with pytest.raises(Refused, match=cause):
        links.address(typed)


PIECES = ["javascript", "http", "mailto", ":", "/", "\\", "@", ".", " ", "\n", "a", "1", "[", "#"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join))
def test_whatever_is_accepted_is_safe_and_stable(typed):
    url = "/"
    with suppress(Refused):
        url = links.address(typed)
    assert url.lower().startswith(("https:", "http:", "mailto:", "/"))
    assert not url.startswith(("//", "/\\"))
    assert links.address(url) == url


def test_links_are_added_edited_and_removed(owner, desk, open_tab):
    tab, other = open_tab(owner, desk), open_tab(owner, desk)
    tab.click("Add link")
    tab.submit("#sp-quick-links form", url="www.example.com/inbox?view=private")
    assert tab.seen("quick-links").state["links"] == [
        {"title": "example.com", "address": "https://www.example.com/inbox"}
    ]
    tab.click("Edit example.com")
    tab.submit("#sp-quick-links form", title="<Inbox>")
    other.wait_for("<Inbox>")
    assert tab.seen("quick-links").summary == "Quick Links with 1 link: <Inbox>"
    tab.click("Edit <Inbox>")
    tab.click("Remove")
    other.wait_for("No links yet")


def test_a_token_before_the_host_is_not_shared(owner, open_tab):
    links.save(owner, "quick-links", "Repo", "https://quokka@git.example/@me#x")
    seen = open_tab(owner, '{% widget "quick-links" %}').seen("quick-links")
    assert seen.state["links"] == [{"title": "Repo", "address": "https://git.example/@me"}]


def test_links_come_back_with_their_widget(owner, desk, open_tab):
    links.save(owner, "quick-links", "Inbox", "example.com")
    tab = open_tab(owner, desk)
    tab.click("#menu-quick-links [sp-click=remove]")
    assert "Inbox" not in tab.text
    tab.click("#add-menu [sp-value-kind=quick-links]")
    assert "Inbox" in tab.text


def test_a_stranger_cannot_touch_a_link(owner, stranger, open_tab):
    link = links.save(owner, "quick-links", "Inbox", "example.com")
    tab = open_tab(stranger, '{% widget "quick-links" %}')
    assert "Inbox" not in tab.text
    tab.send("quick-links", "edit", link_id=link.pk)
    for action, args in [
        ("save", {"url": "example.org"}),
        ("follow", {"link_id": link.pk}),
        ("remove", {"link_id": link.pk}),
    ]:
        with pytest.raises(Refused, match="not yours"):
            tab.send("quick-links", action, **args)

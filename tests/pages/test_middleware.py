"""Which responses get the chat. Every other must pass byte for byte."""

import pytest
from django.contrib.auth.models import AnonymousUser
from django.http import HttpResponse, StreamingHttpResponse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from samepage.models import Token
from widgets.pages.middleware import ListedPages

PAGE = b"<html><body><h1>Orders</h1></body></html>"
CHAT = b'id="sp-panel"'


@pytest.fixture
def through(rf, owner):
    def respond(response, path="/shop/", headers=None, user=owner):
        request = rf.get(path, headers=headers)
        request.user = user
        return ListedPages(lambda request: response)(request)

    return respond


@pytest.mark.parametrize(
    ("asked", "headers"),
    [
        ({"path": "/other/"}, {}),
        ({"path": "/shopping/"}, {}),
        ({"path": "/shop/?_popup=1"}, {}),
        ({"user": AnonymousUser()}, {}),
        ({"headers": {"HX-Request": "true"}}, {}),
        ({"headers": {"Turbo-Frame": "list"}}, {}),
        ({"headers": {"X-Requested-With": "XMLHttpRequest"}}, {}),
        ({"headers": {"Sec-Fetch-Dest": "iframe"}}, {}),
        ({}, {"Content-Type": "application/json"}),
        ({}, {"Content-Type": "text/plain"}),
        ({}, {"Content-Encoding": "br"}),
        ({}, {"Content-Disposition": "attachment; filename=orders.html"}),
    ],
)
def test_what_is_no_listed_page_is_untouched(through, asked, headers):
    before = HttpResponse(PAGE, headers={"ETag": '"1"', **headers}).serialize()
    assert through(HttpResponse(PAGE, headers={"ETag": '"1"', **headers}), **asked).serialize() == before


def test_streams_fragments_and_errors_are_untouched(through):
    assert list(through(StreamingHttpResponse([PAGE]))) == [PAGE]
    assert through(HttpResponse(b"<tr><td>1</td></tr>")).content == b"<tr><td>1</td></tr>"
    assert through(HttpResponse(PAGE, status=500)).content == PAGE


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true", "HX-Boosted": "true"}], ids=str)
def test_a_page_gets_the_chat_and_stays_out_of_shared_caches(through, headers):
    public = {"Cache-Control": "public, max-age=60", "ETag": '"1"', "Content-Length": len(PAGE)}
    response = through(HttpResponse(PAGE, headers=public), headers=headers)
    assert response.content.count(CHAT) == 1
    assert int(response["Content-Length"]) == len(response.content)
    assert (response["Cache-Control"], response.get("ETag")) == ("max-age=60, private", None)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(), st.sampled_from(["utf-8", "latin-1", "shift_jis"]), st.sampled_from(["body", "BODY"]))
def test_the_hosts_own_bytes_are_kept_in_any_charset(through, text, charset, body):
    start = f"<html lang='{text}'><script>'</body>'</script>{text}".encode(charset, "replace")
    end = f"</{body}></html>".encode()
    content = through(HttpResponse(start + end, content_type=f"text/html; charset={charset}")).content
    assert content.startswith(start)
    assert content.endswith(end)
    assert CHAT in content


def test_pages_with_tokens_and_keys_are_not_read(client, owner, settings):
    settings.SAMEPAGE = {**settings.SAMEPAGE, "PAGES": ["/"]}
    owner.is_staff = owner.is_superuser = True
    owner.save()
    client.force_login(owner)
    made = client.post("/accounts/", {"name": "Backup"}, follow=True)
    assert b"Copy this token" in made.content
    assert b"data-sp-private" in made.content
    for response in (made, client.get("/api/docs"), client.get("/accounts/link/spent/")):
        assert b"data-sp-pages" not in response.content

    token = Token.objects.get(user=owner)
    for path in ("samepage/token", f"samepage/token/{token.pk}/change", "samepage_providers/credential"):
        outside, private = client.get(f"/admin/{path}/").content.split(b"<div data-sp-private>")
        assert b"data-sp-pages" in private
        assert b'id="content-main"' not in outside

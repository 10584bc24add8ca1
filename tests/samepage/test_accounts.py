import io
import json
import re
import zipfile

import pytest
from django.contrib.auth import get_user_model
from django.core.management import CommandError, call_command
from django.utils import timezone

from samepage.accounts import archive, links
from samepage.models import Link, Token
from uistate import signals

PASSWORD = "a long quiet river"


def signed_in(client):
    return client.get("/accounts/").status_code == 200


def sign_in(client, user, password):
    return client.post("/accounts/sign-in/", {"username": user.username, "password": password})


def test_a_link_signs_in_once(client, owner):
    link = call_command("login_link", owner.username)
    assert client.head(link).status_code == 405
    assert client.get(link).url == "/"
    assert signed_in(client)
    client.post("/accounts/sign-out/")
    assert client.get(link).status_code == 410
    assert not signed_in(client)


def test_an_expired_link_is_refused_and_pruned(client, owner):
    link = links.issue(owner)
    Link.objects.filter(user=owner).update(expires=timezone.now())
    assert client.get(link).status_code == 410
    signals.prune.send(None)
    assert not Link.objects.filter(user=owner).exists()


def test_the_first_link_sets_up_the_admin_and_voids_the_others(client):
    links.admins().update(is_active=False)
    first, second = links.for_operator(), links.for_operator()
    form = {"username": "first-admin", "password1": "123", "password2": "123"}
    assert b"too short" in client.post(first, form).content
    client.post(first, form | {"password1": PASSWORD, "password2": PASSWORD})
    assert client.get("/admin/samepage/token/").status_code == 200
    assert client.get(second).status_code == 410


def test_wrong_passwords_lock_that_account_alone(client, make_user):
    owner, stranger = make_user(password=PASSWORD), make_user(password=PASSWORD)
    assert {sign_in(client, owner, "wrong").status_code for _ in range(10)} == {200}
    refusal = sign_in(client, owner, PASSWORD)
    assert (refusal.status_code, refusal["Retry-After"]) == (429, "300")
    assert {sign_in(client, stranger, PASSWORD).status_code for _ in range(12)} == {302}


def test_changing_the_password_needs_the_current_one(client, make_user):
    owner = make_user(password=PASSWORD)
    client.force_login(owner)
    form = {"new_password1": "another long one", "new_password2": "another long one"}
    assert client.post("/accounts/password/", form).status_code == 200
    assert b"not your current" in client.post("/accounts/password/", form | {"password": "no"}).content
    client.post("/accounts/password/", form | {"password": PASSWORD})
    owner.refresh_from_db()
    assert owner.check_password("another long one")
    assert signed_in(client)


def test_a_token_is_shown_once_and_only_its_owner_revokes_it(client, owner, stranger):
    client.force_login(owner)
    secret = re.search(r"samepage_[\w-]{43}", client.post("/accounts/", {"name": "Laptop"}).text)[0]
    assert secret not in client.get("/accounts/").text + str(list(Token.objects.values()))
    revoke = f"/accounts/tokens/{Token.objects.get(user=owner).pk}/revoke/"
    client.force_login(stranger)
    assert client.post(revoke).status_code == 404
    assert Token.holder(f"Bearer {secret}") == owner
    client.force_login(owner)
    client.post(revoke)
    assert Token.holder(f"Bearer {secret}") is None


def test_a_secret_typed_as_a_token_name_is_not_stored(owner):
    Token.issue(owner, f"CI {Token.issue(owner, 'x' * 65 + ' password=abcd')}")
    names = Token.objects.filter(user=owner).values_list("name", flat=True)
    assert set(names) == {"CI [redacted]", "x" * 65 + " password=[reda"}


def test_issue_token_makes_an_ordinary_user_only_when_asked():
    with pytest.raises(CommandError, match="--create"):
        call_command("issue_token", "newcomer")
    with pytest.raises(CommandError, match="valid username"):
        call_command("issue_token", "two words", "--create")
    user = Token.holder("Bearer " + call_command("issue_token", "newcomer", "--create"))
    assert (user.username, user.is_staff, user.has_usable_password()) == ("newcomer", False, False)


def test_the_export_holds_the_owners_data_alone(client, owner, stranger):
    Token.issue(owner, "Mine")
    Token.issue(stranger, "Theirs")
    client.force_login(owner)
    export = zipfile.ZipFile(io.BytesIO(client.get("/accounts/export/").getvalue()))
    assert [token["name"] for token in json.loads(export.read("account.json"))["tokens"]] == ["Mine"]


def test_exported_names_stay_inside_the_archive():
    assert archive.inside("/notes/..\\../a.md") == "notes/__/__/a.md"


def test_erasing_needs_the_username(client, owner):
    client.force_login(owner)
    Token.issue(owner, "Mine")
    assert b"not your username" in client.post("/accounts/erase/", {"username": "x"}).content
    assert b"are erased" in client.post("/accounts/erase/", {"username": owner.username}, follow=True).content
    assert not get_user_model().objects.filter(pk=owner.pk).exists()


def test_signing_in_and_out_in_a_browser(open_page, make_user):
    page = open_page(None, "/accounts/")
    page.get_by_label("Username").fill(make_user(password=PASSWORD).username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").last.click()
    page.get_by_role("heading", name="Sign in").wait_for()
    assert page.url.endswith("/accounts/sign-in/")

import io
import json
import re
import uuid
import zipfile

import pytest
from django.contrib.auth import get_user_model
from django.core.management import CommandError, call_command
from django.utils import timezone

from samepage.accounts import admins, archive, links
from samepage.admin import ADMIN_FLAGS
from samepage.models import Link, Token
from samepage_core import upkeep
from uistate.models import Tab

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
    upkeep.prune.send(None)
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


def test_the_export_has_the_tabs_and_takes_any_stored_number(owner):
    tab = Tab.objects.create(user=owner, key=uuid.uuid4(), title="Orders", expires_at=timezone.now())
    tab.states.create(user=owner, state={"atoms": 10**24}, dirty=False, mounted=False)
    files = dict(archive.entries(owner))
    assert json.loads(files["tabs.json"])[0]["title"] == "Orders"
    assert json.loads(files["widget-states.json"])[0]["state"] == {"atoms": 10**24}


def test_exported_names_stay_inside_the_archive():
    assert archive.inside("/notes/..\\../a.md") == "notes/__/__/a.md"


def test_erasing_needs_the_username(client, owner):
    client.force_login(owner)
    Token.issue(owner, "Mine")
    assert b"not your username" in client.post("/accounts/erase/", {"username": "x"}).content
    assert b"are erased" in client.post("/accounts/erase/", {"username": owner.username}, follow=True).content
    assert not get_user_model().objects.filter(pk=owner.pk).exists()


def test_a_reload_after_create_token_makes_no_second_one(client, owner):
    client.force_login(owner)
    client.post("/accounts/", {"name": "Laptop"})
    assert "already have a token named Laptop" in client.post("/accounts/", {"name": "Laptop"}).text
    assert Token.objects.filter(user=owner).count() == 1


def test_a_link_lets_a_forgotten_password_be_replaced_once(client, make_user):
    owner = make_user(password="forgotten")
    for _ in range(11):
        sign_in(client, owner, "a guess")
    followed, unused = links.issue(owner), links.issue(owner)
    client.get(followed)
    form = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert client.post("/accounts/password/", form).status_code == 302
    assert "Current password" in client.get("/accounts/password/").text
    assert client.get(unused).status_code == 410
    assert sign_in(client, owner, PASSWORD).status_code == 302


def test_a_password_set_by_an_admin_or_a_host_voids_earlier_links(client, owner):
    earlier = links.issue(owner)
    owner.save()
    assert Link.objects.filter(user=owner).exists()
    owner.set_password(PASSWORD)
    owner.save()
    assert client.get(earlier).status_code == 410


def test_a_link_stands_for_the_password_only_for_a_while(client, make_user, settings):
    client.get(links.issue(make_user(password=PASSWORD)))
    settings.SAMEPAGE = settings.SAMEPAGE | {"LINK_MINUTES": 0}
    assert "Current password" in client.get("/accounts/password/").text


@pytest.fixture
def only_admin(client, make_user):
    links.admins().update(is_active=False)
    admin = make_user(is_staff=True, is_superuser=True)
    client.force_login(admin)
    return admin


def test_the_only_admin_cannot_erase_their_account(client, only_admin, make_user):
    form = {"username": only_admin.username}
    assert "You are the only admin" in client.post("/accounts/erase/", form).text
    assert only_admin in links.admins()
    make_user(is_staff=True, is_superuser=True)
    assert "are erased" in client.post("/accounts/erase/", form, follow=True).text


@pytest.mark.parametrize("way", ["delete", "delete in bulk", *ADMIN_FLAGS])
def test_the_admin_site_keeps_the_only_admin(client, only_admin, way):
    users = "/admin/auth/user/"
    if way == "delete":
        reply = client.post(f"{users}{only_admin.pk}/delete/", {"post": "yes"})
    elif way == "delete in bulk":
        reply = client.post(
            users, {"action": "delete_selected", "_selected_action": only_admin.pk, "post": "yes"}
        )
    else:
        form = {"username": only_admin.username, "date_joined_0": "2026-01-01", "date_joined_1": "12:00"}
        form |= {flag: "on" for flag in ADMIN_FLAGS if flag != way}
        reply = client.post(f"{users}{only_admin.pk}/change/", form)
    assert admins.LAST_ADMIN in reply.text
    assert only_admin in links.admins().filter(is_staff=True)


def test_signing_in_and_out_in_a_browser(open_page, make_user):
    page = open_page(None, "/accounts/")
    page.get_by_label("Username").fill(make_user(password=PASSWORD).username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").last.click()
    page.get_by_role("heading", name="Sign in").wait_for()
    assert page.url.endswith("/accounts/sign-in/")


def test_only_the_page_after_a_sign_out_discards_drafts_even_if_the_session_had_expired(client):
    mark = 'data-departed-owner="abc"'
    assert mark in client.post("/accounts/sign-out/", {"draft_owner": "abc"}, follow=True).text
    assert mark not in client.get("/accounts/sign-in/").text

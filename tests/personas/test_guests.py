"""The migration that removes the users and the coach that release 0.1.0 made on every site."""

from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Group
from django.db import connection, transaction
from django.utils import timezone

from personas.models import Persona

migration = import_module("personas.migrations.0006_guests")


@pytest.fixture(autouse=True)
def editor():
    with connection.schema_editor() as editor:
        yield editor
        transaction.set_rollback(True)


@pytest.fixture
def enrolled(django_user_model):
    def enrol(**fields):
        account = django_user_model(
            **{"username": "persona.clerk", "password": "!", "is_active": False} | fields
        )
        account.save()
        return Persona.objects.create(handle="clerk", name="Clerk", account=account).account

    return enrol


def test_an_unused_account_goes_and_its_persona_stays(enrolled, editor, django_user_model):
    account = enrolled()
    migration.release_accounts(apps, editor)
    assert not django_user_model.objects.filter(pk=account.pk).exists()
    assert Persona.objects.get(handle="clerk").account is None


@pytest.mark.parametrize(
    "fields",
    [
        {"username": "persona.smith"},
        {"password": "md5$salt$hash"},
        {"is_active": True},
        {"is_staff": True},
        {"last_login": timezone.now()},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_an_account_that_may_be_a_persons_is_left_as_it_is(enrolled, editor, fields):
    account = enrolled(**fields)
    migration.release_accounts(apps, editor)
    assert Persona.objects.get(handle="clerk").account == account


def test_an_account_that_a_row_refers_to_is_kept_and_named(enrolled, editor, caplog):
    group = Group.objects.create(name="Helpers")
    group.user_set.add(account := enrolled())
    migration.release_accounts(apps, editor)
    assert group.user_set.get() == account
    assert "persona.clerk, but kept it: rows in auth_user_groups" in caplog.text


@pytest.mark.parametrize(("prompt", "stays"), [(migration.COACH["prompt"], False), ("Teach go.", True)])
def test_the_coach_leaves_a_site_without_chess_unless_it_was_edited(editor, prompt, stays):
    Persona.objects.filter(handle="coach").update(prompt=prompt)
    migration.dismiss_coach(apps, editor)
    assert Persona.objects.filter(handle="coach", enabled=True).exists()

    editor.execute("ALTER TABLE samepage_chess_game RENAME TO no_game")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(apps, "is_installed", lambda name: False)
        migration.dismiss_coach(apps, editor)
    assert Persona.objects.filter(handle="coach", enabled=True).exists() == stays

"""Release 0.1.0 made a user for every persona, and a chess coach on sites that have no chess."""

import logging
from collections.abc import Iterator
from typing import Any

from django.apps import apps as installed
from django.apps.registry import Apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.contenttypes.fields import GenericForeignKey
from django.db import DatabaseError, migrations, models, transaction
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models.functions import Cast
from psycopg.errors import UndefinedTable

COACH = {
    "handle": "coach",
    "name": "Chess coach",
    "prompt": "You coach chess. Speak only of pieces and moves that the game's state shows.",
    "expertise": "chess, checkmate, pawn, knight, bishop, rook, queen, gambit, blunder, best move",
    "model": "",
    "outside": False,
    "account": None,
}
# Each constraint on the users, as its table and a join to them.
CONSTRAINTS = """
SELECT conrelid::regclass::text, (
    SELECT string_agg(format('child.%%I = account.%%I', own.attname, theirs.attname), ' AND ')
    FROM unnest(conkey, confkey) AS pair(own, theirs)
    JOIN pg_attribute own ON (own.attrelid, own.attnum) = (conrelid, pair.own)
    JOIN pg_attribute theirs ON (theirs.attrelid, theirs.attnum) = (confrelid, pair.theirs)
) FROM pg_constraint WHERE contype = 'f' AND confrelid = %s::regclass
"""

logger = logging.getLogger("personas")


def was_made_for(persona: Any, account: Any) -> bool:
    """An operator may have chosen a person's account, or have put this one to use."""
    name = getattr(account, get_user_model().USERNAME_FIELD, "")
    signs_of_use = ("is_active", "is_staff", "is_superuser", "last_login")
    return (
        name in (f"persona.{persona.handle}", f"{persona.handle}@personas.invalid")
        and account.password.startswith("!")
        and not any(getattr(account, sign, False) for sign in signs_of_use)
    )


def constrained_tables(account: Any, editor: BaseDatabaseSchemaEditor) -> Iterator[str]:
    """By the database's own catalog, which also knows the tables that have no model."""
    users, key = editor.quote_name(account._meta.db_table), editor.quote_name(account._meta.pk.column)
    with editor.connection.cursor() as cursor:
        cursor.execute(CONSTRAINTS, [users])
        for table, join in cursor.fetchall():
            query = (
                f"SELECT 1 FROM {table} child JOIN {users} account ON {join} WHERE account.{key} = %s LIMIT 1"
            )
            cursor.execute(query, [account._meta.pk.get_db_prep_value(account.pk, editor.connection)])
            if cursor.fetchone():
                yield table


def loose_references(account: Any) -> Iterator[models.QuerySet[Any]]:
    """Those that no constraint guards. A migration's models have no generic keys, so these are the live ones."""
    users = get_user_model()._meta
    for model in installed.get_models(include_auto_created=True):
        for field in model._meta.get_fields():
            if isinstance(field, GenericForeignKey):
                kind = {
                    f"{field.ct_field}__app_label": users.app_label,
                    f"{field.ct_field}__model": users.model_name,
                }
                rows = model._base_manager.annotate(key_as_text=Cast(field.fk_field, models.TextField()))
                yield rows.filter(**kind, key_as_text=str(account.pk))
            elif (
                isinstance(field, models.ForeignKey)
                and not getattr(field, "db_constraint", True)
                and field.related_model._meta.concrete_model is users.concrete_model
                and model._meta.label != "samepage_core.Notice"
            ):
                yield model._base_manager.filter(
                    **{field.attname: getattr(account, field.target_field.attname)}
                )


def has_rows(rows: models.QuerySet[Any]) -> bool:
    """A table that a later migration makes has none. Any other failure proves nothing."""
    try:
        with transaction.atomic(using=rows.db):
            return rows.exists()
    except DatabaseError as error:
        return not isinstance(error.__cause__, UndefinedTable)


def delete_unless_used(account: Any, editor: BaseDatabaseSchemaEditor) -> list[str]:
    """Returns the tables for whose sake it stays. Plain SQL deletes it, so that nothing can cascade."""
    meta = account._meta
    list(meta.model._base_manager.using(editor.connection.alias).select_for_update().filter(pk=account.pk))
    tables = {parent._meta.db_table for parent in meta.parents}
    tables |= set(constrained_tables(account, editor))
    tables |= {rows.model._meta.db_table for rows in loose_references(account) if has_rows(rows)}
    if not tables:
        users, key = editor.quote_name(meta.db_table), editor.quote_name(meta.pk.column)
        with editor.connection.cursor() as cursor:
            cursor.execute(
                f"DELETE FROM {users} WHERE {key} = %s",
                [meta.pk.get_db_prep_value(account.pk, editor.connection)],
            )
    return sorted(tables)


def release_accounts(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    alias = editor.connection.alias
    personas = apps.get_model("personas.Persona").objects.using(alias)
    for persona in personas.filter(outside=False).exclude(account=None).select_related("account"):
        if not was_made_for(persona, account := persona.account):
            continue
        personas.filter(pk=persona.pk).update(account=None)
        try:
            with transaction.atomic(using=alias):
                reason = ", ".join(delete_unless_used(account, editor))
                reason = reason and f"rows in {reason} refer to it"
        except DatabaseError as error:
            reason = f"it could not be deleted ({str(error).splitlines()[0]})"
        if reason:
            name = getattr(account, get_user_model().USERNAME_FIELD)
            logger.warning(
                "Samepage no longer needs the user %s, but kept it: %s. You may delete it.", name, reason
            )


def dismiss_coach(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Not one that was edited, nor where chess was ever installed. One that has spoken is only switched off."""
    alias = editor.connection.alias
    if (
        installed.is_installed("widgets.chess")
        or "samepage_chess_game" in editor.connection.introspection.table_names()
    ):
        return
    personas = apps.get_model("personas.Persona").objects.using(alias)
    for coach in personas.filter(**COACH):
        if coach.subscriptions.exclude(widget_type="chess").exists():
            continue
        if apps.get_model("personas.Message").objects.using(alias).filter(persona=coach).exists():
            personas.filter(pk=coach.pk).update(enabled=False)
        else:
            coach.delete()


class Migration(migrations.Migration):
    dependencies = [("personas", "0005_cutoffs"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.AlterField(
            model_name="persona",
            name="account",
            field=models.OneToOneField(
                blank=True,
                help_text="The user whose token an outside persona's program has. Left empty, one is made.",
                null=True,
                on_delete=models.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.RunPython(release_accounts, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(dismiss_coach, migrations.RunPython.noop, elidable=True),
    ]

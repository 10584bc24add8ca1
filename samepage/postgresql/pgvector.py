"""What Samepage needs of the database server, each with its fix."""

from collections.abc import Sequence

from django.apps import AppConfig
from django.core.management import CommandError
from django.db import DatabaseError, connections, router
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations import Migration
from django.db.models.signals import pre_migrate
from django.dispatch import receiver

# The first with half-precision vectors.
OLDEST = (0, 7)
VERSIONS = "SELECT default_version, installed_version FROM pg_available_extensions WHERE name = 'vector'"


def _is_too_old(version: str) -> bool:
    return tuple(map(int, version.split(".")[:2])) < OLDEST


def require(database: BaseDatabaseWrapper) -> None:
    """Create the extension if it is missing, or raise `CommandError`."""
    needed = "Samepage needs pgvector {}.{} or newer".format(*OLDEST)
    as_superuser = f'as a superuser in the database "{database.settings_dict["NAME"]}", and start again.'
    with database.cursor() as cursor:
        cursor.execute(VERSIONS)
        offered, installed = cursor.fetchone() or (None, None)
        if not offered:
            raise CommandError(f"{needed}: install it on the database server, and start again.")
        if installed and _is_too_old(installed):
            upgrade = "upgrade it on the server, then " if _is_too_old(offered) else ""
            raise CommandError(
                f"{needed}, not {installed}: {upgrade}run `ALTER EXTENSION vector UPDATE` {as_superuser}"
            )
        if installed:
            return
        if _is_too_old(offered):
            raise CommandError(
                f"{needed}, not {offered}: upgrade it on the database server, and start again."
            )
        try:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except DatabaseError as error:
            cause = str(error).partition("\n")[0]
            raise CommandError(
                f"Cannot add pgvector ({cause}): run `CREATE EXTENSION vector` {as_superuser}"
            ) from None


@receiver(pre_migrate)
def before_migrating(
    app_config: AppConfig, using: str, plan: Sequence[tuple[Migration, bool]] = (), **kwargs: object
) -> None:
    forwards = any(migration.app_label == "rag" and not backwards for migration, backwards in plan)
    if app_config.label == "rag" and forwards and router.allow_migrate(using, "rag"):
        require(connections[using])

"""A site that has lost the `chess` extra keeps its users' games, but has no models for them."""

from django.apps import apps
from django.db import connection
from django.dispatch import receiver

from samepage_core import upkeep
from samepage_core.users import User, UserId

GAMES = "samepage_chess_game"
SEATS = "samepage_chess_seat"


def _exist() -> bool:
    return not apps.is_installed("widgets.chess") and GAMES in connection.introspection.table_names()


def _key(user: User) -> UserId:
    return user._meta.pk.get_db_prep_value(user.pk, connection)


def erase(user: User) -> None:
    if _exist():
        with connection.cursor() as cursor:
            for table in (SEATS, GAMES):
                cursor.execute(f"DELETE FROM {table} WHERE user_id = %s", [_key(user)])


@receiver(upkeep.exporting)
def export(user: User, **kwargs: object) -> dict[str, object]:
    """As they are stored, since writing PGN takes the extra."""
    if not _exist():
        return {}
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT to_json(game) FROM {GAMES} game WHERE user_id = %s ORDER BY id", [_key(user)])
        return {"chess-games.json": [game for (game,) in cursor.fetchall()]}

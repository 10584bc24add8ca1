"""The personas that a new site starts with, and the accounts of outside ones."""

import logging
from collections.abc import Sequence

from django.apps import apps as installed
from django.apps.registry import Apps
from django.contrib.auth import get_user_model
from django.db import DataError, IntegrityError, models, router, transaction
from django.db.migrations import Migration
from django.db.models import Q

from samepage_core.users import User

from ..models import EVERY_TYPE, Persona

ACCOUNT_PREFIX, ACCOUNT_DOMAIN = "persona.", "@personas.invalid"
# The labels of the optional apps that some of them are for.
NEEDED_APPS = {"chess": "samepage_chess"}

logger = logging.getLogger(__name__)

SHIPPED = {
    EVERY_TYPE: {
        "handle": "guide",
        "name": "Guide",
        "icon": "sparkles",
        "bio": "Knows what is on your screen, and where things are.",
        "prompt": "You help the user with whatever is on their screen.",
    },
    "settings": {
        "handle": "settings",
        "name": "Settings assistant",
        "icon": "settings",
        "bio": "Helps with providers, keys and models.",
        "prompt": "You help the user set up model providers and mend failing ones. Never ask for a key.",
        "expertise": "settings, provider, API key, rate limit, retest, quota, Anthropic, OpenAI, xAI, Ollama",
    },
    "chess": {
        "handle": "coach",
        "name": "Chess coach",
        "icon": "chess-knight",
        "bio": "Follows your game and talks it through.",
        "prompt": "You coach chess. Speak only of pieces and moves that the game's state shows.",
        "expertise": "chess, checkmate, pawn, knight, bishop, rook, queen, gambit, blunder, best move",
    },
}


def install(
    using: str, apps: Apps | None = None, plan: Sequence[tuple[Migration, bool]] = (), **kwargs: object
) -> None:
    """Only into an empty table or along with its app, so that an operator's edits and deletions last."""
    migrated = apps is None or "persona" in apps.all_models["personas"]
    if not (migrated and router.allow_migrate_model(using, Persona)):
        return
    personas = Persona.objects.using(using)
    if personas.exists():
        first = {step.app_label for step, backwards in plan if step.name.startswith("0001") and not backwards}
        wanted = [kind for kind, label in NEEDED_APPS.items() if label in first]
    else:
        absent = {kind for kind, label in NEEDED_APPS.items() if label not in installed.app_configs}
        wanted = [kind for kind in SHIPPED if kind not in absent]
    for kind in wanted:
        fields = SHIPPED[kind]
        if not personas.filter(Q(handle=fields["handle"]) | Q(subscriptions__widget_type=kind)).exists():
            personas.create(**fields).subscriptions.create(widget_type=kind)


def enrol(persona: Persona) -> None:
    """Give an outside persona a user who has no password, for its program's token."""
    users = get_user_model()
    by_email = isinstance(users._meta.get_field(users.USERNAME_FIELD), models.EmailField)
    name = persona.handle + ACCOUNT_DOMAIN if by_email else ACCOUNT_PREFIX + persona.handle
    account = users(**{users.USERNAME_FIELD: name})
    account.is_active = True
    account.set_unusable_password()
    try:
        with transaction.atomic():
            account.save()
            Persona.objects.filter(pk=persona.pk).update(account=account)
        persona.account = account
    except (IntegrityError, DataError):
        logger.info("The outside persona @%s has no account. Choose one in the admin.", persona.handle)


def was_enrolled(account: User) -> bool:
    """Whether `enrol` made it. An account that an operator chose is theirs to switch on, off or delete."""
    name = str(account.get_username())
    ours = name.startswith(ACCOUNT_PREFIX) or name.endswith(ACCOUNT_DOMAIN)
    return ours and not account.has_usable_password()


def match_account(persona: Persona) -> None:
    account = persona.account
    if persona.outside and not account:
        enrol(persona)
    elif account and was_enrolled(account) and account.is_active != persona.outside:
        account.is_active = persona.outside
        account.save()

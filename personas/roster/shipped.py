"""The personas that a new site starts with, and their accounts."""

import logging

from django.apps.registry import Apps
from django.contrib.auth import get_user_model
from django.db import DataError, IntegrityError, models, router, transaction

from samepage_core.users import User

from ..models import EVERY_TYPE, Persona

ACCOUNT_PREFIX, ACCOUNT_DOMAIN = "persona.", "@personas.invalid"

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


def install(using: str, apps: Apps | None = None, **kwargs: object) -> None:
    """Only into an empty table, so that an operator's edits and deletions last."""
    migrated = apps is None or "persona" in apps.all_models["personas"]
    personas = Persona.objects.using(using)
    if migrated and router.allow_migrate_model(using, Persona) and not personas.exists():
        for widget_type, fields in SHIPPED.items():
            personas.create(**fields).subscriptions.create(widget_type=widget_type)


def enrol(persona: Persona) -> None:
    """Make the persona a user who has no password. Only an outside persona's account is active."""
    users = get_user_model()
    by_email = isinstance(users._meta.get_field(users.USERNAME_FIELD), models.EmailField)
    name = persona.handle + ACCOUNT_DOMAIN if by_email else ACCOUNT_PREFIX + persona.handle
    account = users(**{users.USERNAME_FIELD: name})
    account.is_active = persona.outside
    account.set_unusable_password()
    try:
        with transaction.atomic():
            account.save()
            Persona.objects.filter(pk=persona.pk).update(account=account)
        persona.account = account
    except (IntegrityError, DataError):
        logger.info("The persona @%s works without an account. Choose one in the admin.", persona.handle)


def was_enrolled(account: User) -> bool:
    """Whether `enrol` made it. An account that an operator chose is theirs to switch on, off or delete."""
    name = str(account.get_username())
    ours = name.startswith(ACCOUNT_PREFIX) or name.endswith(ACCOUNT_DOMAIN)
    return ours and not account.has_usable_password()


def match_account(persona: Persona) -> None:
    account = persona.account
    if not account:
        enrol(persona)
    elif was_enrolled(account) and account.is_active != persona.outside:
        account.is_active = persona.outside
        account.save()

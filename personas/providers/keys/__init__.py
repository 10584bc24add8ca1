"""What a user does with keys."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from samepage_core import sealing
from samepage_core.database.locks import lock_user
from samepage_core.errors import NotFound, Refused, TooFast, TooLarge
from samepage_core.messaging.notices import notify
from samepage_core.messaging.workers import enqueue
from samepage_core.rates import Rate
from samepage_core.redaction import redact_text
from samepage_core.users import UserId

from ..models import BuiltInChoice, Credential
from ..options import options
from ..table import Provider
from . import health
from .probe import MODEL_NAME

MAX_KEY_CHARS = 4096

_tests = Rate("key-tests", 60)


@contextmanager
def _editing(user_id: UserId) -> Iterator[QuerySet[Credential]]:
    """The user's keys, for one tab at a time."""
    with transaction.atomic():
        lock_user(user_id)
        yield Credential.objects.filter(user_id=user_id)
        notify(user_id, health.TOPIC)


def _clean(provider: Provider, text: str) -> str:
    """People paste keys with spaces, with quotes, and as a whole line of a .env file."""
    if len(text) > MAX_KEY_CHARS:
        raise TooLarge(f"A key may be at most {MAX_KEY_CHARS:,} characters long.")
    key = text.strip().removeprefix("export ").removeprefix(f"{provider.variable}=")
    key = key.strip("\"'“”‘’ \u200b\ufeff").removeprefix("Bearer ")
    if not (key or provider.self_hosted):
        raise Refused(f"Enter your {provider.name} key first.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise Refused("That key holds a space, a line break or an unusual character. Copy it again.")
    return key


def enter(user_id: UserId, provider: Provider, text: str) -> None:
    """Keep a key as a pending change."""
    if not provider.url:
        raise Refused(f"The operator of this site has set no address for {provider.name}.")
    key = _clean(provider, text)
    with _editing(user_id) as mine:
        pending = mine.filter(slug=provider.slug, saved=False)
        if [row.reveal() for row in pending] != [key]:
            pending.delete()
            mine.create(user_id=user_id, slug=provider.slug, sealed=key and sealing.seal(key))


def _start_test(credential: Credential) -> None:
    if wait := _tests.use(credential.user_id, options().MAX_KEY_TESTS_PER_MINUTE):
        raise TooFast("That is a lot of tests. Wait a minute and try again.", wait)
    idle = Credential.objects.filter(pk=credential.pk, testing=False)
    if idle.update(testing=True, due_at=timezone.now(), attempts=0):
        enqueue(health.run_test, credential.pk)


def test(user_id: UserId, provider: Provider) -> None:
    """Test the pending key, or else the saved one."""
    with _editing(user_id) as mine:
        if not (credential := mine.filter(slug=provider.slug).order_by("saved").first()):
            raise NotFound(f"There is no {provider.name} key to test.")
        _start_test(credential)


def save(user_id: UserId, provider: Provider) -> None:
    """A saved key is kept until its replacement has passed a test."""
    with _editing(user_id) as mine:
        if not (new := mine.filter(slug=provider.slug, saved=False).first()):
            raise NotFound(f"Enter a new {provider.name} key first.")
        if new.status != "operational" and mine.filter(slug=provider.slug, saved=True).exists():
            mine.filter(pk=new.pk).update(replacing=True)
            _start_test(new)
            return
        health.promote(new)
        if not new.checked_at:
            _start_test(new)


def drop(user_id: UserId, provider: Provider, *, saved: bool) -> None:
    with _editing(user_id) as mine:
        mine.filter(slug=provider.slug, saved=saved).delete()
        mine.filter(slug=provider.slug).update(replacing=False)


def choose(user_id: UserId, provider: Provider | None) -> None:
    """With None, the personas answer without a model."""
    with _editing(user_id) as mine:
        mine.update(chosen=False)
        if provider is None:
            BuiltInChoice.objects.get_or_create(user_id=user_id)
        elif mine.filter(slug=provider.slug, saved=True).update(chosen=True):
            BuiltInChoice.objects.filter(user_id=user_id).delete()
        else:
            raise Refused(f"Save a key for {provider.name} first.")


def pick_model(user_id: UserId, provider: Provider, model: str) -> None:
    """Any name will do, listed or not. An empty one brings the suggestion back."""
    if model and not MODEL_NAME.fullmatch(model):
        raise Refused("A model's name has only letters, digits and . / : @ + _ -, and at most 200 of them.")
    with _editing(user_id) as mine:
        if redact_text(model) != model or model in [row.reveal() for row in mine if row.sealed]:
            raise Refused("That looks like a key, not a model's name.")
        if not mine.filter(slug=provider.slug, saved=True).update(picked_model=model):
            raise Refused(f"Save a key for {provider.name} first.")

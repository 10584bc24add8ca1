import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone

from samepage_core.database.locks import lock_user
from samepage_core.errors import Refused
from samepage_core.redaction import redact_text
from samepage_core.users import User

from .options import options

NAME_CHARS = 80
TOKEN_PREFIX = "samepage_"


def digest(secret: str) -> str:
    """A fast hash is enough for 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Token(models.Model):
    """A bearer token. Deleting the row revokes it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=NAME_CHARS)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)
    last_used = models.DateField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    @classmethod
    @transaction.atomic
    def issue(cls, user: User, name: str, *, unique: bool = False) -> str:
        """With `unique`, a request that is sent twice makes one token."""
        lock_user(user.pk)
        own, limit = cls.objects.filter(user=user), options().MAX_TOKENS_PER_USER
        # A mask can be longer than the secret that it replaces.
        name = redact_text(name)[:NAME_CHARS]
        if unique and own.filter(name=name).exists():
            raise Refused(f"You already have a token named {name}. Revoke it, or choose another name.")
        if own.count() >= limit:
            raise Refused(f"An account can have {limit} tokens. Revoke one first.")
        secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
        cls.objects.create(user=user, name=name, digest=digest(secret))
        return secret

    @classmethod
    def holder(cls, authorization: str) -> User | None:
        """The active user behind an Authorization header, or None."""
        scheme, _, secret = authorization.strip().partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = cls.objects.select_related("user").filter(digest=digest(secret.strip())).first()
        if not token or not token.user.is_active:
            return None
        if token.last_used != (today := timezone.now().date()):
            cls.objects.filter(pk=token.pk).update(last_used=today)
        return token.user


class Link(models.Model):
    """A one-time sign-in link. One without a user sets up the first admin."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Link that expires at {self.expires:%Y-%m-%d %H:%M}"

    @classmethod
    def issue(cls, user: User | None) -> str:
        secret = secrets.token_urlsafe(32)
        expires = timezone.now() + timedelta(minutes=options().LINK_MINUTES)
        cls.objects.create(user=user, digest=digest(secret), expires=expires)
        return secret

    @classmethod
    def find(cls, secret: str) -> "Link | None":
        return cls.objects.filter(digest=digest(secret), expires__gt=timezone.now()).first()

    def spend(self) -> bool:
        """True for exactly one caller."""
        return Link.objects.filter(pk=self.pk).delete()[0] == 1

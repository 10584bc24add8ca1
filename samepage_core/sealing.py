"""Encrypting secrets at rest, under the site's secret key or one of its fallbacks."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac


def _derive(purpose: str, secret: str | bytes) -> bytes:
    return salted_hmac("samepage.providers", purpose, secret, algorithm="sha256").digest()


def _cipher() -> MultiFernet:
    secrets = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    return MultiFernet([Fernet(urlsafe_b64encode(_derive("key", secret))) for secret in secrets])


def mark() -> str:
    """Begins whatever the current secret key has sealed, so that a query can find the rest."""
    return _derive("mark", settings.SECRET_KEY).hex()[:8] + ":"


def seal(text: str) -> str:
    return mark() + _cipher().encrypt(text.encode()).decode()


def unseal(sealed: str) -> str | None:
    try:
        return _cipher().decrypt(sealed.partition(":")[2]).decode()
    except InvalidToken:
        return None

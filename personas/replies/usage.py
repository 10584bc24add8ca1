"""Counting tokens against each user's daily cap."""

from typing import Any

from django.db.models import F, Sum
from django.utils import timezone

from ..models import Usage
from ..options import options


def left(user_id: Any) -> int:
    today = Usage.objects.filter(user_id=user_id, day=timezone.now().date())
    return (
        options().DAILY_TOKENS
        - today.aggregate(n=Sum(F("input_tokens") + F("output_tokens"), default=0))["n"]
    )


def add(user_id: Any, provider: str, model: str, sent: int, received: int = 0, calls: int = 0) -> None:
    row = Usage.objects.get_or_create(
        user_id=user_id, day=timezone.now().date(), provider=provider, model=model
    )[0]
    Usage.objects.filter(pk=row.pk).update(
        calls=F("calls") + calls,
        input_tokens=F("input_tokens") + sent,
        output_tokens=F("output_tokens") + received,
    )

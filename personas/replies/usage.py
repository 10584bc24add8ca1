"""Counting tokens against each user's daily cap."""

from django.db.models import F, Sum
from django.utils import timezone

from samepage_core.users import UserId

from ..models import Usage
from ..options import options


def left(user_id: UserId) -> int:
    today = Usage.objects.filter(user_id=user_id, day=timezone.now().date())
    used = today.aggregate(tokens=Sum(F("input_tokens") + F("output_tokens"), default=0))
    return options().DAILY_TOKENS - used["tokens"]


def add(user_id: UserId, provider: str, model: str, sent: int, received: int = 0, calls: int = 0) -> None:
    day = timezone.now().date()
    row, _ = Usage.objects.get_or_create(user_id=user_id, day=day, provider=provider, model=model)
    Usage.objects.filter(pk=row.pk).update(
        calls=F("calls") + calls,
        input_tokens=F("input_tokens") + sent,
        output_tokens=F("output_tokens") + received,
    )

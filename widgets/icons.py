import re
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.utils.safestring import SafeString, mark_safe

SPRITE = "samepage/icons.svg"
FALLBACK = "box"


@cache
def _shapes() -> dict[str, str]:
    sprite = Path(str(finders.find(SPRITE))).read_text(encoding="utf-8")
    return dict(re.findall(r'<symbol id="([^"]+)"[^>]*>(.*?)</symbol>', sprite, re.DOTALL))


def names() -> frozenset[str]:
    return frozenset(_shapes())


def icon(name: str) -> SafeString:
    """`{% icon "search" %}`. It is decoration: the control around it needs a name of its own."""
    # Drawn in place, because browsers refuse a sprite from another origin.
    shapes = _shapes().get(name) or _shapes()[FALLBACK]
    return mark_safe(f'<svg class="sp-icon" viewBox="0 0 24 24" aria-hidden="true">{shapes}</svg>')

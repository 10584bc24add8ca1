import re
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

SPRITE = "samepage/icons.svg"
FALLBACK = "box"


@cache
def names() -> frozenset[str]:
    sprite = Path(str(finders.find(SPRITE))).read_text(encoding="utf-8")
    return frozenset(re.findall(r'<symbol id="([^"]+)"', sprite))


@cache
def icon(name: str) -> SafeString:
    """`{% icon "search" %}`. It is decoration: the control around it needs a name of its own."""
    symbol = name if name in names() else FALLBACK
    return format_html(
        '<svg class="sp-icon" aria-hidden="true"><use href="{}#{}"/></svg>', static(SPRITE), symbol
    )

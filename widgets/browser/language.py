"""The page's language, for widgets that are rendered over its socket and for its scripts."""

import json
import re
from functools import cache

from django.conf import settings
from django.utils import translation
from django.utils.translation.trans_real import DjangoTranslation

from . import assets

GETTEXT_CALL = re.compile(rb'\bgettext\(("(?:[^"\\]|\\.)*")')


def supported(code: str, otherwise: str | None = None) -> str:
    """One of the site's languages. Django would keep a catalog for every code that it is given."""
    if code.lower() == settings.LANGUAGE_CODE.lower():
        return settings.LANGUAGE_CODE
    try:
        return translation.get_supported_language_variant(code.lower())
    except LookupError:
        return otherwise or settings.LANGUAGE_CODE


def current() -> str:
    return translation.get_language() or settings.LANGUAGE_CODE


@cache
def _script_messages() -> tuple[str, ...]:
    calls = (GETTEXT_CALL.findall(assets.source(name)) for name in assets.script_names())
    return tuple(json.loads(literal) for literals in calls for literal in literals)


@cache
def script_catalog(language: str) -> str:
    """As JSON: what the `djangojs` domain has for the messages of Samepage's scripts."""
    if not settings.USE_I18N:
        return "{}"
    catalog = DjangoTranslation(language, domain="djangojs")
    translated = {message: catalog.gettext(message) for message in _script_messages()}
    return json.dumps({message: text for message, text in translated.items() if text != message})

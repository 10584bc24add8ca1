"""The tags that load scripts and styles, under any content security policy and any storage."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.forms.utils import flatatt
from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from samepage_core.options import reloading

FOLDER = "samepage/"
# Django's `request._csp_nonce` comes second, because django-csp keeps that name for its own use.
NONCE_ATTRIBUTES = ("csp_nonce", "_csp_nonce")


def are_edited() -> bool:
    return settings.DEBUG or reloading()


@cache
def script_names() -> tuple[str, ...]:
    """Of Samepage's own scripts, as `static` takes them."""
    folder = Path(str(finders.find(f"{FOLDER}icons.svg", find_all=True)[-1])).parent
    return tuple(sorted(FOLDER + file.relative_to(folder).as_posix() for file in folder.rglob("*.js")))


def source(name: str) -> bytes:
    return Path(str(finders.find(name))).read_bytes()


@cache
def version() -> str:
    return hashlib.sha256(b"".join(map(source, script_names()))).hexdigest()[:12]


def address(name: str) -> str:
    """Modules import each other by plain relative names, which a manifest or a signed address would break,
    and a browser takes none from another origin without CORS. In those cases a view serves ours."""
    url = static(name)
    is_plain = url.startswith("/") and not url.startswith("//") and url.endswith(name)
    if is_plain or name not in script_names():
        return url
    return reverse("samepage:script", args=[version(), name])


def nonce(request: HttpRequest | None) -> str:
    """Both libraries' nonces are lazy, and are false until they are read."""
    for attribute in NONCE_ATTRIBUTES:
        if (value := getattr(request, attribute, None)) is not None:
            return str(value)
    return ""


def tag(
    request: HttpRequest | None, name: str, data: Mapping[str, object], module: bool = True
) -> SafeString:
    """A module's nonce also covers what it imports."""
    attributes = {f"data-{key.replace('_', '-')}": value for key, value in data.items()}
    extra = flatatt({**attributes, "nonce": nonce(request) or None})
    if name.endswith(".css"):
        return format_html('<link rel="stylesheet" href="{}"{}>', static(name), extra)
    if module:
        return format_html('<script type="module" src="{}"{}></script>', address(name), extra)
    return format_html('<script src="{}"{}></script>', address(name), extra)

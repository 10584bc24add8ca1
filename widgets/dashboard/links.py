"""Quick links: which addresses are safe, and every change to the list."""

import re
from urllib.parse import urlsplit

from django.utils.http import url_has_allowed_host_and_scheme

from widgets import Context, Refused, TooLarge
from widgets.toolkit import User, names

from . import recent
from .layout.writes import changing
from .models import MAX_NAME, MAX_URL, Link
from .options import options

TOPIC = "quick-links"
SCHEMES = ("https", "http", "mailto")
# In "localhost:8000", what follows the colon is a port.
SCHEME = re.compile(r"([a-z][a-z0-9+.-]{0,40}):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
EMAIL = re.compile(r"[^\s@/:]+@[^\s@/:]+")


def _with_scheme(url: str) -> str:
    if scheme := SCHEME.match(url):
        if scheme[1].lower() not in SCHEMES:
            raise Refused(f"“{scheme[0]}” links are not allowed. Use https:, http: or mailto:.")
        return url
    return f"mailto:{url}" if EMAIL.fullmatch(url) else f"https://{url.removeprefix('//')}"


def _is_whole(url: str, typed_scheme: bool) -> bool:
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return False
    if parts.scheme == "mailto":
        return "@" in parts.path
    # A bare word is more likely a slip than the name of a machine.
    return bool(re.fullmatch(r"[\w.:-]+", host) and (typed_scheme or port or "." in host))


def address(typed: str) -> str:
    """A web or mail address, or a path on this site. One without a scheme gets https."""
    url = typed.strip()
    if len(url) > MAX_URL - len("https://"):
        raise TooLarge(f"That address is too long. The limit is about {MAX_URL:,} characters.")
    if url.isprintable():
        if url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None):
            return url
        if _is_whole(full := _with_scheme(url), typed_scheme=full == url):
            return full
    raise Refused("That is not a web address. Enter one such as https://example.com.")


def _require_room(user: User, instance: str) -> None:
    if Link.objects.filter(user=user, instance=instance).count() >= (limit := options().MAX_QUICK_LINKS):
        raise TooLarge(f"A list holds up to {limit} links. Remove one, or add another Quick Links widget.")


def save(user: User, instance: str, title: str, url: str, link_id: int = 0) -> Link:
    """Add a link, or change and restore the one with `link_id`. Untitled, it is named after its site."""
    with changing(user, TOPIC):
        if link_id:
            restore(user, link_id)
            link = Link.objects.get(user=user, instance=instance, pk=link_id)
        else:
            _require_room(user, instance)
            link = Link(user=user, instance=instance)
        link.url = address(url)
        link.title = names.tidy(title.strip() or link.site[:MAX_NAME], "link", MAX_NAME)
        link.save()
        recent.revise(user, link.key, title=link.title, url=link.url)
    return link


def remove(user: User, link_id: int) -> None:
    with changing(user, TOPIC):
        link = Link.objects.get(user=user, pk=link_id)
        recent.forget(user, [link.key])
        link.discard()


def restore(user: User, link_id: int) -> None:
    with changing(user, TOPIC):
        link = Link.with_deleted.get(user=user, pk=link_id)
        if link.deleted_at:
            _require_room(user, link.instance)
            link.restore()


def follow(ctx: Context, link_id: int) -> None:
    """The browser opens a link to another site by itself, in a new tab."""
    link = Link.objects.get(user=ctx.user, pk=link_id)
    recent.opened(ctx.user, link)
    if link.is_local:
        ctx.navigate(link.url)

import logging
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django import forms, template
from django.conf import settings
from django.contrib.auth import SESSION_KEY, get_user_model
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac
from django.utils.functional import Promise
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from django.utils.translation import gettext

from rag.querysets.finding.listings import queryable
from samepage_core.options import reloading
from samepage_core.services.outages import is_outage
from samepage_core.users import User
from uistate.options import options
from uistate.wording import words

from .. import icons
from ..base import registry
from ..browser import assets, language
from ..context import Context
from ..engine import protocol, tree
from ..engine.broken import Broken
from ..engine.rendering import CHILDREN, Spec
from ..pages import reading, specs
from ..pages.cutting import cut
from ..pages.specs import STRICT

logger = logging.getLogger(__name__)
register = template.Library()

# In the session that follows a sign-out: whose drafts the next page removes.
DEPARTED = "samepage.departed"
register.simple_tag(icons.icon)
register.simple_tag(queryable, takes_context=True)


def _request(context: template.Context) -> HttpRequest:
    if request := getattr(context, "request", None) or context.get("request"):
        return request
    raise template.TemplateSyntaxError("Samepage's tags need the request: render the template with it.")


def _rendered(context: template.Context) -> dict[str, int]:
    """The parts so far, each with what it adds to the mount message."""
    # The template's own record, because a view may render several with one request.
    record: Any = context.render_context.dicts[0]
    return record.setdefault("samepage_rendered", {})


def _first_time(context: template.Context, part: str) -> bool:
    first = part not in _rendered(context)
    _rendered(context).setdefault(part, 0)
    return first


def _early_script(context: template.Context) -> str:
    if not _first_time(context, "early script"):
        return ""
    return assets.tag(_request(context), "samepage/engine/early.js", {}, module=False)


def _never_fails(tag: Callable[..., str]) -> Callable[..., str]:
    """A mistake is raised to the developer, under DEBUG and in the test driver. Visitors get the page."""

    @wraps(tag)
    def guarded(context: template.Context, *args: object, **kwargs: object) -> str:
        try:
            return tag(context, *args, **kwargs)
        except Exception as error:
            strict = settings.DEBUG or hasattr(getattr(context, "request", None), STRICT)
            if strict or CHILDREN in context or is_outage(error):
                raise
            logger.exception("A {%% %s %%} tag failed", tag.__name__)
            if tag.__name__ != "widget":
                return ""
            return render_to_string(
                Broken.declared.template, {"widget_label": gettext("A part of this page")}
            )

    return guarded


def _claim_room(context: template.Context, signed: str) -> None:
    """The page sends all of its roots back in one message, a tenth of which is left for the rest."""
    size = sum(_rendered(context).values()) + len(signed)
    if size > (most := options().MAX_MESSAGE_BYTES * 9 // 10):
        raise template.TemplateSyntaxError(f"A page's widget tags may set at most {most:,} bytes of fields.")
    _rendered(context)[signed] = len(signed)


def _place(context: template.Context, spec: Spec) -> SafeString:
    if (siblings := context.get(CHILDREN)) is not None:
        siblings.append(spec)
        return mark_safe(spec.slot)
    if spec.kind not in registry:
        raise template.TemplateSyntaxError(
            f"No widget has the kind {spec.kind!r}. Is it in an installed app's widgets.py?"
        )
    user = _request(context).user
    if not user.is_authenticated:
        return mark_safe("")
    if not _first_time(context, f"widget {spec.instance}"):
        raise template.TemplateSyntaxError(f"Two widgets have the id {spec.instance!r}. Give each its own.")
    signed = protocol.sign(user.pk, spec)
    _claim_room(context, signed)
    grown = tree.grow([spec], {}, lambda s: tree.build(s, tree.with_params(s, {}), Context(user, s.instance)))
    html = tree.compose({instance: rendering.html for instance, rendering in grown.items()}, spec.instance)
    return mark_safe(f'{_early_script(context)}<div sp-spec="{signed}"{html.removeprefix("<div")}')


@register.simple_tag(takes_context=True)
@_never_fails
def widget(
    context: template.Context, kind: str, /, id: object = "", label: str = "", **params: object
) -> str:
    """`{% widget "cart" id="cart-2" label="Gifts" currency="EUR" %}`. Other keywords set fields."""
    return _place(context, specs.of_tag(str(kind), str(id or kind), str(label), params))


@register.filter
def registered(kind: str) -> bool:
    """`{% if "chat"|registered %}`, for a widget whose app may not be installed."""
    return kind in registry


@register.filter
def draft_owner(user: User) -> str:
    """The name under which a browser keeps this user's drafts."""
    return salted_hmac("samepage.drafts", str(user.pk)).hexdigest()


@register.filter
def departed_draft_owner(request: HttpRequest) -> str:
    """That name, if this browser has just signed out, or was signed in to an account that is gone."""
    if owner := request.session.pop(DEPARTED, ""):
        return owner
    users, pk = get_user_model(), request.session.get(SESSION_KEY)
    return draft_owner(users(pk=pk)) if pk and not users._base_manager.filter(pk=pk).exists() else ""


@register.simple_tag(takes_context=True)
def samepage_asset(context: template.Context, name: str, **data: object) -> str:
    """A static module or style sheet, with the request's nonce. Keywords become `data-` attributes."""
    return assets.tag(getattr(context, "request", None), name, data)


@register.simple_tag(takes_context=True)
@_never_fails
def samepage_assets(context: template.Context) -> str:
    """The scripts and styles that widgets need. Once per page."""
    request = _request(context)
    if not request.user.is_authenticated or not _first_time(context, "assets"):
        return ""
    # Those of every kind, because any widget may be added to the page later.
    names = dict.fromkeys(asset for kind in registry.values() for asset in kind.declared.assets)
    if reloading():
        names["samepage/host/reload.js"] = None
    values = {
        "assets": sorted(names, key=lambda name: not name.endswith(".css")),
        "language": language.current(),
        "catalog": language.script_catalog(language.current()),
        "max_bytes": str(options().MAX_MESSAGE_BYTES),
        "draft_owner": draft_owner(request.user),
    }
    return mark_safe(_early_script(context) + render_to_string("samepage/assets.html", values, request))


@register.simple_tag(takes_context=True)
@_never_fails
def samepage(context: template.Context, theme: str = "", side: str = "") -> str:
    """The assets, and a floating chat that sees the page's widgets."""
    request = _request(context)
    if not request.user.is_authenticated:
        return ""
    values = {"assets": samepage_assets(context), "theme": theme, "side": side}
    return render_to_string("samepage/host/panel.html", values, request)


@register.simple_tag(takes_context=True)
@_never_fails
def samepage_share(
    context: template.Context,
    form: object = None,
    /,
    title: object = "",
    fields: str = "",
    errors: Iterable[object] | Promise = (),
    id: object = "",
    **details: object,
) -> str:
    """`{% samepage_share form fields="name email" %}`, or `{% samepage_share title="Order" total=9 %}`."""
    names = fields.replace(",", " ").split()
    if isinstance(errors, str | Promise):
        errors = [errors] if errors else []
    errors = reading.messages(errors or ())
    if isinstance(form, forms.BaseForm):
        title = title or words(type(form).__name__).capitalize()
        id = id or f"shared.{slugify(form.prefix or type(form).__name__)}"
        match = _request(context).resolver_match
        view = match.func.__module__ if match else ""
        kind, state = "web_form", reading.django_form(form, names, errors, view)
    elif form is not None:
        raise template.TemplateSyntaxError("The first argument of samepage_share must be a Django form.")
    elif names:
        kind, state = "web_form", reading.plain_form(names, errors)
    else:
        kind, state = "web_page", {"errors": errors}
    title = reading.line(title or registry[kind].declared.label)
    # Not the title's own words, because the admin shows ids.
    instance = str(id or f"shared.{salted_hmac('samepage.share', title).hexdigest()[:12]}")
    params = {"title": title, "details": cut(details), **state}
    return _place(context, specs.of_tag(kind, instance, title, params))

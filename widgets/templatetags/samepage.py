from typing import Any

from django import forms, template
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.functional import Promise
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from pydantic_core import to_json

from uistate.conf import options, reloading
from uistate.wording import words

from .. import icons, protocol, tree
from ..base import registry
from ..context import Context
from ..rendering import CHILDREN, INSTANCE, Spec
from ..sharing import reading

register = template.Library()
register.simple_tag(icons.icon)


def _request(context: template.Context) -> Any:
    if request := getattr(context, "request", None) or context.get("request"):
        return request
    raise template.TemplateSyntaxError("Samepage's tags need the request: render the template with it.")


def _first_time(context: template.Context, part: str) -> bool:
    # The template's own record, because a view may render several with one request.
    record: Any = context.render_context.dicts[0]
    rendered = record.setdefault("samepage_rendered", set())
    first = part not in rendered
    rendered.add(part)
    return first


def _early_script(context: template.Context) -> str:
    if not _first_time(context, "early script"):
        return ""
    return format_html('<script src="{}"></script>', static("samepage/engine/early.js"))


def _check(spec: Spec, params: dict[str, Any]) -> None:
    if not INSTANCE.fullmatch(spec.instance) or len(spec.instance) > 200:
        raise template.TemplateSyntaxError(
            f"A widget id takes letters, digits and _ . : - only: {spec.instance!r}."
        )
    if widget_class := registry.get(spec.kind):
        declared = widget_class.declared
        if unknown := params.keys() - declared.shared - declared.private:
            raise template.TemplateSyntaxError(
                f"The widget {spec.kind!r} has no stored field {unknown.pop()!r}."
            )
        widget_class.model_validate_json(spec.params)


@register.simple_tag(takes_context=True)
def widget(
    context: template.Context, kind: str, /, id: Any = "", label: str = "", **params: Any
) -> SafeString:
    """`{% widget "cart" id="cart-2" label="Gifts" currency="EUR" %}`. Other keywords set fields."""
    spec = Spec(str(kind), str(id or kind), str(label), to_json(params))
    _check(spec, params)
    if (siblings := context.get(CHILDREN)) is not None:
        siblings.append(spec)
        return mark_safe(spec.slot)
    if kind not in registry:
        raise template.TemplateSyntaxError(
            f"No widget has the kind {kind!r}. Is it in an installed app's widgets.py?"
        )
    user = _request(context).user
    if not user.is_authenticated:
        return mark_safe("")
    grown = tree.grow([spec], {}, lambda s: tree.build(s, tree.with_params(s, {}), Context(user, s.instance)))
    html = tree.compose(grown, spec.instance)
    root = f'<div sp-spec="{protocol.sign(user.pk, spec)}"{html.removeprefix("<div")}'
    return mark_safe(_early_script(context) + root)


@register.filter
def registered(kind: str) -> bool:
    """`{% if "chat"|registered %}`, for a widget whose app may not be installed."""
    return kind in registry


@register.simple_tag(takes_context=True)
def samepage_assets(context: template.Context) -> str:
    """The scripts and styles that widgets need. Once per page."""
    request = _request(context)
    if not request.user.is_authenticated or not _first_time(context, "assets"):
        return ""
    # Those of every kind, because any widget may be added to the page later.
    assets = dict.fromkeys(asset for kind in registry.values() for asset in kind.declared.assets)
    if reloading():
        assets["samepage/host/reload.js"] = None
    values = {
        "styles": [asset for asset in assets if asset.endswith(".css")],
        "scripts": [asset for asset in assets if not asset.endswith(".css")],
        "max_bytes": str(options().MAX_MESSAGE_BYTES),
    }
    return mark_safe(_early_script(context) + render_to_string("samepage/assets.html", values, request))


@register.simple_tag(takes_context=True)
def samepage(context: template.Context, theme: str = "", side: str = "") -> str:
    """The assets, and a floating chat that sees the page's widgets."""
    request = _request(context)
    if not request.user.is_authenticated:
        return ""
    values = {"assets": samepage_assets(context), "theme": theme, "side": side}
    return render_to_string("samepage/host/panel.html", values, request)


@register.simple_tag(takes_context=True)
def samepage_share(
    context: template.Context,
    form: Any = None,
    /,
    title: Any = "",
    fields: str = "",
    errors: Any = (),
    id: Any = "",
    **details: Any,
) -> SafeString:
    """`{% samepage_share form fields="name email" %}`, or `{% samepage_share title="Order" total=9 %}`."""
    names = fields.replace(",", " ").split()
    errors = [
        str(error) for error in ([errors] if errors and isinstance(errors, str | Promise) else errors or ())
    ]
    if isinstance(form, forms.BaseForm):
        title = title or words(type(form).__name__).capitalize()
        id = id or f"shared.{slugify(form.prefix or type(form).__name__)}"
        kind, state = "web_form", reading.django_form(form, names, errors)
    elif form is not None:
        raise template.TemplateSyntaxError("The first argument of samepage_share must be a Django form.")
    elif names:
        kind, state = "web_form", reading.plain_form(names, errors)
    else:
        kind, state = "web_page", {"errors": errors}
    title = str(title or registry[kind].declared.label)
    return widget(
        context,
        kind,
        id or f"shared.{slugify(title)[:100].strip('-')}",
        title,
        title=title,
        details=reading.plain(details),
        **state,
    )

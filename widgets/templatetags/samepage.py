from typing import Any

from django import template
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from pydantic_core import to_json

from uistate.conf import options

from .. import icons, protocol, tree
from ..base import registry
from ..context import Context
from ..rendering import CHILDREN, INSTANCE, Spec

register = template.Library()
register.simple_tag(icons.icon)


def _request(context: template.Context) -> Any:
    if request := getattr(context, "request", None) or context.get("request"):
        return request
    raise template.TemplateSyntaxError("Samepage's tags need the request: render the template with it.")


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
    return mark_safe(f'<div sp-spec="{protocol.sign(user.pk, spec)}"{html.removeprefix("<div")}')


@register.filter
def registered(kind: str) -> bool:
    """`{% if "chat"|registered %}`, for a widget whose app may not be installed."""
    return kind in registry


@register.simple_tag(takes_context=True)
def samepage_assets(context: template.Context) -> str:
    """The scripts and styles that widgets need. Once per page."""
    request = _request(context)
    if not request.user.is_authenticated:
        return ""
    # Those of every kind, because any widget may be added to the page later.
    assets = dict.fromkeys(asset for kind in registry.values() for asset in kind.declared.assets)
    values = {
        "styles": [asset for asset in assets if asset.endswith(".css")],
        "scripts": [asset for asset in assets if not asset.endswith(".css")],
        "max_bytes": str(options().MAX_MESSAGE_BYTES),
    }
    return render_to_string("samepage/assets.html", values, request)

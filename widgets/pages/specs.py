"""From a `{% widget %}` tag's arguments, which may come straight from a query string, to its `Spec`."""

import logging

from django.template import TemplateSyntaxError
from pydantic_core import from_json, to_json

from samepage_core.errors import Refused
from samepage_core.schemas import scrubbed
from uistate.store.limits import check_state

from ..base import Widget, registry
from ..engine.projection import check_finite, restore_or_default
from ..engine.rendering import INSTANCE, Spec

# An attribute of the test driver's requests, with which a faulty tag raises.
STRICT = "samepage_strict"

logger = logging.getLogger(__name__)


def _encoded(params: dict[str, object]) -> bytes:
    return to_json(params, fallback=str)


def _is_storable(name: str, value: object) -> bool:
    try:
        check_finite(value)
        check_state(_encoded({name: value}))
    except (Refused, ValueError):
        return False
    return True


def _accepted(widget_class: type[Widget], params: dict[str, object]) -> dict[str, object]:
    """A value that its field rejects becomes the field's default, and so still wins over stored state."""
    storable = {name: value for name, value in params.items() if _is_storable(name, value)}
    widget = restore_or_default(widget_class, from_json(_encoded(storable)))
    accepted = dict(params)
    for name in params:
        # Checked again, because text may have become a number.
        if name not in widget.model_fields_set or not _is_storable(name, getattr(widget, name)):
            logger.info("The field %r of %s got a value that it rejects", name, widget_class.declared.kind)
            accepted[name] = widget_class.model_fields[name].get_default(call_default_factory=True)
    return accepted


def of_tag(kind: str, instance: str, label: str, params: dict[str, object]) -> Spec:
    if not INSTANCE.fullmatch(instance) or len(instance) > 200:
        raise TemplateSyntaxError(f"A widget id takes letters, digits and _ . : - only: {instance!r}.")
    if widget_class := registry.get(kind):
        if unknown := params.keys() - widget_class.declared.stored:
            raise TemplateSyntaxError(f"The widget {kind!r} has no stored field {unknown.pop()!r}.")
        params = _accepted(widget_class, params) if params else params
    else:
        params = {}
    # Scrubbing also makes a plain `str` of a template's literal, which JSON would refuse as a key.
    return Spec(scrubbed(kind), scrubbed(instance), scrubbed(label[:1000]), _encoded(params))

"""From a `{% widget %}` tag's arguments, which may come straight from a query string, to its `Spec`."""

import logging

from django.template import TemplateSyntaxError
from pydantic import ValidationError
from pydantic_core import to_json

from samepage_core.errors import Refused
from samepage_core.schemas import scrubbed
from uistate.store.limits import check_state

from ..base import Widget, registry
from ..engine.projection import check_finite, decode
from ..engine.rendering import INSTANCE, Spec

# An attribute of the test driver's requests, with which a faulty tag raises.
STRICT = "samepage_strict"

logger = logging.getLogger(__name__)


def _encoded(params: dict[str, object]) -> bytes:
    return to_json(params, fallback=str)


def _unstorable(params: dict[str, object]) -> set[str]:
    names = set()
    for name, value in params.items():
        try:
            check_finite(value)
            check_state(_encoded({name: value}))
        except (Refused, ValueError):
            names.add(name)
    return names


def _rejected(widget_class: type[Widget], params: dict[str, object]) -> set[str]:
    if unstorable := _unstorable(params):
        return unstorable
    try:
        widget = decode(widget_class, _encoded(params))
    except ValidationError as error:
        named = {str(fault["loc"][0]) for fault in error.errors() if fault["loc"]}
        return named & params.keys() or set(params)
    # Again, because text may have become a number.
    return _unstorable({name: getattr(widget, name) for name in params})


def _accepted(widget_class: type[Widget], params: dict[str, object]) -> dict[str, object]:
    """A value that its field rejects becomes the field's default, and so still wins over stored state."""
    given, defaults = dict(params), {}
    while given and (rejected := _rejected(widget_class, given)):
        for name in rejected:
            logger.info("The field %r of %s got a value that it rejects", name, widget_class.declared.kind)
            del given[name]
            defaults[name] = widget_class.model_fields[name].get_default(call_default_factory=True)
    return given | defaults


def of_tag(kind: str, instance: str, label: str, params: dict[str, object]) -> Spec:
    if not INSTANCE.fullmatch(instance) or len(instance) > 200:
        raise TemplateSyntaxError(f"A widget id takes letters, digits and _ . : - only: {instance!r}.")
    if widget_class := registry.get(kind):
        if unknown := params.keys() - widget_class.declared.stored:
            raise TemplateSyntaxError(f"The widget {kind!r} has no stored field {unknown.pop()!r}.")
        params = _accepted(widget_class, params) if params else params
    else:
        params = {}
    return Spec(scrubbed(kind), instance, scrubbed(label[:1000]), _encoded(params))

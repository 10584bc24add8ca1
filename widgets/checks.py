"""Faults in widget declarations, found at start rather than at the first click."""

import inspect
from collections.abc import Iterator
from typing import get_args, get_type_hints

from django.core import checks
from django.template import TemplateDoesNotExist, TemplateSyntaxError, loader
from pydantic import BaseModel, PydanticUserError, SecretBytes, SecretStr

from .actions import Action, Secret
from .base import Widget, _Shared, registry
from .engine.rendering import INSTANCE

TEMPLATE_NAMES = {"widget", "instance", "widget_label"}

# By the number in a check's id.
HINTS = {
    1: "A widget starts from its defaults, so give it one.",
    2: "Take it as a Secret argument of an action instead.",
    3: "Rename the field.",
    4: "Wrap its whole type: Shared[str | None].",
    5: "Use a plain method. With a ctx argument, it runs in a thread.",
    6: "Annotate each with a JSON type.",
    7: "Remove personas=True.",
    8: "Create it, or set template=.",
    9: "Use letters, digits, - and _.",
    10: "Add load(self, ctx), or drop watches=.",
}

Fault = tuple[int, str]


def _mentions(annotation: object, wanted: tuple[type, ...], seen: frozenset[type] = frozenset()) -> bool:
    parts = list(get_args(annotation))
    if inspect.isclass(annotation) and not parts:
        if issubclass(annotation, wanted):
            return True
        if issubclass(annotation, BaseModel) and annotation not in seen:
            seen |= {annotation}
            parts = [
                part
                for field in annotation.model_fields.values()
                for part in (field.annotation, *field.metadata)
            ]
    return any(_mentions(part, wanted, seen) for part in parts)


def _field_faults(widget_class: type[Widget]) -> Iterator[Fault]:
    for name, field in widget_class.model_fields.items():
        if field.is_required():
            yield 1, f"The field {name!r} has no default."
        if _mentions(field.annotation, (Secret, SecretStr, SecretBytes)):
            yield 2, f"The field {name!r} holds a secret."
        if name in TEMPLATE_NAMES:
            yield 3, f"The field name {name!r} is taken by a template variable."
        if name not in widget_class.declared.shared and _mentions(field.annotation, (_Shared,)):
            yield 4, f"Only a part of the field {name!r} is Shared."


def _action_faults(name: str, action: Action) -> Iterator[Fault]:
    if inspect.iscoroutinefunction(action.method):
        yield 5, f"The action {name!r} is async."
    try:
        action.arguments  # noqa: B018
    except (KeyError, NameError, PydanticUserError):
        yield 6, f"The arguments of the action {name!r} cannot be validated."
        return
    if action.personas and any(_mentions(hint, (Secret,)) for hint in get_type_hints(action.method).values()):
        yield 7, f"The action {name!r} is open to personas and takes a Secret."


def faults(widget_class: type[Widget]) -> Iterator[Fault]:
    declared = widget_class.declared
    yield from _field_faults(widget_class)
    for name, action in declared.actions.items():
        yield from _action_faults(name, action)
    try:
        loader.get_template(declared.template)
    except (TemplateDoesNotExist, TemplateSyntaxError) as error:
        yield 8, f"The template {declared.template} cannot be loaded: {error!r}."
    if not INSTANCE.fullmatch(declared.kind) or len(declared.kind) > 100:
        yield 9, f"The kind {declared.kind!r} is not a valid name."
    if declared.watches and not declared.loads:
        yield 10, "The widget watches topics but has no load method."


@checks.register()
def check_widgets(**kwargs: object) -> list[checks.Error]:
    return [
        checks.Error(message, hint=HINTS[number], obj=widget_class, id=f"widgets.E{number:03}")
        for widget_class in registry.values()
        for number, message in faults(widget_class)
    ]

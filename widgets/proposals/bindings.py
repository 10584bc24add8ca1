"""What a widget's own buttons pass to an action: the author's word on what each argument holds."""

import re
from dataclasses import dataclass

from django.template import loader

from uistate.wording import words

from .rows import FROM_ONE, FROM_ZERO

_LOOP = re.compile(r"{%\s*(?:for\s+(?P<item>[\w, ]+?)\s+in\s+(?P<source>.+?)|endfor)\s*%}")
_VALUE = re.compile(r"""sp-value-([\w-]+)=["']{{\s*([\w.]+)\s*}}["']""")
_COUNTERS = {"forloop.counter0": FROM_ZERO, "forloop.counter": FROM_ONE}


@dataclass(frozen=True)
class Binding:
    table: str
    column: str


def _binding(variable: str, before: str) -> Binding | None:
    loops: list[re.Match[str]] = []
    for tag in _LOOP.finditer(before):
        loops = [*loops, tag] if tag["item"] else loops[:-1]
    item, _, column = variable.partition(".")
    for loop in reversed(loops):
        if variable in _COUNTERS:
            return Binding(words(loop["source"]), _COUNTERS[variable])
        if loop["item"] == item:
            return Binding(words(loop["source"]), words(column) or "name")
    return None


def bindings_in(source: str, action: str) -> dict[str, Binding]:
    """By argument, from tags in a loop, such as `<a sp-click="cancel" sp-value-order="{{ order.id }}">`."""
    found = {}
    for tag in re.finditer(rf"""<[^<>]*\ssp-(?:click|change|submit)=["']{action}["'][^<>]*>""", source):
        for argument, variable in _VALUE.findall(tag[0]):
            if binding := _binding(variable, source[: tag.start()]):
                found[argument.replace("-", "_")] = binding
    return found


def bindings_of(template: str, action: str) -> dict[str, Binding]:
    return bindings_in(loader.get_template(template).template.source, action)  # type: ignore[attr-defined]

"""Every route and every action, read from the URL resolver and the widget registry."""

import re

from django.urls import get_resolver

from samepage_core.errors import Refused
from widgets.base import registry

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
# The test application's own, and the example shop's.
NOT_OURS = ("gate/", "test/", "shop/")


def routes(patterns=None, prefix=""):
    found = set()
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        found |= set(routes(pattern.url_patterns, route)) if hasattr(pattern, "url_patterns") else {route}
    return sorted(
        route for route in found if not route.startswith(NOT_OURS) and "^" not in route and "(" not in route
    )


def path_of(route, values):
    """A parameter that `values` lacks is a KeyError: give the account something by that name."""
    return "/" + PARAMETER.sub(lambda found: str(values[found[1]]), route)


def kinds():
    return sorted(
        kind
        for kind, widget in registry.items()
        if widget.declared.actions and not widget.__module__.startswith("tests.")
    )


def argument(schema, definitions, number, text):
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    if "anyOf" in schema:
        return argument(schema["anyOf"][0], definitions, number, text)
    if "enum" in schema:
        return schema["enum"][-1]
    return {"integer": number, "string": text, "boolean": True, "array": [text]}.get(schema.get("type"))


def calls(kind, numbers, texts, fixed):
    """For each action, every one of `numbers` in its integers and of `texts` in its strings."""
    for name, action in registry[kind].declared.actions.items():
        schema, made = action.arguments.model_json_schema(), []
        for number, text in [(n, texts[0]) for n in numbers] + [(numbers[0], t) for t in texts]:
            args = {
                parameter: fixed.get(parameter, argument(spec, schema.get("$defs"), number, text))
                for parameter, spec in schema["properties"].items()
            }
            if args not in made:
                made.append(args)
                yield name, args


def attempt(tab, instance, action, args):
    """Returns the refusal, if there is one."""
    try:
        tab.send(instance, action, **args)
    except Refused as refusal:
        return str(refusal)
    return ""

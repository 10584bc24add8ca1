"""A short cut for `{{ row.name }}`, whose general machinery is otherwise the largest cost of a click."""

import html
from functools import cache
from typing import Any

from django.template import Context, Template
from django.template.base import Variable, VariableNode
from pydantic import BaseModel


@cache
def _has_plain_fields(kind: type) -> bool:
    return issubclass(kind, BaseModel) and not hasattr(kind, "__getitem__")


class QuickVariable(VariableNode):
    """Renders stored text and whole numbers as Django would, and leaves everything else to it."""

    name: str
    path: tuple[str, ...]

    def render_annotated(self, context: Context) -> Any:
        value: Any = None
        for scope in reversed(context.dicts):
            if self.name in scope:
                value = scope[self.name]
                break
        for step in self.path:
            kind: Any = type(value)
            value = (
                value.get(step)
                if kind is dict
                else vars(value).get(step)
                if _has_plain_fields(kind)
                else None
            )
        if type(value) is str and context.autoescape:
            return html.escape(value)
        if type(value) is int and context.use_l10n is False:
            return str(value)
        return super().render_annotated(context)


def quicken(template: Template) -> Template:
    node: Any
    for node in template.nodelist.get_nodes_by_type(VariableNode):
        variable, filters = node.filter_expression.var, node.filter_expression.filters
        if isinstance(variable, Variable) and variable.lookups and not (variable.translate or filters):
            node.__class__, node.name, node.path = QuickVariable, variable.lookups[0], variable.lookups[1:]
    return template

"""A short cut for `{{ row.name }}`, whose general machinery is otherwise the largest cost of a click.

Django has no hook for its own variable nodes, so this subclasses its parser, on a template of our own.
"""

import html
from functools import cache

from django.template import Context, Template
from django.template.base import DebugLexer, Node, NodeList, Parser, Token, Variable, VariableNode
from pydantic import BaseModel


@cache
def _has_plain_fields(kind: type) -> bool:
    return issubclass(kind, BaseModel) and not hasattr(kind, "__getitem__")


class QuickVariable(VariableNode):
    """Renders stored text and whole numbers as Django would, and leaves everything else to it."""

    def __init__(self, usual: VariableNode, lookups: tuple[str, ...]) -> None:
        super().__init__(usual.filter_expression)
        self.name, self.path = lookups[0], lookups[1:]

    def render_annotated(self, context: Context) -> int | str:
        value: object = None
        for scope in reversed(context.dicts):
            if self.name in scope:
                value = scope[self.name]
                break
        for step in self.path:
            kind: type = type(value)
            if type(value) is dict:
                value = value.get(step)
            elif _has_plain_fields(kind):
                value = vars(value).get(step)
            else:
                value = None
        if type(value) is str and context.autoescape:
            return html.escape(value)
        if type(value) is int and context.use_l10n is False:
            return str(value)
        return super().render_annotated(context)


class _Parser(Parser):
    def extend_nodelist(self, nodelist: NodeList, node: Node, token: Token) -> None:
        if type(node) is VariableNode and not node.filter_expression.filters:
            variable = node.filter_expression.var
            if isinstance(variable, Variable) and variable.lookups and not variable.translate:
                node = QuickVariable(node, variable.lookups)
        super().extend_nodelist(nodelist, node, token)


class _Template(Template):
    def compile_nodelist(self) -> NodeList:
        tokens = DebugLexer(self.source).tokenize()
        parser = _Parser(tokens, self.engine.template_libraries, self.engine.template_builtins, self.origin)
        self.extra_data = parser.extra_data
        return parser.parse()


def quicken(template: Template) -> Template:
    """A copy. The one that the host's loader has cached stays as it is."""
    return _Template(template.source, template.origin, template.name, template.engine)

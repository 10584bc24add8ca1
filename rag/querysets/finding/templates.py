"""The loops that a template runs for this request, found without rendering it."""

from collections.abc import Generator, Iterator
from typing import Any

from django.template import Context, Node, NodeList, Template, VariableDoesNotExist
from django.template.defaulttags import ForNode, IfNode, SpacelessNode, WithNode
from django.template.loader_tags import BlockNode, ExtendsNode, IncludeNode

MAX_DEPTH = 20


def branch_taken(node: Any, context: Context) -> NodeList:
    for condition, nodes in node.conditions_nodelists:
        try:
            if condition is None or condition.eval(context):
                return nodes
        except VariableDoesNotExist:
            continue
    return NodeList()


def included(node: Any, context: Context) -> Template | None:
    """None if its name is not known until it is rendered."""
    name = node.template.resolve(context)
    if not name or not isinstance(name, str) or name.startswith(".") or not context.template:
        return None
    return context.template.engine.get_template(name)


def _of_template(
    template: Template, context: Context, blocks: dict[str, BlockNode], depth: int
) -> Iterator[ForNode]:
    own: list[Any] = template.nodelist.get_nodes_by_type(BlockNode)
    blocks = {block.name: block for block in own} | blocks
    for extends in template.nodelist:
        if isinstance(extends, ExtendsNode):
            return _of_template(extends.get_parent(context), context, blocks, depth + 1)
    return _of_nodes(template.nodelist, context, blocks, depth + 1)


def _of_node(node: Node, context: Context, blocks: dict[str, BlockNode], depth: int) -> Iterator[ForNode]:
    """Any other tag may leave out what it encloses, so nothing within it counts as shown."""
    if isinstance(node, ForNode):
        yield node
    elif isinstance(node, BlockNode):
        yield from _of_nodes(blocks.get(node.name, node).nodelist, context, blocks, depth + 1)
    elif isinstance(node, IfNode):
        yield from _of_nodes(branch_taken(node, context), context, blocks, depth)
    elif isinstance(node, SpacelessNode):
        yield from _of_nodes(node.nodelist, context, blocks, depth)
    elif isinstance(node, WithNode | IncludeNode):
        with context.push({name: value.resolve(context) for name, value in node.extra_context.items()}):
            if isinstance(node, WithNode):
                yield from _of_nodes(node.nodelist, context, blocks, depth)
            elif not node.isolated_context and (template := included(node, context)):
                yield from _of_template(template, context, {}, depth)


def _of_nodes(
    nodes: NodeList, context: Context, blocks: dict[str, BlockNode], depth: int
) -> Iterator[ForNode]:
    for node in nodes if depth < MAX_DEPTH else ():
        yield from _of_node(node, context, blocks, depth)


def loops_in(template: Template, context: Context) -> Generator[ForNode, None, None]:
    """While each is yielded, `context` is as that loop would find it."""
    with context.render_context.push_state(template):
        yield from _of_template(template, context, {}, 0)

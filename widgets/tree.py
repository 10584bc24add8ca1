"""The widgets of a page: those that its tags name, and those that their templates name in turn."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import orjson
from django.db import Error as DatabaseError

from uistate.conf import options
from uistate.errors import TooLarge
from uistate.problems import Problem

from .base import Shared, Widget
from .context import Context, loading_together
from .rendering import SLOT, Rendering, Spec, render, restore

Tree = dict[str, Rendering]

logger = logging.getLogger(__name__)


class Broken(Widget, kind="broken", template="samepage/widgets/broken.html", addable=False):
    """Stands in for a nested widget that cannot be shown, so that the rest of the page still works."""

    name: Shared[str] = ""

    def summary(self) -> str:
        return f"{self.name}: failed to load"

    def problems(self) -> list[Problem]:
        return [Problem(key="load", message=f"{self.name} failed to load", advice="Reload the page.")]


def build(spec: Spec, stored: Mapping[str, Any], ctx: Context | None) -> Rendering:
    widget = restore(spec.kind, dict(stored))
    if ctx:
        widget.load(ctx)
    return render(spec, widget)


def with_params(spec: Spec, stored: Mapping[str, Any]) -> dict[str, Any]:
    return {**stored, **orjson.loads(spec.params)}


@loading_together()
def grow(roots: Iterable[Spec], known: Tree, make: Callable[[Spec], Rendering]) -> Tree:
    """Every widget reachable from `roots`, in page order. Those not `known` as specified are made."""
    tree: Tree = {}
    most = options().MAX_WIDGETS_PER_TAB

    def visit(spec: Spec, nested: bool) -> None:
        if spec.instance in tree:
            raise ValueError(f"Two widgets on this page have the id {spec.instance!r}. Give each its own.")
        if len(tree) >= most:
            raise TooLarge(f"A tab may have at most {most} widgets.")
        rendering = known.get(spec.instance)
        if rendering is None or rendering.spec != spec:
            rendering = _make_or_stand_in(spec, make) if nested else make(spec)
        tree[spec.instance] = rendering
        for child in rendering.children:
            visit(child, nested=True)

    for root in roots:
        visit(root, nested=False)
    return tree


def _make_or_stand_in(spec: Spec, make: Callable[[Spec], Rendering]) -> Rendering:
    try:
        return make(spec)
    except DatabaseError:
        raise
    except Exception:
        logger.exception("The widget %s failed to load", spec.kind)
        return render(spec, Broken(name=spec.label or spec.kind))


def compose(tree: Tree, instance: str) -> str:
    """A widget's HTML with its children's filled in, as the browser script also does."""
    return SLOT.sub(lambda slot: compose(tree, slot[1]) if slot[1] in tree else "", tree[instance].html)

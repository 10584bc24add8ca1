"""The widgets of a page: those that its tags name, and those that their templates name in turn."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext

import orjson
from django.db import connection, transaction

from samepage_core.errors import Refused, TooLarge
from samepage_core.services.outages import is_outage
from uistate.options import options

from ..base import registry
from ..context import Context, loading_together
from . import broken
from .projection import restore
from .rendering import SLOT, Rendering, Spec, render

Tree = dict[str, Rendering]


def build(spec: Spec, values: dict[str, object], ctx: Context, earlier: Rendering | None = None) -> Rendering:
    """The widget, loaded and rendered, or else its stand-in. `earlier` lends its loaded values."""
    try:
        widget_class = registry[spec.kind]
        # A failed query would otherwise fail the rest of the transaction.
        guarded = widget_class.declared.loads and connection.in_atomic_block
        with transaction.atomic() if guarded else nullcontext():
            widget = earlier.revive() if earlier else restore(widget_class, values)
            widget.load(ctx)
            return render(spec, widget)
    except Exception as error:
        if is_outage(error):
            raise
        return broken.stand_in(spec, values, error)


def with_params(spec: Spec, stored: Mapping[str, object]) -> dict[str, object]:
    return {**stored, **orjson.loads(spec.params)}


def _no_room_for(children: Iterable[Spec], taken: set[str]) -> Refused | None:
    counts = Counter(child.instance for child in children)
    for instance, count in counts.items():
        if count > 1 or instance in taken:
            return Refused(f"Two widgets on this page have the id “{instance}”. Give each its own.")
    if len(taken) + len(counts) > (most := options().MAX_WIDGETS_PER_TAB):
        return TooLarge(f"A tab may have at most {most} widgets.")
    return None


@loading_together()
def grow(roots: Iterable[Spec], known: Tree, make: Callable[[Spec], Rendering], acting: str = "") -> Tree:
    """Every widget reachable from `roots`, in page order. Those not `known` as specified are made.

    A widget whose children do not fit is stood in for. If it is `acting`, its command is refused instead.
    """
    tree: Tree = {}
    taken: set[str] = set()

    def visit(spec: Spec) -> None:
        rendering = known.get(spec.instance)
        if rendering is None or rendering.spec != spec:
            rendering = make(spec)
        if rendering.children and (refusal := _no_room_for(rendering.children, taken)):
            if spec.instance == acting:
                raise refusal
            rendering = broken.stand_in(spec, broken.values_of(rendering), refusal)
        tree[spec.instance] = rendering
        taken.update(child.instance for child in rendering.children)
        for child in rendering.children:
            visit(child)

    # Of two roots with one id, the browser finds the first.
    distinct: dict[str, Spec] = {}
    for root in roots:
        distinct.setdefault(root.instance, root)
    if refusal := _no_room_for(distinct.values(), taken):
        raise refusal
    taken.update(distinct)
    for root in distinct.values():
        visit(root)
    return tree


def compose(html: Mapping[str, str], instance: str) -> str:
    """A widget's HTML with its children's filled in, as the browser script also does."""
    return SLOT.sub(lambda slot: compose(html, slot[1]) if slot[1] in html else "", html[instance])

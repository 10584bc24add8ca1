"""From a widget object to everything that is kept of it: HTML, children and stored form."""

import re
import zlib
from dataclasses import dataclass, replace
from functools import cache
from hashlib import blake2b
from typing import Any

import orjson
from django.conf import settings
from django.template import Context as TemplateContext
from django.template import Template, loader
from django.utils.html import format_html

from uistate.store.limits import check_state
from uistate.store.writes import Projection

from ..base import Widget, registry
from .projection import decode, encode, project
from .variables import quicken

CHILDREN = "samepage_children"
INSTANCE = re.compile(r"[\w.:]+(?:-[\w.:]+)*", re.ASCII)
SLOT = re.compile(r"<!--sp:([\w.:-]+)-->")


@dataclass(frozen=True, slots=True)
class Spec:
    """What a `{% widget %}` tag asked for."""

    kind: str
    instance: str
    label: str = ""
    params: bytes = b"{}"
    # The kinds of the widgets around it.
    within: tuple[str, ...] = ()

    @property
    def slot(self) -> str:
        return f"<!--sp:{self.instance}-->"

    @property
    def stamp(self) -> str:
        """Tells apart the tags that use one id in turn. Commands carry it, and drafts are kept by it."""
        return f"{zlib.crc32(self.params, zlib.crc32(self.kind.encode())):x}"

    @property
    def record(self) -> str:
        """What the widget is about. Its stored fields belong to this, as well as to its id."""
        left_out = registry[self.kind].declared.not_record if self.kind in registry else ()
        naming = {name: value for name, value in orjson.loads(self.params).items() if name not in left_out}
        encoded = orjson.dumps([self.kind, naming], option=orjson.OPT_SORT_KEYS)
        return blake2b(encoded, digest_size=8).hexdigest()


@dataclass(frozen=True, slots=True)
class Rendering:
    """Immutable, so a command that fails leaves nothing to undo."""

    spec: Spec
    widget_class: type[Widget]
    encoded: bytes
    loaded: dict[str, Any]
    projection: Projection
    html: str
    children: tuple[Spec, ...]

    @property
    def label(self) -> str:
        return self.spec.label or self.widget_class.declared.label

    def revive(self) -> Widget:
        widget = decode(self.widget_class, self.encoded)
        for name, value in self.loaded.items():
            widget.__dict__[name] = value.copy() if type(value) in (list, dict, set) else value
        return widget


def _find_template(name: str) -> Template:
    return loader.get_template(name).template  # type: ignore[attr-defined]


@cache
def _kept_template(name: str) -> Template:
    return quicken(_find_template(name))


def _html(widget: Widget, instance: str, label: str, children: list[Spec]) -> str:
    name = widget.declared.template
    template = _find_template(name) if settings.DEBUG else _kept_template(name)
    values = {
        **widget.__dict__,
        "widget": widget,
        "instance": instance,
        "widget_label": label,
        CHILDREN: children,
    }
    # Numbers go back to the server as action arguments, so they are not localised.
    return template.render(TemplateContext(values, use_l10n=False))


@cache
def _opening(kind: str, frame: bool) -> str:
    return format_html('class="sp-widget" sp-kind="{}"{}', kind, " sp-frame" if frame else "")


def render(spec: Spec, widget: Widget) -> Rendering:
    declared = widget.declared
    encoded = encode(widget)
    check_state(encoded)
    projection = project(type(widget), encoded)
    children: list[Spec] = []
    inner = _html(widget, spec.instance, spec.label or declared.label, children)
    opening = _opening(declared.kind, declared.frame)
    identity = f'id="sp-{spec.instance}" sp-widget="{spec.instance}" sp-stamp="{spec.stamp}"'
    html = f"<div {identity} {opening}>{inner}</div>"
    # Raises on half of a surrogate pair, which no reply could carry.
    html.encode()
    loaded = {name: widget.__dict__[name] for name in declared.loaded}
    nested = tuple(replace(child, within=(*spec.within, spec.kind)) for child in children)
    return Rendering(spec, type(widget), encoded, loaded, projection, html, nested)

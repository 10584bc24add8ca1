"""What stands in for a widget that cannot be shown, so that the rest of its page still works."""

import logging
from dataclasses import replace

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied
from django.http import Http404
from django.utils.translation import gettext, gettext_noop
from pydantic_core import from_json, to_json

from samepage_core.errors import Refused
from samepage_core.schemas import scrubbed
from uistate.models import DENIED
from uistate.problems import Problem
from uistate.store.writes import Projection

from ..actions import action
from ..base import Loaded, Widget, registry
from ..context import Context
from .projection import Outdated
from .rendering import Rendering, Spec, render

MISSING = (ObjectDoesNotExist, Http404, PermissionDenied)
NOT_YOURS = gettext_noop("That no longer exists, or is not yours.")

logger = logging.getLogger(__name__)


class Broken(Widget, kind="broken", template="samepage/widgets/broken.html", addable=False):
    """After either action, the page makes the real widget again from `kept`.

    The browser knows these two names, and holds every other command until the widget is back.
    """

    reason: Loaded[str] = ""
    kept: Loaded[dict[str, object]] = {}

    @action
    def load_again(self, ctx: Context) -> None: ...

    @action
    def load_afresh(self, ctx: Context) -> None:
        self.kept = {}


def is_stand_in(rendering: Rendering) -> bool:
    return rendering.widget_class is Broken


def values_of(rendering: Rendering) -> dict[str, object]:
    """The widget's stored fields, whether it is shown or stood in for."""
    return rendering.loaded["kept"] if is_stand_in(rendering) else from_json(rendering.encoded)


def name_of(spec: Spec) -> str:
    widget_class = registry.get(spec.kind)
    return spec.label or (widget_class.declared.label if widget_class else spec.kind)


def _reason(spec: Spec, error: Exception) -> str:
    if isinstance(error, Refused):
        return scrubbed(str(error))
    if isinstance(error, MISSING):
        return gettext(NOT_YOURS)
    logger.error("The widget %s failed to load", spec.kind, exc_info=error)
    return ""


def _problem(name: str, error: Exception) -> Problem:
    if isinstance(error, MISSING):
        advice = "What it showed is gone, or you have no right to it. If you need it, ask for access."
        key = DENIED if isinstance(error, PermissionDenied) else "access"
        return Problem(key=key, message=f"{name} is not available", advice=advice)
    button = "Start over" if isinstance(error, Outdated) else "Try again"
    return Problem(key="load", message=f"{name} failed to load", advice=f"Press {button} in it.")


def stand_in(spec: Spec, values: dict[str, object], error: Exception) -> Rendering:
    """`values` are stored as private, so that a draft outlasts the failure and no persona reads it."""
    name = name_of(spec)
    shown = render(replace(spec, label=name), Broken(reason=_reason(spec, error), kept=values))
    projection = Projection.of(b"{}", f"{name}: failed to load", [_problem(name, error)], to_json(values))
    return replace(shown, spec=spec, projection=projection)

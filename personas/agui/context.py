"""A caller's `context` and `state`, as the widgets and bundle that personas read."""

import re

import orjson
from ag_ui.core import Context, RunAgentInput
from pydantic import JsonValue, ValidationError

from samepage_core.errors import TooLarge
from samepage_core.redaction import redact_text
from uistate.bundle import DashboardLayout, UIContext, VisibleWidget
from uistate.screen import SeenWidget
from uistate.store.publishing import project
from uistate.wording import words

from ..options import options

# Our part of the shared state. A client sends it back, by when it is stale.
OURS = "samepage"
BUNDLE = "uiContext"
# Descriptions are written as phrases, and answers name the thing itself.
_LEAD = re.compile(r"^(?:(?:the|an?) )?(?:(?:\w+ )?(?:list|array) of (?:the |all )?)?", re.IGNORECASE)


def _value(context: Context) -> JsonValue:
    """CopilotKit sends each value as a string of JSON. Other clients send plain text."""
    try:
        return orjson.loads(context.value)
    except orjson.JSONDecodeError:
        return context.value


def _bundle(value: JsonValue) -> UIContext | None:
    if not (isinstance(value, dict) and value.keys() & {"dashboard", "workspace"}):
        return None
    try:
        return UIContext.model_validate(value)
    except ValidationError:
        return None


def _widget(instance: str, name: str, value: JsonValue) -> SeenWidget:
    label = _LEAD.sub("", redact_text(name).strip())[:200] or "Context"
    label = label[0].upper() + label[1:]
    fields = value if isinstance(value, dict) else {label: value}
    projection = project(label, dict(fields), None)
    summary, problems, _ = orjson.loads(projection.shown)
    state = orjson.loads(projection.state)
    return SeenWidget(
        widget_type=words(label)[:100],
        instance=instance,
        label=label,
        state=state,
        summary=summary,
        problems=problems,
    )


def bundle_of(widgets: list[SeenWidget]) -> UIContext | None:
    visible = [VisibleWidget(id=widget.instance, title=widget.label) for widget in widgets]
    if not visible:
        return None
    return UIContext(mode="dashboard", dashboard=DashboardLayout(visible_widgets=visible))


def read(run: RunAgentInput) -> tuple[list[SeenWidget], UIContext | None]:
    """Each entry of the context is a widget, and so is the state. One that is a uiContext bundle is that."""
    if len(run.context or []) > (most := options().MAX_WIDGETS_PER_TAB):
        raise TooLarge(f"A run may have at most {most} entries of context.")
    named = {
        f"context-{number}": (context.description, _value(context))
        for number, context in enumerate(run.context or [], 1)
    }
    state, bundle = run.state, None
    if isinstance(state, dict):
        bundle = _bundle(state.get(BUNDLE))
        state = {key: value for key, value in state.items() if key != OURS and not (bundle and key == BUNDLE)}
    if state:
        named["state"] = ("App state", state)
    widgets = []
    for instance, (name, value) in named.items():
        if found := _bundle(value):
            bundle = found
        else:
            widgets.append(_widget(instance, name, value))
    return widgets, bundle

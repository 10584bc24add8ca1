"""The one door to personas: what they, history and vectors get of a widget is made here."""

import math

import orjson
from pydantic import ValidationError
from pydantic_core import from_json, to_json

from samepage_core.errors import Refused
from samepage_core.redaction import redact_json
from uistate.store.writes import Projection

from ..actions import explain, found_in
from ..base import Widget


class Outdated(Refused):
    """The class accepts each stored field, but not all of them together."""


def decode(widget_class: type[Widget], encoded: bytes) -> Widget:
    return widget_class.__pydantic_validator__.validate_json(encoded, by_name=True)


def restore(widget_class: type[Widget], stored: dict[str, object]) -> Widget:
    """A stored field that the class no longer accepts falls back to its default. The others are kept."""
    try:
        return decode(widget_class, to_json(stored))
    except ValidationError as error:
        rejected = {fault["loc"][0] for fault in error.errors() if fault["loc"]}
        kept = {name: value for name, value in stored.items() if name not in rejected}
        if len(kept) == len(stored):
            raise Outdated("It no longer accepts what it holds.") from None
        return restore(widget_class, kept)


def restore_or_default(widget_class: type[Widget], values: dict[str, object]) -> Widget:
    """For values that are nobody's work, and so may be dropped."""
    try:
        return restore(widget_class, values)
    except Outdated:
        return widget_class()


def _shared_copy(widget: Widget) -> Widget:
    """A widget that was given nothing but the shared fields, so no method or serializer can read another."""
    return widget.model_construct(**{name: widget.__dict__[name] for name in widget.declared.shared})


def check_finite(value: object) -> None:
    if not all(map(math.isfinite, found_in(value, float))):
        raise Refused("A number in a widget's state must be finite.")


def encode(widget: Widget) -> bytes:
    """The stored fields."""
    declared, serializer = widget.declared, widget.__pydantic_serializer__
    encoded = serializer.to_json(widget, include=declared.stored, warnings="error")
    # NaN and infinity have no JSON form, and were written as null.
    if b"null" in encoded:
        check_finite([widget.__dict__[name] for name in declared.stored])
    if not declared.has_serializers:
        return encoded
    shared = from_json(serializer.to_json(_shared_copy(widget), include=declared.shared))
    # A model serializer may emit private fields unasked, which in the copy have their defaults.
    return to_json(
        from_json(encoded) | {name: shared[name] for name in shared if name not in declared.private}
    )


def project(widget_class: type[Widget], encoded: bytes) -> Projection:
    """From the encoded stored fields, which hold no loaded value."""
    declared, serializer = widget_class.declared, widget_class.__pydantic_serializer__
    try:
        # Validated again because a list changed in place passes no validator.
        stored = decode(widget_class, encoded)
    except ValidationError as error:
        raise Refused(explain(error)) from None
    private = serializer.to_json(stored, include=declared.private) if declared.private else b"{}"
    visible = _shared_copy(stored) if declared.private else stored
    state = serializer.to_json(visible, include=declared.shared)
    if (redacted := redact_json(state)) != state:
        visible = restore_or_default(widget_class, orjson.loads(redacted))
    layout = visible.layout()
    return Projection.of(
        redacted,
        str(visible.summary()),
        visible.problems(),
        private,
        layout.model_dump(exclude_defaults=True) if layout else None,
        unredacted_state=state if redacted != state else b"",
    )

"""A column whose every cell is a stored value, with the expression that gives it."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from django.conf import settings
from django.core.exceptions import FieldDoesNotExist
from django.db import models
from django.db.models import Case, F, QuerySet, Value, When
from django.db.models.functions import Cast, Coalesce, Concat, NullIf, Round, Trunc
from django.db.models.query_utils import DeferredAttribute
from django.utils import timezone

from ...tables.cells import EMPTY, text_of

Show = Callable[[Any], str | bool]

TEXT: "models.TextField[str, str]" = models.TextField()
TEXTUAL = (models.CharField, models.TextField, models.UUIDField)
NUMERIC = (models.IntegerField, models.DecimalField, models.FloatField)
_MOMENT = datetime(2001, 2, 3, 4, 5, 6)
_STEPS = {
    "day": [timedelta(days=1), timedelta(days=28), timedelta(days=365)],
    "minute": [timedelta(hours=12), timedelta(hours=1), timedelta(minutes=1)],
    "second": [timedelta(seconds=1)],
}


@dataclass(frozen=True)
class Printed:
    """`show` gives a value as the browser would read it. A text's expression is already that."""

    kind: Literal["text", "number", "date"]
    expression: Any
    show: Show = str
    # The texts of a flag or of a field with choices.
    labels: tuple[str, ...] = ()
    # Empty where the server cannot tell.
    heading: str = ""
    # What `show` has given so far, which for a date or a template is slow.
    printed: dict[object, str] = field(default_factory=dict, compare=False)

    def headed(self, heading: str) -> "Printed":
        return replace(self, heading=" ".join(heading.split()))


class Stored(NamedTuple):
    """A field or an annotation, by its path from the listed model."""

    path: str
    field: models.Field
    optional: bool

    @property
    def options(self) -> list[object]:
        if self.field.choices:
            return [value for value, _ in self.field.flatchoices]
        return [True, False] if isinstance(self.field, models.BooleanField) else []


def _is_as_stored(model: type[models.Model], field: models.Field) -> bool:
    """A field that decrypts or converts holds one thing and shows another."""
    plain = type(inspect.getattr_static(model, field.name, None)) is DeferredAttribute
    return plain and not hasattr(field, "from_db_value")


def stored(rows: QuerySet, names: Sequence[str]) -> Stored | None:
    """Only along relations to one row."""
    if len(names) == 1 and (annotation := rows.query.annotation_select.get(names[0])) is not None:
        field = annotation.output_field
        return None if field.is_relation or hasattr(field, "from_db_value") else Stored(names[0], field, True)
    model: Any = rows.model
    found, optional = None, False
    for name in names:
        try:
            found = model and (model._meta.pk if name == "pk" else model._meta.get_field(name))
        except FieldDoesNotExist:
            return None
        if not isinstance(found, models.Field) or not found.concrete or found.many_to_many:
            return None
        if name not in (found.name, "pk") or not (found.is_relation or _is_as_stored(model, found)):
            return None
        model, optional = found.related_model, optional or found.null
    return Stored("__".join(names), found, optional) if isinstance(found, models.Field) else None


def labelled(source: Stored, show: Show, keeps_others: bool = False) -> Printed:
    """Values that are shown alike cannot be told apart. Others are blank, unless printed as they are."""
    blanks: list[object] = [None] if source.optional else []
    blanks += [""] if isinstance(source.field, models.CharField) else []
    labels = {value: text_of(show(value)) for value in [*source.options, *blanks]}
    labels = {
        v: text for v, text in labels.items() if text.lower() not in EMPTY and (v, text) != (None, "None")
    }
    cases = [When(**{source.path: value}, then=Value(label)) for value, label in labels.items()]
    other = Cast(source.path, TEXT) if keeps_others else None
    texts = tuple(dict.fromkeys(labels.values()))
    return Printed("text", Case(*cases, default=other, output_field=TEXT), labels=texts)


def joined(parts: Sequence[str | Stored], blank: str = "") -> Printed | None:
    """Fields and the texts between them. `blank` stands for a lone field that is empty."""
    sources = [part for part in parts if isinstance(part, Stored)]
    if not sources or not all(isinstance(each.field, (*TEXTUAL, models.IntegerField)) for each in sources):
        return None
    pieces = [Cast(part.path, TEXT) if isinstance(part, Stored) else Value(part, TEXT) for part in parts]
    if len(pieces) > 1:
        return Printed("text", Concat(*pieces, output_field=TEXT))
    if not blank:
        return Printed("text", pieces[0])
    return Printed("text", Coalesce(NullIf(pieces[0], Value("", TEXT)), Value(blank, TEXT)))


def _places_shown(show: Show, sample: Callable[[str], object], most: int) -> int | None:
    """How many decimal places of a number can be read off the page, found by trying."""
    base = "1234567." + "1" * most
    if show(sample(base)) == show(sample(base.replace("7", "8"))):
        return None
    changed = (f"1234567.{'1' * place}2".ljust(len(base), "1") for place in range(most))
    return sum(show(sample(other)) != show(sample(base)) for other in changed)


def _number(source: Stored, show: Show) -> Printed | None:
    field = source.field
    if isinstance(field, models.IntegerField):
        return Printed("number", F(source.path), show) if _places_shown(show, _whole, 0) == 0 else None
    is_decimal = isinstance(field, models.DecimalField)
    most = getattr(field, "decimal_places", None) or 8
    places = _places_shown(show, Decimal if is_decimal else float, most)
    if places is None:
        return None
    return Printed("number", F(source.path) if places == most else Round(source.path, places), show)


def _whole(digits: str) -> int:
    return int(float(digits))


def _date(source: Stored, show: Show) -> Printed | None:
    """Known no more exactly than it is shown. One that is shown without its year is not known at all."""
    has_time = isinstance(source.field, models.DateTimeField)
    zone = timezone.get_current_timezone() if settings.USE_TZ else None

    def show_moment(moment: date) -> str | bool:
        if isinstance(moment, datetime):
            return show(moment.replace(tzinfo=zone) if has_time else moment.date())
        return show(moment)

    unit = ""
    for finer, steps in _STEPS.items():
        if any(show_moment(_MOMENT + step) == show_moment(_MOMENT) for step in steps):
            break
        unit = finer
    if not unit:
        return None
    return Printed("date", Trunc(source.path, unit, tzinfo=zone) if has_time else F(source.path), show_moment)


def quantity(source: Stored, show: Show) -> Printed | None:
    if isinstance(source.field, NUMERIC):
        return _number(source, show)
    return _date(source, show) if isinstance(source.field, models.DateField) else None

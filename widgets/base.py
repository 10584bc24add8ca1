"""The widget class: one declaration, from which stored state, HTML and what personas see all follow."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar, TypeVar

from django.core.exceptions import ImproperlyConfigured
from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from uistate.problems import Problem
from uistate.wording import describe, words

from .actions import Action
from .context import Context

if TYPE_CHECKING:
    from uistate.bundle import DashboardLayout, WorkspaceLayout

T = TypeVar("T")


class _Shared: ...


class _Loaded: ...


Shared = Annotated[T, _Shared]
"""Stored, rendered, and seen by personas."""

Loaded = Annotated[T, SkipValidation, Field(exclude=True), _Loaded]
"""Set by `load` and rendered. Never stored, and never seen by personas."""

registry: dict[str, type["Widget"]] = {}


@dataclass(frozen=True)
class Declaration:
    kind: str
    label: str
    template: str
    icon: str
    assets: tuple[str, ...]
    watches: frozenset[str]
    frame: bool
    addable: bool
    shared: set[str]
    private: set[str]
    stored: set[str]
    loaded: set[str]
    actions: dict[str, Action]
    loads: bool
    has_serializers: bool


class Widget(BaseModel):
    model_config = ConfigDict(
        validate_assignment=True, arbitrary_types_allowed=True, hide_input_in_errors=True
    )

    declared: ClassVar[Declaration]

    def __init_subclass__(cls, **options: object) -> None:
        """The class's keywords are taken below, once pydantic has collected its fields."""
        super().__init_subclass__()

    @classmethod
    def __pydantic_init_subclass__(
        cls,
        *,
        kind: str = "",
        label: str = "",
        template: str = "",
        icon: str = "",
        assets: Sequence[str] = (),
        watches: Sequence[str] = (),
        frame: bool = False,
        addable: bool = True,
        **unknown: object,
    ) -> None:
        if unknown:
            raise TypeError(f"A widget class takes no keyword {next(iter(unknown))!r}.")
        if not kind:
            return
        if (taken := registry.get(kind)) and taken.__module__ != cls.__module__:
            raise ImproperlyConfigured(f"The widget kind {kind!r} is taken by {taken.__module__}.")
        shared = {name for name, field in cls.model_fields.items() if _Shared in field.metadata}
        loaded = {name for name, field in cls.model_fields.items() if _Loaded in field.metadata}
        methods = inspect.getmembers_static(cls, inspect.isfunction)
        decorators = cls.__pydantic_decorators__
        cls.declared = Declaration(
            kind=kind,
            label=label or words(kind).capitalize(),
            template=template or f"widgets/{kind}.html",
            icon=icon,
            assets=tuple(assets),
            watches=frozenset(watches),
            frame=frame,
            addable=addable and not frame,
            shared=shared,
            private=set(cls.model_fields) - shared - loaded,
            stored=set(cls.model_fields) - loaded,
            loaded=loaded,
            actions={name: method.action for name, method in methods if hasattr(method, "action")},
            loads=cls.load is not Widget.load,
            has_serializers=bool(decorators.field_serializers or decorators.model_serializers),
        )
        registry[kind] = cls

    def load(self, ctx: Context) -> None:
        """Read the widget's own tables. Runs on mount, after an action with `ctx`, and on a watched topic."""

    def summary(self) -> str:
        """The shared state in a sentence. Here, fields that are not shared have their defaults."""
        return describe(self.declared.label, self.model_dump(mode="json", include=self.declared.shared))

    def problems(self) -> list[Problem]:
        """What is wrong now, with advice. Like `summary`, it sees shared fields only."""
        return []

    def layout(self) -> "DashboardLayout | WorkspaceLayout | None":
        """A frame's part of the uiContext bundle. Like `summary`, it sees shared fields only."""
        return None

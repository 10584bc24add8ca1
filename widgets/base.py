"""The widget class: one declaration, from which stored state, HTML and what personas see all follow."""

import inspect
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, TypedDict, TypeVar, cast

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


class Keywords(TypedDict, total=False):
    kind: str
    label: str
    template: str
    icon: str
    assets: Sequence[str]
    watches: Sequence[str]
    not_record: Sequence[str]
    frame: bool
    addable: bool


class Declaration:
    """What a widget class says of itself, by its keywords, fields and methods."""

    def __init__(self, cls: type["Widget"], keywords: Keywords) -> None:
        for name in keywords:
            if name not in Keywords.__annotations__:
                raise TypeError(f"A widget class takes no keyword {name!r}.")
        self.kind = keywords.get("kind", "")
        self.label = keywords.get("label") or words(self.kind).capitalize()
        self.template = keywords.get("template") or f"widgets/{self.kind}.html"
        self.icon = keywords.get("icon", "")
        self.assets = tuple(keywords.get("assets", ()))
        self.watches = frozenset(keywords.get("watches", ()))
        self.not_record = frozenset(keywords.get("not_record", ()))
        self.frame = keywords.get("frame", False)
        self.addable = keywords.get("addable", True) and not self.frame

        self.shared = {name for name, field in cls.model_fields.items() if _Shared in field.metadata}
        self.loaded = {name for name, field in cls.model_fields.items() if _Loaded in field.metadata}
        self.stored = set(cls.model_fields) - self.loaded
        self.private = self.stored - self.shared
        if unknown := self.not_record - self.stored:
            raise TypeError(f"not_record names {min(unknown)!r}, which is not a stored field.")

        methods = inspect.getmembers_static(cls, inspect.isfunction)
        self.actions: dict[str, Action] = {
            name: own.action for name, own in methods if hasattr(own, "action")
        }
        self.loads = cls.load is not Widget.load
        decorators = cls.__pydantic_decorators__
        self.has_serializers = bool(decorators.field_serializers or decorators.model_serializers)


class Widget(BaseModel):
    model_config = ConfigDict(
        validate_assignment=True, arbitrary_types_allowed=True, hide_input_in_errors=True
    )

    declared: ClassVar[Declaration]

    def __init_subclass__(cls, **keywords: object) -> None:
        """The class's keywords are taken below, once pydantic has collected its fields."""
        super().__init_subclass__()

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: object) -> None:
        declared = Declaration(cls, cast(Keywords, keywords))
        if not (kind := declared.kind):
            return
        if (taken := registry.get(kind)) and taken.__module__ != cls.__module__:
            raise ImproperlyConfigured(f"The widget kind {kind!r} is taken by {taken.__module__}.")
        cls.declared = declared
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

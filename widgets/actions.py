"""An action is a method whose signature is its validated schema."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property
from typing import Any, TypeVar, get_type_hints, overload

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import CoreSchema, core_schema

from samepage_core.errors import Refused

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., None])


class Secret(str):
    """An argument that must not be kept. A command that lets it into state or HTML fails."""

    def __repr__(self) -> str:
        return "Secret(…)"

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: object) -> CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())


def found_in(value: object, kind: type[T]) -> Iterator[T]:
    """The values of that kind, at any depth."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, kind):
            yield item
        elif item is None or isinstance(item, (str, int, float)):
            continue
        elif isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, (list, tuple, set, frozenset)):
            pending += item
        elif isinstance(item, BaseModel):
            pending += vars(item).values()
        elif is_dataclass(item):
            pending += [getattr(item, field.name) for field in fields(item)]


def explain(error: ValidationError) -> str:
    """Unlike the error's own text, never quotes the input."""
    faults = error.errors(include_input=False, include_url=False)[:3]
    return " ".join(f"{'.'.join(map(str, fault['loc']))[:60]}: {fault['msg']}." for fault in faults)


@dataclass(frozen=True)
class Action:
    method: Callable[..., None]
    personas: bool

    @cached_property
    def takes_context(self) -> bool:
        return "ctx" in inspect.signature(self.method).parameters

    @cached_property
    def arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.method, include_extras=True)
        parameters: dict[str, Any] = {
            name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in list(inspect.signature(self.method).parameters.items())[1:]
            if name != "ctx"
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)
        return create_model(self.method.__name__, __config__=config, **parameters)

    def validate(self, args: Mapping[str, object]) -> dict[str, object]:
        try:
            return self.arguments.model_validate(args).__dict__
        except ValidationError as error:
            raise Refused(explain(error)) from None


@overload
def action(method: Method, /) -> Method: ...
@overload
def action(*, personas: bool = False) -> Callable[[Method], Method]: ...
def action(method: Method | None = None, /, *, personas: bool = False) -> object:
    """Let the browser call this method. With `personas`, a persona may propose it for approval."""

    def mark(method: Any) -> object:
        method.action = Action(method, personas)
        # A template calls any method that it names.
        method.alters_data = True
        return method

    return mark(method) if method else mark

"""An action is a method whose signature is its validated schema."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, get_type_hints, overload

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import CoreSchema, core_schema

from samepage_core.errors import Refused

Method = TypeVar("Method", bound=Callable[..., None])


class Secret(str):
    """An argument that must not be kept. A command that lets it into state or HTML fails."""

    def __repr__(self) -> str:
        return "Secret(…)"

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())


def secrets_in(value: Any) -> Iterator[Secret]:
    if isinstance(value, Secret):
        yield value
    elif isinstance(value, BaseModel | dict | list | tuple):
        for item in value if isinstance(value, list | tuple) else dict(value).values():
            yield from secrets_in(item)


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
        fields: dict[str, Any] = {
            name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in list(inspect.signature(self.method).parameters.items())[1:]
            if name != "ctx"
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)
        return create_model(self.method.__name__, __config__=config, **fields)

    def validate(self, args: dict[str, Any]) -> dict[str, Any]:
        try:
            return self.arguments.model_validate(args).__dict__
        except ValidationError as error:
            raise Refused(explain(error)) from None


@overload
def action(method: Method, /) -> Method: ...
@overload
def action(*, personas: bool = False) -> Callable[[Method], Method]: ...
def action(method: Any = None, /, *, personas: bool = False) -> Any:
    """Let the browser call this method. With `personas`, a persona may propose it for approval."""

    def mark(method: Any) -> Any:
        method.action = Action(method, personas)
        # A template calls any method that it names.
        method.alters_data = True
        return method

    return mark(method) if method else mark

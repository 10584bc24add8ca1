"""The asker's own tools, without a model: offered like a widget's actions, if their arguments are plain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal
from uuid import uuid4

from pydantic import BaseModel, TypeAdapter, ValidationError

from rag.prompt.text import clipped
from uistate.wording import words
from widgets.proposals.offers import Offer

from ..turns import Given, Reply, Step

TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}
RESULT_TOKENS = 100


class Plain(BaseModel):
    type: Literal["string", "integer", "number", "boolean"] = "string"
    enum: list[str | int] | None = None


class Signature(BaseModel):
    properties: dict[str, Any] = {}
    required: list[str] = []


@dataclass(frozen=True)
class ToolOffer(Offer):
    purpose: str
    required: dict[str, Plain]

    @property
    def description(self) -> str:
        return self.purpose or words(self.name)

    @property
    def signature(self) -> dict[str, Any]:
        properties = {name: plain.model_dump(exclude_none=True) for name, plain in self.required.items()}
        return {"properties": properties, "required": list(properties)}

    def call(self, aimed: dict[str, Any]) -> Reply | None:
        args = self.arguments(aimed)
        try:
            typed = {
                name: args[name] if plain.enum else TypeAdapter(TYPES[plain.type]).validate_python(args[name])
                for name, plain in self.required.items()
            }
        except ValidationError:
            return None
        return Reply("", "app", tool_calls=[{"id": uuid4().hex, "name": self.name, "args": typed}])


def offers(given: Given) -> Iterator[Offer]:
    """A tool's rows are looked for in the context that came with it."""
    nothing: Any = None
    state = {name: value for widget in given.widgets for name, value in widget.state.items()}
    for tool in given.tools:
        try:
            signature = Signature.model_validate(tool.parameters)
            required = {
                name: Plain.model_validate(signature.properties.get(name)) for name in signature.required
            }
        except ValidationError:
            continue
        yield ToolOffer("", "", "", tool.name, nothing, state, tool.description, required)


def report(step: Step) -> Reply:
    lead = f"{words(step.name).capitalize()} {'failed' if step.failed else 'is done'}"
    return Reply(f"{lead}: {clipped(step.result, RESULT_TOKENS)}" if step.result else f"{lead}.", "app")

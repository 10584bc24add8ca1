"""Actions that the browser runs: filling in a listed page, and those that a page's script registers.

What such a card shows may quote the page, so it is kept in `Proposal.details`, which ends with the tab.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from rag.tables.clock import Clock
from samepage_core.english.text import counted, listing
from samepage_core.errors import Refused
from samepage_core.redaction import redact_text
from samepage_core.schemas import Text
from uistate.models import Tab
from uistate.page import KIND, Page
from uistate.wording import words

from ..actions import Action
from ..models import SCRIPT
from ..pages.filling import changes, fields
from ..pages.filling.changes import Change, How
from ..pages.listed import INSTANCE
from .offers import Args, Offer
from .pointers import Pointer

MAX_SCRIPT_ACTIONS = 30
TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,49}$")]
Choice = Annotated[Text, Field(max_length=200)] | int


class Argument(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type: Literal["string", "integer", "number", "boolean"] = "string"
    choices: Annotated[list[Choice], Field(min_length=1, max_length=100)] | None = None
    description: Text = Field("", max_length=200)
    optional: bool = False


class ScriptAction(BaseModel):
    # New each time that it is registered, so that a card is never run by a later handler.
    id: Text = Field(max_length=50)
    name: Name
    description: Text = Field("", max_length=300)
    arguments: dict[Name, Argument] = Field({}, max_length=10)


@dataclass(frozen=True)
class Declared(Action):
    """An action with no method on the server."""

    model: type[BaseModel]

    @property
    def arguments(self) -> type[BaseModel]:
        return self.model


def _declared(model: type[BaseModel]) -> Declared:
    return Declared(lambda: None, True, model)


@dataclass(frozen=True)
class BrowserOffer(Offer):
    # What a card must find unchanged.
    about: str

    @property
    def pointers(self) -> dict[str, Pointer]:
        return {}

    def subject(self, ready: Args) -> str:
        return hashlib.sha256(self.about.encode()).hexdigest()

    def title(self, ready: Args) -> str:
        return words(self.name).capitalize()

    def record(self, aimed: Args, ready: Args) -> dict[str, object]:
        details = {"wording": redact_text(self.in_words(aimed)), "args": ready}
        return {"description": self.title(ready), "details": details}


@dataclass(frozen=True)
class ScriptOffer(BrowserOffer):
    script: ScriptAction

    @property
    def description(self) -> str:
        return self.script.description or self.title({})

    def aim(self, args: Args, question: str = "") -> Args:
        """With their types, so that the card shows what the handler gets."""
        valid = self.action.validate(args)
        declared = self.action.arguments.model_fields
        return {str(declared[name].alias): value for name, value in valid.items() if value is not None}

    def arguments(self, aimed: Args) -> Args:
        return aimed

    def in_words(self, aimed: Args) -> str:
        return super().in_words(aimed).replace(f" in {self.label}", "", 1)


def _model_of(script: ScriptAction) -> type[BaseModel]:
    declared: dict[str, Any] = {}
    # By alias, because pydantic keeps names such as `json` and `copy` for itself.
    for place, (name, argument) in enumerate(script.arguments.items()):
        kind = Literal[tuple(argument.choices)] if argument.choices else TYPES[argument.type]
        default: Any = None if argument.optional else ...
        declared[f"argument_{place}"] = (
            kind,
            Field(default, alias=name, description=argument.description or None),
        )
    config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)
    return create_model(script.name, __config__=config, **declared)


def script_offers(tab: Tab) -> list[Offer]:
    return [
        ScriptOffer(s.id, SCRIPT, "this page", s.name, _declared(_model_of(s)), {}, tab.path, s)
        for s in map(ScriptAction.model_validate, tab.actions)
    ]


class Wanted(BaseModel):
    field: Text = Field(description="Its label, and in a formset its row, as in “Quantity (Lines, row 2)”.")
    value: Text | bool | float = Field(description="Text, an option's label or an ISO date. Empty clears it.")
    how: How = Field("set", description="add and remove keep a multi-select's other options.")


class Fill(BaseModel):
    changes: list[Wanted] = Field(min_length=1, max_length=changes.MAX_CHANGES)


class Filling(BaseModel):
    """Changes, and the page for which they were worked out."""

    visit: str
    address: str
    changes: list[Change]


FILL = "fill"
_FILLING = _declared(Fill)


@dataclass(frozen=True)
class FillOffer(BrowserOffer):
    page: Page
    clock: Clock

    @property
    def description(self) -> str:
        return "Fill in fields of the page's forms, when the user asks for that. It submits nothing."

    @cached_property
    def schema(self) -> dict[str, Any]:
        """With no references, which some providers refuse."""
        wanted = Wanted.model_json_schema()
        wanted["properties"]["value"] = {
            "type": "string",
            "description": Wanted.model_fields["value"].description,
        }
        listed = {"type": "array", "items": wanted}
        return {"type": "object", "properties": {"changes": listed}, "required": ["changes"]}

    def of(self, made: list[Change]) -> Args:
        if not (needed := changes.together(made)):
            raise Refused(changes.unchanged(made))
        return {"filling": Filling(visit=self.page.visit, address=self.page.address, changes=needed)}

    def aim(self, args: Args, question: str = "") -> Args:
        if isinstance(args.get("filling"), Filling):
            return args
        made = []
        for wanted in Fill.model_validate(self.action.validate(args)).changes:
            said = (
                str(wanted.value).removesuffix(".0") if isinstance(wanted.value, float) else str(wanted.value)
            )
            found = changes.one_of(self.page, wanted.field, fields.candidates(self.page, wanted.field))
            made += changes.changes_to(found, said, wanted.how, self.clock)
        return self.of(made)

    def checked(self, aimed: Args) -> Args:
        return Filling.model_validate(aimed["filling"]).model_dump()

    def title(self, ready: Args) -> str:
        return f"Fill in {counted(len(Filling.model_validate(ready).changes), 'field')}"

    def in_words(self, aimed: Args) -> str:
        return f"Change {listing([c.in_words() for c in Filling.model_validate(aimed['filling']).changes])}"


def fill_offer(page: Page, clock: Clock) -> FillOffer:
    return FillOffer(INSTANCE, KIND, "Page", FILL, _FILLING, {}, page.visit, page, clock)

"""What the browser reads of a page that the site has listed. `static/samepage/pages` writes this shape."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from samepage_core.redaction import MASK, is_secret_name

from .screen import Screen, SeenWidget

KIND = "listed_page"

Line = Annotated[str, Field(max_length=500)]
Address = Annotated[str, Field(max_length=2000)]
# A tick, a cross or a checkbox is a flag. Anything else is as the user reads it.
Value = bool | Annotated[str, Field(max_length=2000)]
# The number by which the browser finds an element again, for as long as `Page.visit` stays the same.
Ref = Annotated[int, Field(ge=0, lt=2**31)]


class Grid(BaseModel):
    """A table, with its spans filled in."""

    ref: Ref = 0
    title: Line = ""
    headings: list[Line]
    rows: list[list[Value]] = []
    # For each row, where its first link leads, or nothing.
    links: list[Address] = []
    totals: list[Value] = []
    # How many rows there are on all pages. None if there are more than these, but not how many.
    total: Annotated[int, Field(ge=0, lt=2**53)] | None = None

    @model_validator(mode="after")
    def square_and_mask(self) -> Self:
        if any(len(row) != len(self.headings) for row in filter(None, [*self.rows, self.totals])):
            raise ValueError("A row needs one cell for each heading")
        for place, heading in enumerate(self.headings):
            for row in filter(None, self.rows) if is_secret_name(heading) else ():
                row[place] = MASK
        return self


class Pair(BaseModel):
    label: Line
    value: Value


class Details(BaseModel):
    """Labels with their values, as in a definition list."""

    ref: Ref = 0
    title: Line = ""
    pairs: list[Pair]


class FormField(BaseModel):
    ref: Ref
    label: Line
    # The formset row or inline that it is in, such as "Lines, row 2".
    group: Line = ""
    # "lookup" is a choice whose options the server supplies as one types, as in the admin's autocomplete.
    kind: Literal["text", "number", "date", "time", "datetime", "flag", "choice", "choices", "lookup", "file"]
    # None for a password or the like, of which only the label and the errors are read.
    value: Value | None = None
    options: list[Line] = []
    required: bool = False
    editable: bool = True
    # Whether it differs from what the page came with.
    changed: bool = False
    errors: list[Line] = []

    @property
    def name(self) -> str:
        return f"{self.label} ({self.group})" if self.group else self.label


class Form(BaseModel):
    ref: Ref = 0
    title: Line = ""
    # Whether it searches, filters or acts on a list, and so describes no record of its own.
    narrows: bool = False
    fields: list[FormField] = []
    errors: list[Line] = []


class Control(BaseModel):
    """A link, or without a `url` a button. Those in a table's rows are in `Grid.links`."""

    ref: Ref
    name: Line
    url: Address = ""


class Message(BaseModel):
    text: Line
    level: Literal["info", "success", "warning", "error"] = "info"


class Page(BaseModel):
    # New for each document, so that a `Ref` is never taken for another page's.
    visit: Line = ""
    # The site's for this request, in which it has printed its times.
    time_zone: Line = ""
    # The path and query.
    address: Address = ""
    title: Line = ""
    headings: list[Line] = []
    # The paragraph right under the first heading.
    lead: Line = ""
    tables: list[Grid] = []
    details: list[Details] = []
    forms: list[Form] = []
    messages: list[Message] = []
    # Those that are in force, with the search among them.
    filters: list[Pair] = []
    paging: list[Pair] = []
    controls: list[Control] = []
    selected_text: Annotated[str, Field(max_length=2000)] = ""
    # Whether anything was left out for size.
    cut: bool = False

    @property
    def entries(self) -> list[FormField]:
        """The fields that describe something, and so not those that narrow a list."""
        return [field for form in self.forms if not form.narrows for field in form.fields]

    @property
    def errors(self) -> list[str]:
        """A banner such as "Please correct the errors below" is left out where there are such errors."""
        fields = [field for form in self.forms for field in form.fields]
        errors = [f"{field.name}: {error}" for field in fields for error in field.errors]
        errors += [error for form in self.forms for error in form.errors]
        banners = [message.text for message in self.messages if message.level == "error"]
        return [error.rstrip(".") for error in errors or banners]


def page_of(widget: SeenWidget) -> Page | None:
    if widget.widget_type != KIND:
        return None
    try:
        return Page.model_validate(widget.state.get("page"))
    except ValidationError:
        # Any state can be published under any type over HTTP.
        return None


def page_on(screen: Screen) -> Page | None:
    return next(filter(None, map(page_of, screen.widgets)), None)

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from uistate.wording import describe

from .. import Problem, Shared, Widget, action

MAX_VALUE_CHARS = 2000

# The browser sends the name of a ValidityState flag, because its own messages quote what was typed.
FAULTS = {
    "valueMissing": "This field is required.",
    "typeMismatch": "This is not a valid address.",
    "badInput": "This is incomplete, or not a number.",
    "patternMismatch": "This is not in the requested format.",
    "tooShort": "This is too short.",
    "tooLong": "This is too long.",
    "rangeUnderflow": "This is below the minimum.",
    "rangeOverflow": "This is above the maximum.",
    "stepMismatch": "This is not one of the allowed steps.",
    "customError": "This is not valid.",
}

Value = bool | Annotated[str, Field(max_length=MAX_VALUE_CHARS)]


class Control(BaseModel):
    """A field as the server knows it. The form's own errors are those of a control without a name."""

    name: str = ""
    label: str = ""
    chosen: bool = False
    errors: list[str] = []


class Report(BaseModel):
    """A field as the browser sees it. `value` comes only for those that were chosen."""

    name: str
    label: Annotated[str, Field(max_length=200)] = ""
    value: Value | None = None
    fault: Literal[tuple(FAULTS)] | None = None  # type: ignore[valid-type]
    flagged: bool = False
    edited: bool = False


def labelled(label: str, errors: list[str]) -> list[str]:
    return [f"{label}: {error}" if label else error for error in errors]


class WebPage(Widget, kind="web_page", label="Page", template="samepage/host/shared.html", addable=False):
    title: Shared[str] = ""
    details: Shared[dict[str, object]] = {}
    errors: Shared[list[str]] = []

    def summary(self) -> str:
        return describe(self.title, {**self.details, "errors": self.errors})

    def problems(self) -> list[Problem]:
        return [Problem(key=error[:200], message=error) for error in self.errors]


class WebForm(
    WebPage,
    kind="web_form",
    label="Form",
    template="samepage/host/shared.html",
    assets=["samepage/host/forms.js"],
    addable=False,
):
    entered: Shared[dict[str, Value]] = {}
    required_but_empty: Shared[list[str]] = []
    controls: list[Control] = []

    @property
    def names(self) -> str:
        return " ".join(control.name for control in self.controls if control.name)

    @property
    def chosen(self) -> str:
        return " ".join(control.name for control in self.controls if control.chosen)

    @action
    def report(self, fields: list[Report]) -> None:
        """The server's errors for a field stand until the user edits it."""
        reports = {report.name: report for report in fields}
        known = {control.name for control in self.controls}
        self.entered, self.errors, self.required_but_empty = {}, [], []
        for control in self.controls + [Control(name=name) for name in reports if name not in known]:
            report = reports.get(control.name) or Report(name=control.name)
            label = control.label or report.label
            if control.chosen and report.value is not None:
                self.entered[f"{label} ({control.name})" if label in self.entered else label] = report.value
            if control.errors and not report.edited:
                self.errors += labelled(label, control.errors)
            elif report.fault and report.flagged:
                self.errors += labelled(label, [FAULTS[report.fault]])
            elif report.fault == "valueMissing":
                self.required_but_empty.append(label)

    def summary(self) -> str:
        unfinished = {"errors": self.errors, "required but empty": self.required_but_empty}
        return describe(self.title, {**self.details, **self.entered, **unfinished})

    def problems(self) -> list[Problem]:
        message = f"{self.title} cannot be submitted. {' '.join(self.errors)}"
        return [Problem(key="invalid", message=message)] if self.errors else []

"""What a widget's rendered controls pass to an action: the author's word on what each argument holds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from bs4 import BeautifulSoup, Tag

FIXED = "sp-value-"
CALLERS = ("sp-click", "sp-submit", "sp-change", "sp-input", "sp-action")


def fixed_values(element: Tag) -> dict[str, object]:
    names = [name for name in element.attrs if name.startswith(FIXED)]
    return {name.removeprefix(FIXED).replace("-", "_"): element[name] for name in names}


@dataclass(frozen=True)
class Control:
    """An element that passes a value which the user cannot edit."""

    value: str
    element: Tag

    def surroundings(self) -> Iterator[str]:
        """Its own text, then that of each element around it."""
        yield f"{self.element.get_text(' ')} {self.element.get('aria-label', '')}"
        for parent in self.element.parents:
            yield parent.get_text(" ")


class Controls:
    """By argument: `fixed` has the buttons, hidden inputs and options, and `typed` the fields to write in."""

    def __init__(self, html: str, action: str) -> None:
        self.soup = BeautifulSoup(html if action in html else "", "html.parser")
        self.fixed: dict[str, list[Control]] = defaultdict(list)
        self.typed: set[str] = set()
        for caller in self.soup.select(", ".join(f'[{name}="{action}"]' for name in CALLERS)):
            self._read(caller)
            if caller.has_attr("sp-action") and (form := caller.find_parent("form")):
                self._read(form)

    @cached_property
    def text(self) -> str:
        return self.soup.get_text(" ")

    def _read(self, caller: Tag) -> None:
        for element in [caller, *caller.select("input, textarea, select, button[name]")]:
            for argument, value in fixed_values(element).items():
                self.fixed[argument].append(Control(str(value), element))
            if name := element.get("name"):
                self._read_field(str(name), element)

    def _read_field(self, name: str, field: Tag) -> None:
        if field.name == "select":
            options = [Control(str(o.get("value", o.text)), o) for o in field.select("option")]
            self.fixed[name] += [option for option in options if option.value]
        elif field.name == "button" or field.get("type") in ("hidden", "radio", "checkbox", "submit"):
            self.fixed[name].append(Control(str(field.get("value", "")), field))
        elif field.name in ("input", "textarea"):
            self.typed.add(name)

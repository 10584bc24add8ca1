import ast
import keyword
import re
from pathlib import Path
from string import Template

from django.apps import apps
from django.core.management.base import BaseCommand, CommandError, CommandParser

import widgets
from uistate.wording import words

SCAFFOLD = Path(__file__).parents[2] / "scaffold"
IMPORTS = "from widgets import Refused, Shared, Widget, action\n"


class Command(BaseCommand):
    help = "Add a widget, its template and its test to an installed app."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("app", help="the app's label, such as shop")
        parser.add_argument("name", help="such as cart, wish_list or WishList")

    def handle(self, app: str, name: str, **kwargs: object) -> None:
        if app not in apps.app_configs:
            raise CommandError(f"No installed app has the label {app!r}: add it to INSTALLED_APPS first.")
        folder, label = Path(apps.get_app_config(app).path), words(name)
        kind, name = label.replace(" ", "_"), label.title().replace(" ", "")
        if not re.fullmatch(r"[a-z]\w{0,99}", kind, re.ASCII) or keyword.iskeyword(name):
            raise CommandError("A widget's name starts with a letter, and holds letters, digits, - and _.")
        module = folder / ("widgets/__init__.py" if (folder / "widgets").is_dir() else "widgets.py")
        source = module.read_text(encoding="utf-8") if module.exists() else ""
        if (
            kind in widgets.registry
            or name in widgets.__all__
            or re.search(rf"(class|import|,) {name}\b", source)
        ):
            raise CommandError(f"The name {name} is taken: choose another.")
        tests = folder / "tests" if (folder / "tests").is_dir() else folder
        new = {
            "widget.html": folder / f"templates/widgets/{kind}.html",
            "test.py": tests / f"test_{kind}_widget.py",
        }
        if taken := [path for path in new.values() if path.exists()]:
            raise CommandError(f"{taken[0]} exists already, so nothing was written.")

        def filled(part: str) -> str:
            template = Template((SCAFFOLD / f"{part}-tpl").read_text(encoding="utf-8"))
            return template.substitute(name=name, kind=kind, label=label.capitalize())

        self.write(module, f"{with_imports(source).rstrip()}\n\n\n{filled('widget.py')}")
        for part, path in new.items():
            self.write(path, filled(part))
        self.stdout.write(
            f'Show it with {{% load samepage %}} and {{% widget "{kind}" %}}. Test it with pytest.'
        )

    def write(self, path: Path, text: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        self.stdout.write(f"Wrote {path}")


def with_imports(source: str) -> str:
    """After the module's last import, which keeps a docstring and `__future__` imports first."""
    if IMPORTS in source:
        return source
    ends = [
        node.end_lineno for node in ast.parse(source).body if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    lines = [f"{line}\n" for line in source.splitlines()]
    lines.insert(ends[-1] or 0 if ends else len(lines), IMPORTS)
    return "".join(lines)

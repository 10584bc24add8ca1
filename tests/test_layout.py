"""A newcomer can read each folder at a glance."""

import ast
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
MAX_MODULES = 14
# Django gives these their names and their meaning.
CONVENTIONAL = {"migrations", "management", "commands", "templatetags"}


def packages():
    roots = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
    folders = {file.parent for root in roots for file in (CHECKOUT / root).rglob("*.py")}
    return {str(path.relative_to(CHECKOUT)): path for path in folders if path.name not in CONVENTIONAL}


def test_no_folder_is_crowded():
    crowded = {name for name, path in packages().items() if len(list(path.glob("*.py"))) > MAX_MODULES}
    assert not crowded


def test_every_package_says_what_it_owns():
    modules = {name: ast.parse((path / "__init__.py").read_bytes()) for name, path in packages().items()}
    assert [name for name, module in modules.items() if not ast.get_docstring(module)] == []

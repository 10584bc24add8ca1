"""Watching a project's code, templates and static files, for `up --reload`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.template import engines
from watchfiles import Change, DefaultFilter, watch

ASSET_FOLDERS = {"templates", "static"}


def asset_folders() -> list[Path]:
    templates = [folder for engine in engines.all() for folder in engine.dirs]
    static = [entry[1] if isinstance(entry, tuple | list) else entry for entry in settings.STATICFILES_DIRS]
    return [Path(folder).resolve() for folder in [*templates, *static] if Path(folder).is_dir()]


def is_own(path: Path) -> bool:
    """Leaves out what is large and not the project's own work."""
    generated = [Path(root).resolve() for root in (settings.STATIC_ROOT, settings.MEDIA_ROOT) if root]
    foreign = path.name.startswith(".") or path.name == "node_modules" or (path / "pyvenv.cfg").exists()
    return not foreign and path not in generated


def edits(milliseconds: int) -> Iterator[list[Path]]:
    """The files that have changed, or none after this long."""
    root = Path(getattr(settings, "BASE_DIR", sys.path[0])).resolve()
    assets = asset_folders()
    is_not_litter = DefaultFilter()

    def matters(change: Change, name: str) -> bool:
        path = Path(name)
        in_app = path.is_relative_to(root) and ASSET_FOLDERS & set(path.relative_to(root).parts)
        wanted = path.suffix == ".py" or in_app or any(map(path.is_relative_to, assets))
        return bool(wanted) and is_not_litter(change, name)

    roots = {*filter(is_own, root.iterdir()), *assets}
    for changes in watch(*roots, watch_filter=matters, rust_timeout=milliseconds, yield_on_timeout=True):
        yield sorted({Path(name) for _, name in changes})

"""All of a user's data, as the apps hand it over."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from django.contrib.auth import get_user_model
from pydantic_core import to_json

from samepage_core.upkeep import exporting
from samepage_core.users import User


def entries(user: User) -> Iterator[tuple[str, str | bytes]]:
    # Receivers may get a request's lazy user, which some ORM calls do not accept.
    user = get_user_model()._default_manager.get(pk=user.pk)
    answers: Sequence[tuple[object, Any]] = exporting.send(None, user=user)
    for _, files in answers:
        for name, content in files.items() if isinstance(files, dict) else files:
            if not isinstance(content, str | bytes):
                content = to_json(content, indent=2, inf_nan_mode="null", fallback=str)
            yield inside(name), content


def inside(name: str) -> str:
    """A name made from a user's title must not lead out of the folder that it is unpacked in."""
    parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
    return "/".join("__" if part == ".." else part for part in parts)

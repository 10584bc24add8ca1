"""All of a user's data, as the apps hand it over, in one zip file."""

import asyncio
import tempfile
import zipfile
from collections.abc import AsyncIterator
from pathlib import PurePosixPath
from typing import IO, Any

import orjson
from django.contrib.auth import get_user_model

from uistate.signals import exporting

JSON = orjson.OPT_INDENT_2 | orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY


def of(user: Any) -> IO[bytes]:
    """A temporary file, gone once it is closed."""
    # Receivers may get a request's lazy user, which some ORM calls do not accept.
    user = get_user_model()._default_manager.get(pk=user.pk)
    answers: list[tuple[Any, Any]] = exporting.send(None, user=user)
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for _, files in answers:
            for name, content in files.items() if isinstance(files, dict) else files:
                if not isinstance(content, str | bytes):
                    content = orjson.dumps(content, default=str, option=JSON)
                archive.writestr(inside(name), content)
    file.seek(0)
    return file


async def pieces(file: IO[bytes]) -> AsyncIterator[bytes]:
    while piece := await asyncio.to_thread(file.read, 2**18):
        yield piece


def inside(name: str) -> str:
    """A name made from a user's title must not lead out of the folder that it is unpacked in."""
    parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
    return "/".join("__" if part == ".." else part for part in parts)

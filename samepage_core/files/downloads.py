"""Sending a large file without holding it in memory."""

import asyncio
import tempfile
import zipfile
from collections.abc import AsyncIterator, Iterable
from typing import IO

from django.core.handlers.asgi import ASGIRequest
from django.http import FileResponse, HttpRequest

PIECE_BYTES = 256 * 1024


async def _pieces(file: IO[bytes]) -> AsyncIterator[bytes]:
    while piece := await asyncio.to_thread(file.read, PIECE_BYTES):
        yield piece


def zipped(
    request: HttpRequest, name: str, entries: Iterable[tuple[str | zipfile.ZipInfo, str | bytes]]
) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w") as archive:
        for entry, content in entries:
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    file.seek(0)
    response = FileResponse(file, as_attachment=True, filename=name, content_type="application/zip")
    if isinstance(request, ASGIRequest):  # which would read a synchronous file whole
        response.streaming_content = _pieces(file)
    return response

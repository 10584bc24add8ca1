import asyncio
from importlib import import_module

from django.http import HttpResponse
from ninja import Router

from samepage_core.schemas import Request

from ..api.auth import Bearer
from ..api.parsing import StrictParser

router = Router(tags=["Protocols"])


# No cookie: a page of another origin can then do nothing here, whatever it makes the browser send.
@router.post("/mcp", auth=Bearer())
async def mcp(request: Request) -> HttpResponse:
    """The Model Context Protocol over streamable HTTP, without sessions."""
    StrictParser().parse_body(request)
    # The SDK takes a second to import. That waits for the first call, and stays off the event loop.
    transport = await asyncio.to_thread(import_module, f"{__package__}.transport")
    return await transport.respond(request)

"""Imports, exports and the other jobs whose size is that of the data. Each is done once."""

import asyncio
import subprocess
import tempfile

from samepage_core.database.threads import in_thread
from tests.bench.support import habits
from tests.bench.support.timing import backlog, settled, spread, timed
from widgets.notes import queries, writes

from . import files
from .launch import MANAGE

SAMPLES = 20


async def command(*arguments):
    await asyncio.to_thread(subprocess.run, [*MANAGE, *arguments], check=True, capture_output=True)


async def import_notes(visitor, count):
    """Returns before the notes are embedded."""
    workspace = await in_thread(writes.first_workspace, visitor.user)
    upload = {"files": ("vault.zip", files.vault(count))}
    return await timed(visitor.request("POST", f"/api/workspaces/{workspace.pk}/import", files=upload))


async def waits(visitor):
    """How long a reply and a search take just now."""
    await visitor.visit("/")
    rows = {}
    for name, action in {"reply": habits.chat, "search": habits.search}.items():
        rows[name] = spread([await timed(action(visitor)) for _ in range(SAMPLES)])
    await visitor.leave()
    return rows


async def waits_during_embedding(visitor):
    rows = await waits(visitor)
    assert await in_thread(backlog), "The embedding ended before the measurement did"
    return rows


async def measure(visitor, size):
    await settled()
    await visitor.visit("/w/")
    hub = await in_thread(queries.find, visitor.user, "Hub")
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as catalog:
        print(files.catalog(size.records), file=catalog, flush=True)
        games = {"file": files.games(size.games)}
        jobs = {
            "export notes (API)": lambda: visitor.request("GET", "/api/workspaces/export"),
            "import games (API)": lambda: visitor.request("POST", "/api/chess/import", files=games),
            "export games (API)": lambda: visitor.request("GET", "/api/chess/export"),
            "export the account (page)": lambda: visitor.request("GET", "/accounts/export/"),
            "issue a token (command)": lambda: command("issue_token", visitor.user.get_username()),
            "import a catalog (command)": lambda: command(
                "import_catalog", catalog.name, f"--collection=c{size.records}"
            ),
            "search that catalog (command)": lambda: command(
                "search", habits.need(), f"--collection=c{size.records}"
            ),
            "rename a note that all link to (socket)": lambda: visitor.send(
                "workspace", "rename", note_id=hub.pk, title="Index"
            ),
        }
        rows = {name: await timed(job()) for name, job in jobs.items()}
    await visitor.leave()
    return rows | {"delete the account (ORM)": await timed(in_thread(visitor.user.delete))}

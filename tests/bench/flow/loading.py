"""What a dashboard costs to load: time on the server, queries, and compressed script and style."""

import re
from urllib.parse import urljoin

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from samepage_core.database.threads import in_thread
from tests.bench.support import furniture
from tests.bench.support.timing import settled, spread, timed

LOADS = 100
LINKED = re.compile(r'(?:href|src)="([^"]+\.(?:css|js))"')
IMPORTED = re.compile(r"""(?:from|import)\s*\(?["']([./][^"']+\.(?:css|js))["']""")


def _queries(user):
    browser = Client(SERVER_NAME="localhost")
    browser.force_login(user)
    with CaptureQueriesContext(connection) as queries:
        assert browser.get("/").status_code == 200
    return len(queries)


async def _asset_bytes(visitor):
    """As sent, with every module that a script imports."""
    sizes, wanted = {}, set(LINKED.findall((await visitor.request("GET", "/")).text))
    while wanted := wanted - sizes.keys():
        path = wanted.pop()
        reply = await visitor.request("GET", path, headers={"Accept-Encoding": "gzip"})
        sizes[path] = reply.num_bytes_downloaded
        wanted |= {urljoin(path, imported) for imported in IMPORTED.findall(reply.text)}
    return sum(sizes.values())


async def measure(visitor, widgets):
    await in_thread(furniture.fill_dashboard, visitor.user, widgets)
    await visitor.request("GET", "/")
    await settled()
    times = [await timed(visitor.request("GET", "/")) for _ in range(LOADS)]
    return spread(times) | {
        "queries": await in_thread(_queries, visitor.user),
        "script_and_style_bytes": await _asset_bytes(visitor),
    }

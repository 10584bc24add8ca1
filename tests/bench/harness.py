"""What benchmarks share: a throwaway stack, their arguments and their report."""

import argparse
import json
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

from rich.console import Console
from rich.table import Table
from rich.text import Text

from samepage.launcher import downloads, services, site
from samepage.launcher.home import Home
from uistate.conf import options


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--json", action="store_true", help="print one JSON object as the last line")
    return parser


@contextmanager
def stack(*, web=True, worker=True):
    """Yield `services`, `web`, `worker` and `url`. Each child has `process` and `restart()`."""
    home = Home.current()
    with ExitStack() as started:
        started.enter_context(home.lock("site"))
        parts = SimpleNamespace(services=started.enter_context(services.running(home)))
        parts.web = parts.worker = parts.url = None
        site.migrate()
        if worker:
            downloads.model(options().EMBEDDING_MODEL)
            parts.worker = started.enter_context(site.Worker())
        if web:
            parts.web = started.enter_context(
                site.Web(home, started.enter_context(site.listen("127.0.0.1", 0)))
            )
            parts.url = parts.web.url
        for child in filter(None, [parts.web, parts.worker]):
            child.wait_until_ready()
        yield parts


def report(rows, as_json):
    """`rows` maps a name to its measures, or to a single figure."""
    if as_json:
        print(json.dumps(rows))
        return
    rows = {name: row if isinstance(row, dict) else {"value": row} for name, row in rows.items()}
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    table = Table("", *columns, box=None)
    for name, row in rows.items():
        table.add_row(Text(name), *(Text(figure(row.get(column, ""))) for column in columns))
    Console(width=160).print(table)


def figure(value):
    return f"{value:,.3f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)

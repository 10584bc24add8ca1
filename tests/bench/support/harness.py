"""What benchmarks share: a throwaway stack, their arguments and their report."""

import argparse
import json
import os
import resource
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psutil
from django.conf import settings
from django.contrib.auth import get_user_model
from django.test import Client
from rich.console import Console
from rich.table import Table
from rich.text import Text

from samepage.home import Home
from samepage.launcher import downloads, services, site
from samepage.options import options


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--json", action="store_true", help="print one JSON object as the last line")
    return parser


def allow_many_files():
    most = min(65536, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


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


def sign_in(count):
    for _ in range(count):
        user, browser = get_user_model().objects.create_user(f"bench-{os.urandom(6).hex()}"), Client()
        browser.force_login(user)
        yield user, f"{settings.SESSION_COOKIE_NAME}={browser.cookies[settings.SESSION_COOKIE_NAME].value}"


def stack_cpu_seconds():
    """Of everything that this run started: web, worker, PostgreSQL and Valkey."""
    return sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


def wait_until_idle():
    """Start-up work, such as indexing the starter catalog, must not be in a measurement."""
    for _ in range(300):
        before = stack_cpu_seconds()
        time.sleep(1)
        if stack_cpu_seconds() - before < 0.1:
            return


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
    Console(width=180).print(table)


def report_table(name, rows):
    print(f"\n{name.replace('_', ' ').capitalize()}")
    report(rows, as_json=False)


def figure(value):
    return f"{value:,.3f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)

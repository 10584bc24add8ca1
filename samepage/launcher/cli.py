"""Django's command line, with the embedded services up for the commands that need them."""

import atexit
import os
import signal
import sys
import threading
from functools import cache
from pathlib import Path

import django
from celery.signals import before_task_publish
from django.core import management
from django.dispatch import receiver

from samepage_core.services import wanted

from ..home import Home, LaunchError
from . import services, site
from .children import Child

# Beside these, a command that asks for help needs no services either.
SELF_SUFFICIENT = {
    *("up", "help", "version", "--version", "check", "diffsettings"),
    *("collectstatic", "findstatic", "startapp", "startwidget", "makemessages", "compilemessages"),
}
MANAGE_MIGRATIONS = {"makemigrations", "migrate", "showmigrations", "sqlmigrate", "dbshell"}

_starting = threading.Lock()


def needs_services(argv: list[str]) -> bool:
    command = argv[1] if len(argv) > 1 else "help"
    known = command in management.get_commands()
    return known and command not in SELF_SUFFICIENT and not {"-h", "--help"} & set(argv)


@cache
def serve(command: str) -> list[Child]:
    home = Home.named()
    # With the site's lock held, runserver's child process and other commands share its services.
    if command == "runserver" and services.embedded(home) and (lock := home.lock("site")):
        atexit.register(lock.close)
    return services.until_exit(home)


@cache
def _host_command() -> str | None:
    """None in a server or a worker, which would keep `up` waiting if it started the services for itself."""
    is_django = Path(sys.argv[0]).name in {"manage.py", "django-admin"}
    return sys.argv[1] if is_django and needs_services(sys.argv) else None


@receiver(wanted)
@before_task_publish.connect
def serve_on_demand(**kwargs: object) -> None:
    """Start the services when a command first uses one, so that a host's `manage.py` needs no edit."""
    if command := _host_command():
        try:
            with _starting:
                serve(command)
        except LaunchError as error:
            sys.exit(str(error))


def execute_from_command_line(argv: list[str]) -> None:
    """For the standalone site, whose commands also apply pending migrations."""
    try:
        django.setup()
        if needs_services(argv) and serve(argv[1]) and argv[1] not in MANAGE_MIGRATIONS:
            site.migrate()
        management.execute_from_command_line(argv)
    except LaunchError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def standalone() -> None:
    """The `samepage` command. The wheel carries the checkout's `config` as `samepage_site`."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "samepage_site.settings"
    execute_from_command_line(sys.argv)

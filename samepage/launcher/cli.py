"""Django's command line, with the embedded services up for the commands that need them."""

import atexit
import os
import signal
import sys
from pathlib import Path

import django
from django.core import management

from ..home import Home, LaunchError
from . import services, site

# Beside these, a command that asks for help needs no services either.
SELF_SUFFICIENT = {
    *("up", "help", "version", "--version", "check", "diffsettings"),
    *("collectstatic", "findstatic", "startapp", "startwidget", "makemessages", "compilemessages"),
}
MANAGE_MIGRATIONS = {"makemigrations", "migrate", "showmigrations", "sqlmigrate", "dbshell"}


def needs_services(argv: list[str]) -> bool:
    command = argv[1] if len(argv) > 1 else "help"
    known = command in management.get_commands()
    return known and command not in SELF_SUFFICIENT and not {"-h", "--help"} & set(argv)


def serve_command(argv: list[str]) -> None:
    """Called as the apps load, so that a host's `manage.py` needs no edit."""
    if Path(argv[0]).name not in {"manage.py", "django-admin"} or not needs_services(argv):
        return
    home = Home.named()
    # With the site's lock held, runserver's child process and other commands share its services.
    if argv[1] == "runserver" and services.embedded(home) and (lock := home.lock("site")):
        atexit.register(lock.close)
        print("runserver runs no Samepage worker: use `manage.py up --reload` for widgets.", file=sys.stderr)
    try:
        services.until_exit(home)
    except LaunchError as error:
        sys.exit(str(error))


def execute_from_command_line(argv: list[str]) -> None:
    """For the standalone site, whose commands also apply pending migrations."""
    try:
        django.setup()
        if needs_services(argv) and services.until_exit(Home.current()) and argv[1] not in MANAGE_MIGRATIONS:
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

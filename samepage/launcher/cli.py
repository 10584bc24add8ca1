"""Django's command line, with the embedded services up for the commands that need them."""

import os
import signal
import sys
from contextlib import ExitStack

import django
from django.core import management

from . import services, site
from .home import Home, LaunchError

# Beside these, a command that asks for help needs no services either.
SELF_SUFFICIENT = {
    *("up", "help", "version", "--version", "check", "diffsettings"),
    *("collectstatic", "findstatic", "startapp", "startwidget", "makemessages", "compilemessages"),
}
MANAGE_MIGRATIONS = {"makemigrations", "migrate", "showmigrations", "sqlmigrate", "dbshell"}


def execute_from_command_line(argv: list[str]) -> None:
    command = argv[1] if len(argv) > 1 else "help"
    try:
        with ExitStack() as stack:
            if command not in SELF_SUFFICIENT and not {"-h", "--help"} & set(argv):
                prepare(command, stack)
            management.execute_from_command_line(argv)
    except LaunchError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def prepare(command: str, stack: ExitStack) -> None:
    django.setup()
    home = Home.current()
    if command in management.get_commands() and services.embedded(home):
        started = stack.enter_context(services.running(home, share=True))
        if started and command not in MANAGE_MIGRATIONS:
            site.migrate()


def standalone() -> None:
    """The `samepage` command. The wheel carries the checkout's `config` as `samepage_site`."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "samepage_site.settings"
    execute_from_command_line(sys.argv)

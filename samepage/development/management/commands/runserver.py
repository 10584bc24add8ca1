import os
from typing import Any

from daphne.management.commands.runserver import Command as AsgiCommand
from django.contrib.staticfiles.management.commands.runserver import Command as WsgiCommand
from django.core.management.base import CommandError, CommandParser
from django.db import connections
from django.utils import autoreload

from samepage.development.attendant import Attendant
from samepage.home import Home, LaunchError
from samepage.launcher import cli, downloads
from samepage.options import options


class Command(AsgiCommand):
    help = "Start a development server with Samepage's sockets, its embedded services and a worker."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        limit = options().MAX_MESSAGE_BYTES
        parser.set_defaults(websocket_max_message_size=limit, websocket_max_frame_size=limit)

    def run(self, **given: Any) -> None:
        """This runs in the reloader's process too, which therefore keeps the services through reloads."""
        is_reloaded = os.environ.get(autoreload.DJANGO_AUTORELOAD_ENV) == "true"
        try:
            cli.serve("runserver")
        except LaunchError as error:
            raise CommandError(str(error)) from None
        try:
            if given["use_asgi"] and not is_reloaded:
                downloads.models()
        except LaunchError as error:
            # The host's own pages need no model.
            self.stderr.write(str(error))
        if (home := Home.named()).path.is_dir():
            host = {"0": "127.0.0.1", "0.0.0.0": "127.0.0.1"}.get(self.addr, self.addr)
            home.site_url.write_text(f"http://{f'[{host}]' if self._raw_ipv6 else host}:{self.port}")
        self.attendant = Attendant(self.stderr.write, os.getppid() if is_reloaded else None)
        super().run(**given)

    def inner_run(self, *args: Any, **given: Any) -> None:
        # Daphne's command leaves out these two steps of Django's.
        autoreload.raise_last_exception()
        self.skips_checks = given["skip_checks"]
        super().inner_run(*args, **given)

    def check(self, *args: Any, **kwargs: Any) -> None:
        if not getattr(self, "skips_checks", False):
            super().check(*args, **kwargs)

    def get_application(self, given: dict[str, Any]) -> Any:
        """Called once the checks have passed."""
        application = super().get_application(given)
        connections.close_all()
        self.attendant.start()
        return application

    def get_handler(self, *args: Any, **given: Any) -> Any:
        """For `--noasgi`, under which daphne's command would serve no static files."""
        return WsgiCommand().get_handler(*args, **given)

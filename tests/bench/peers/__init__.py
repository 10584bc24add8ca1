"""Other systems to measure beside Samepage, each on one daphne process."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from platformdirs import user_cache_path

from samepage.launcher.children import Child
from samepage.launcher.site import listen
from samepage_core.options import ALIAS

HERE = Path(__file__).parent


def djust_python():
    """djust gets an environment of its own."""
    environment = user_cache_path("samepage") / "bench-djust"
    python = environment / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    install = [python, "-m", "pip", "install", "-q", "-r", HERE / "requirements-djust.txt"]
    subprocess.run(install, check=True, stdout=sys.stderr)
    return python


class Peer(Child):
    def __init__(self, name, listener):
        self.name, self.listener = name, listener
        self.url = "http://{}:{}".format(*listener.getsockname())

    def start(self):
        database = {
            **settings.DATABASES["default"],
            "ENGINE": "django.db.backends.postgresql",
            "OPTIONS": {},
            "CONN_MAX_AGE": None,
            "CONN_HEALTH_CHECKS": False,
        }
        shared = {name: getattr(settings, name) for name in ("SECRET_KEY", "SESSION_COOKIE_NAME")}
        # djust's default: it needs a layer, and its quick start gives it the one in memory.
        memory = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
        shared["CHANNEL_LAYERS"] = (
            memory if self.name == "djust" else {"default": settings.CHANNEL_LAYERS[ALIAS]}
        )
        environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "peer_settings",
            "PEER": self.name,
            "PEER_SETTINGS": json.dumps({**shared, "DATABASES": {"default": database}}),
        }
        python, descriptor = (
            djust_python() if self.name == "djust" else sys.executable,
            self.listener.fileno(),
        )
        command = [
            python,
            "-m",
            "daphne",
            "--verbosity=0",
            f"--fd={descriptor}",
            f"{self.name}_site:application",
        ]
        self.spawn(command, cwd=HERE, env=environment, pass_fds=(descriptor,))

    def ready(self):
        with suppress(OSError), socket.create_connection(self.listener.getsockname(), timeout=2) as probe:
            probe.sendall(b"not HTTP\r\n\r\n")
            return bool(probe.recv(1))
        return False


@contextmanager
def running(name):
    with listen("127.0.0.1", 0) as listener, Peer(name, listener) as peer:
        peer.wait_until_ready()
        yield peer

"""`manage.py` as a user runs it, on homes of its own."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest

from samepage.home import LaunchError
from samepage.launcher import downloads

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


@pytest.fixture
def home(tmp_path):
    return tmp_path / ("a home with spaces, and too long a path for a socket " * 2).strip()


@pytest.fixture
def manage(home):
    started = []

    def start(*arguments):
        environment = os.environ | {"SAMEPAGE_HOME": str(home), "DJANGO_SETTINGS_MODULE": "config.settings"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([*MANAGE, *arguments], env=environment, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.communicate()


def link_from(launcher):
    return next(line.strip() for line in launcher.stdout if line.startswith("http"))


def running(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return list(filter(lives, processes))


def test_the_site_outlives_its_children_and_its_launcher(manage, home, eventually):
    token = manage("issue_token", "ada", "--create").communicate()[0].splitlines()[-1]
    assert (home / "secret_key").stat().st_mode & 0o777 == 0o600

    launcher = manage("up", "--port", "0")
    link = link_from(launcher)
    health = link.split("/accounts/")[0] + "/healthz"
    assert "Set up your admin account" in httpx.get(link).text
    assert "already running" in manage("up", "--port", "0").communicate()[1]
    assert httpx.get(manage("login_link", "ada").communicate()[0].splitlines()[-1]).status_code == 302

    # Listed first, because a child's reaper ends with it.
    for child in [child for child in psutil.Process(launcher.pid).children() if child.name() != "sh"]:
        child.kill()
    assert all("Restarting" in launcher.stdout.readline() for _ in range(4))
    eventually(lambda: httpx.get(health, timeout=60).status_code == 200, 120)

    family = psutil.Process(launcher.pid).children(recursive=True)
    launcher.kill()
    eventually(lambda: not running(family))

    launcher = manage("up", "--port", "0")
    link_from(launcher)
    code = f"from samepage.models import Token; print(Token.holder('Bearer {token}'))"
    assert manage("shell", "-c", code).communicate()[0].splitlines()[-1] == "ada"
    family = psutil.Process(launcher.pid).children(recursive=True)
    launcher.send_signal(signal.SIGINT)
    assert launcher.wait() == 0
    assert not running(family)


def test_a_busy_port_gets_one_sentence(manage):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        launcher = manage("up", "--port", str(busy.getsockname()[1]))
        (sentence,) = launcher.communicate()[1].splitlines()
    assert "already in use" in sentence
    assert launcher.returncode == 1


def test_a_failed_download_gets_one_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "user_cache_path", lambda *args, **kwargs: tmp_path)
    monkeypatch.setenv("SAMEPAGE_CONDA_CHANNEL", (tmp_path / "empty").as_uri())
    with pytest.raises(LaunchError, match=r"^Could not download PostgreSQL.*start again\.$"):
        downloads.programs()

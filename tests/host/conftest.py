"""The built wheel, installed outside the checkout. It borrows this environment's other packages."""

import os
import signal
import subprocess
import sys
import sysconfig
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]

collect_ignore = ["project"]


class Terminal:
    """A shell with the wheel's environment active, and none of this run's settings."""

    def __init__(self, environment, folder):
        self.folder = folder
        ours = ("SAMEPAGE_", "DJANGO_", "PYTEST_", "PYTHONPATH")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env["PATH"] = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"

    def start(self, command):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(f"exec env {command}", shell=True, cwd=self.folder, env=self.env, **options)

    def run(self, command, status=0):
        process = self.start(command)
        output = process.communicate()[0]
        assert process.returncode == status, output
        return output

    @contextmanager
    def up(self, command):
        """Yields the sign-in link."""
        with self.start(f"{command} --port 0") as process:
            try:
                said = []
                for line in process.stdout:
                    said.append(line)
                    if line.startswith("http"):
                        break
                else:
                    pytest.fail("".join(said))
                yield line.strip()
            finally:
                process.send_signal(signal.SIGINT)
                print(process.communicate()[0])


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=CHECKOUT, check=True)
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, (wheel,) = folder / "bin" / "python", folder.glob("*.whl")
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", wheel]
    subprocess.run([python, "-m", "pip", *install], cwd=folder, check=True)
    for name, module in {"django-admin": "django", "pytest": "pytest"}.items():
        script = folder / "bin" / name
        script.write_text(f'#!/bin/sh\nexec "{python}" -P -m {module} "$@"\n')
        script.chmod(0o755)
    return folder


@pytest.fixture
def terminal(environment, tmp_path):
    return Terminal(environment, tmp_path)

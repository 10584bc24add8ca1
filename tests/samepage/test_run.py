"""The `run` script, on copies of it, with stand-ins for other versions of Python."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REAL = Path(sys.executable).resolve()
TOO_NEW = f"""#!/bin/sh
[ "$1" = -c ] || exit 9
exec {REAL} -c "import sys; sys.version_info = (3, 15, 0); $2"
"""
# Makes an environment without pip, which takes no time.
QUICK = f"""#!/bin/sh
[ "$1" = -c ] && exec {REAL} -c "import sys; sys.executable = '$0'; $2"
shift 2
exec {REAL} -m venv --without-pip "$@"
"""


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def run(tmp_path, pytestconfig):
    shutil.copy(pytestconfig.rootpath / "run", tmp_path)
    (tmp_path / "requirements.txt").touch()
    (tmp_path / "manage.py").write_text("print('Started')")
    program(tmp_path / "stubs" / "pip.py", "")
    program(tmp_path / "bin" / "python3", TOO_NEW)
    for tool in ("dirname", "cmp", "cp", "rm"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))

    def start(**variables):
        environment = {"PATH": str(tmp_path / "bin"), "PYTHONPATH": str(tmp_path / "stubs"), **variables}
        done = subprocess.run([tmp_path / "run"], env=environment, capture_output=True, text=True)
        return done.stdout + done.stderr

    return start


def too_new_environment(folder):
    program(folder / "bin" / "python", TOO_NEW)
    (folder / "pyvenv.cfg").touch()


def test_with_only_too_new_a_python_a_supported_one_is_named(run, tmp_path):
    (sentence,) = run().splitlines()
    assert "needs Python 3.11 to 3.14" in sentence
    assert "PYTHON names python3" in run(PYTHON="python3")
    assert not (tmp_path / ".venv").exists()


def test_a_supported_python_is_chosen_and_replaces_a_broken_environment(run, tmp_path):
    program(tmp_path / "bin" / "python3.12", QUICK)
    too_new_environment(tmp_path / ".venv")
    assert run().startswith("Started")
    assert run() == "Started\n"


def test_an_environment_behind_a_link_is_never_cleared(run, tmp_path):
    program(tmp_path / "bin" / "python3.12", QUICK)
    too_new_environment(tmp_path / "shared")
    (tmp_path / ".venv").symlink_to(tmp_path / "shared")
    assert "remove the link" in run()
    assert (tmp_path / "shared" / "bin" / "python").read_text() == TOO_NEW

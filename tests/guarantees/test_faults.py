import json
import os
import subprocess
import sys

import pytest

from tests.bench.support.launchers import PGBOUNCER


@pytest.mark.skipif(not PGBOUNCER, reason="PgBouncer is not installed")
def test_killing_and_hanging_each_part_behind_a_pooler_loses_and_doubles_nothing(pytestconfig):
    command = [sys.executable, "-m", "tests.bench", "faults", "--clients=10", "--kills=4", "--pause=0.5"]
    # Each service hangs only until everyone has been told, however slow the machine.
    command += ["--pgbouncer", "--hang=0", "--notice=60"]
    # On a home and a stand-in port of its own, so that it kills nothing that other tests use.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SAMEPAGE_")}
    done = subprocess.run(
        [*command, "--json", "--log"],
        env=environment,
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr[-6000:]
    result = json.loads(done.stdout.splitlines()[-1])
    assert result["passed"] and result["resent"] and result["questions"]

"""The site as `./run` starts it, and what it takes of the machine."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil

from samepage.home import Home
from samepage.launcher import services
from tests.bench.support import harness

MANAGE = [sys.executable, str(Path(__file__).parents[3] / "manage.py")]
IDLE_SECONDS = 15


@contextmanager
def site():
    """Yield its `url`, and the `seconds` that it took to become healthy."""
    started = time.perf_counter()
    with subprocess.Popen([*MANAGE, "up", "--port=0"], stdout=subprocess.PIPE, text=True) as launcher:
        try:
            assert any(line.startswith("Ready") for line in launcher.stdout), "The site did not start"
            url = Home.current().site_url.read_text()
            httpx.get(f"{url}/healthz", timeout=60, trust_env=False).raise_for_status()
            yield SimpleNamespace(url=url, seconds=time.perf_counter() - started)
        finally:
            services.disconnect()
            launcher.terminate()


def megabytes(named=""):
    """Proportional set size, which counts a page once however many processes share it."""
    parts = [each for each in psutil.Process().children(recursive=True) if named in " ".join(each.cmdline())]
    return round(sum(each.memory_full_info().pss for each in parts) / 1e6)


def idle_percent():
    """Of one core."""
    harness.wait_until_idle()
    before = harness.stack_cpu_seconds()
    time.sleep(IDLE_SECONDS)
    return round((harness.stack_cpu_seconds() - before) / IDLE_SECONDS * 100, 2)

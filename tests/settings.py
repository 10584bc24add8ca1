"""The standalone site on a throwaway home. The site and worker of a run load this too, and share its home."""

import atexit
import json
import os
import shutil
import socket
import sys
import tempfile
from pathlib import Path

# With `-n`, each of pytest's processes has a stack of its own.
if (process := os.environ.get("PYTEST_XDIST_WORKER", "")) != os.environ.get("SAMEPAGE_TEST_PROCESS", ""):
    os.environ["SAMEPAGE_TEST_PROCESS"] = process
    for inherited in ("SAMEPAGE_TEST_HOME", "SAMEPAGE_TEST_STAND_IN_PORT"):
        os.environ.pop(inherited, None)
if "SAMEPAGE_TEST_HOME" not in os.environ:
    os.environ["SAMEPAGE_TEST_HOME"] = tempfile.mkdtemp(prefix="samepage-test-")
    atexit.register(shutil.rmtree, os.environ["SAMEPAGE_TEST_HOME"], ignore_errors=True)
if "SAMEPAGE_TEST_STAND_IN_PORT" not in os.environ:
    with socket.create_server(("127.0.0.1", 0)) as free:
        os.environ["SAMEPAGE_TEST_STAND_IN_PORT"] = str(free.getsockname()[1])
os.environ["SAMEPAGE_HOME"] = os.environ["SAMEPAGE_TEST_HOME"]
for real in ("DATABASE_URL", "REDIS_URL", "CELERY_BROKER_URL", "SAMEPAGE_SITE_URL"):
    os.environ.pop(real, None)
os.environ.update(json.loads(os.environ.get("SAMEPAGE_TEST_SERVICES", "{}")))

from config.settings import *  # noqa: E402, F403
from config.settings import INSTALLED_APPS, SAMEPAGE  # noqa: E402
from personas.providers.table import PROVIDERS  # noqa: E402

# Free for a server that stands in for outside services. Options set below reach every process of the run.
STAND_IN_PORT = int(os.environ["SAMEPAGE_TEST_STAND_IN_PORT"])
OVERRIDES = json.loads(os.environ.get("SAMEPAGE_TEST_OPTIONS", "{}"))
STAND_INS = {slug: f"http://127.0.0.1:{STAND_IN_PORT}/{slug}" for slug in PROVIDERS}
SAMEPAGE = {**SAMEPAGE, "PAGES": ["/shop/", "/admin/shop/", "/test/listed/"]}
SAMEPAGE = {**SAMEPAGE, **OVERRIDES, "PROVIDER_URLS": STAND_INS | OVERRIDES.get("PROVIDER_URLS", {})}

sys.path.append(str(Path(__file__).parents[1] / "examples" / "shop"))
INSTALLED_APPS = [*INSTALLED_APPS, "tests.testapp", "shop"]
ROOT_URLCONF = "tests.urls"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

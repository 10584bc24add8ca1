"""`./run bench NAME`: sets Django up on a throwaway home, then runs `tests.bench.NAME` as a script."""

import os
import runpy
import sys
from pathlib import Path

import django

names = sorted(
    file.stem for file in Path(__file__).parent.glob("[!_]*.py") if '== "__main__"' in file.read_text()
)
if len(sys.argv) < 2 or sys.argv[1] not in names:
    sys.exit(f"Usage: ./run bench NAME [--json], where NAME is one of: {', '.join(names)}")

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
runpy.run_module(f"tests.bench.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)

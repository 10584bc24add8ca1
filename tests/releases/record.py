"""Uses every feature, then dumps the database. Run it at a release's commit, and commit what it writes:

    ./run test tests/releases/record.py

The one edit to the dump is that vectors are rounded, which keeps it small.
"""

import hashlib
import io
import json
import os
import re
import subprocess
import tomllib
import zipfile
from pathlib import Path

import httpx
import pytest
from django.conf import global_settings
from django.db import connection
from django.utils import timezone

from personas.models import Message
from samepage.home import Home
from samepage.launcher.downloads import programs
from samepage.models import Token
from searchgraph.catalog.importing import import_file
from tests.guarantees.accounts import is_settled
from tests.personas.conftest import say
from widgets.chess import library
from widgets.dashboard import links
from widgets.dashboard.layout import writes
from widgets.notes import writes as notes

from . import sample

FOLDER = Path(__file__).parent
ROOT = FOLDER.parent.parent
VECTOR = re.compile(r"\[(?:[-\d.e]+,){99,}[-\d.e]+\]")


@pytest.fixture
def user(django_user_model, transactional_db, settings):
    settings.SECRET_KEY = sample.SECRET_KEY
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    django_user_model.objects.create_superuser("admin", password=sample.PASSWORD)
    return django_user_model.objects.create_user("potter", password=sample.PASSWORD)


@pytest.fixture(scope="session", autouse=True)
def _sample_site():
    (Home.current().path / "secret_key").write_text(sample.SECRET_KEY)
    # The starter catalog would take a megabyte.
    os.environ["SAMEPAGE_SAMPLE_CONTENT"] = "false"


def write_notes(user, http):
    workspace = notes.create_workspace(user, "Pottery")
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        for name, data in sample.FILES.items():
            files.writestr(name, data)
    upload = {"files": ("vault.zip", archive.getvalue())}
    http.post(f"/api/workspaces/{workspace.pk}/import", files=upload).raise_for_status()
    notes.delete(user, notes.create(user, workspace.pk, "Old prices", "Mugs were 12. See [[Firing]].").pk)
    closed = notes.create_workspace(user, "Weaving")
    notes.create(user, closed.pk, "Warp", "Forty ends.")
    notes.delete_workspace(user, closed.pk)


def arrange(user):
    desk = writes.create(user, "Desk")
    for kind in ("chess", "quick-links", "quick-links", "quick-links", "recent", "settings"):
        writes.add(user, desk.pk, kind)
    links.save(user, "quick-links", "Suppliers", "https://example.com/clay?page=2")
    links.save(user, "quick-links-2", "Shop", "mailto:shop@example.com")
    links.save(user, "quick-links-3", "Fairs", "https://example.org/fairs")
    writes.retitle(user, "quick-links-2", "Contacts")
    writes.shape(user, "quick-links-2", width="full")
    writes.remove(user, "quick-links-3")
    return desk


def play(user, tab):
    library.take_in(user.pk, sample.PGN)
    tab.send("chess", "new_game", side="both")
    for move in ("d4", "d5"):
        tab.submit("[sp-submit=move]", move=move)


def converse(user, tab, stand_in):
    say(tab, f"Remember that {sample.MEMORY}")
    say(tab, "Flip the board")
    tab.click("Approve")
    tab.wait_for(lambda: tab.seen("chess").state["orientation"] == "black")
    say(tab, "Open Recent in the drawer")
    stand_in.account(sample.ANSWER, key=sample.PROVIDER_KEY)
    tab.send("settings", "save", provider="openai", key=sample.PROVIDER_KEY)
    tab.wait_for(lambda: "OpenAI operational" in tab.seen("settings").summary)
    assert sample.ANSWER in say(tab, sample.QUESTION).text


def rounded(vector):
    return json.dumps([round(number, 2) or 0 for number in json.loads(vector[0])], separators=(",", ":"))


def dump():
    where = connection.settings_dict
    command = [programs() / "pg_dump", "--no-owner", "--no-privileges", "--restrict-key=samepage"]
    command += ["-h", where["HOST"], "-U", where["USER"], where["NAME"]]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    statements = [line for line in text.split("\n") if line and not line.startswith("--")]
    return VECTOR.sub(rounded, "\n".join(statements)) + "\n"


def migrations():
    listed = subprocess.check_output(
        ["git", "ls-files", "*/migrations/0*.py", ":!tests"], cwd=ROOT, text=True
    )
    return {
        name: hashlib.sha256((ROOT / name).read_text("utf-8").encode()).hexdigest() for name in listed.split()
    }


def test_record(user, site, stand_in, open_tab, eventually):
    token = Token.issue(user, "Laptop")
    with httpx.Client(
        base_url=site.url, headers={"Authorization": f"Bearer {token}"}, trust_env=False
    ) as http:
        http.timeout = 120
        write_notes(user, http)
        import_file("tools", "tools.csv", sample.CATALOG.encode())
        http.post("/api/search", json={"query": "team chat", "collection": "tools"}).raise_for_status()
        tab = open_tab(user, arrange(user).get_absolute_url(), key=sample.TAB)
        play(user, tab)
        converse(user, tab, stand_in)
        state = {"widgetType": "uploads", "state": {"status": "failed", "errors": ["Quota exceeded"]}}
        http.put(f"/api/tabs/{sample.REMOTE_TAB}/widgets/uploads", json=state).raise_for_status()
    tab.click("#sp-quick-links a")
    tab.click("Edit Suppliers")
    tab.click("d4")
    tab.click("Close the dock")
    eventually(lambda: is_settled(user) and Message.objects.filter(user=user, tip__isnull=False), 120)

    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    facts = {"recorded": timezone.now().isoformat(), "token": token, "migrations": migrations()}
    (FOLDER / f"{version}.sql").write_text(dump(), "utf-8")
    (FOLDER / f"{version}.json").write_text(json.dumps(facts, indent=2) + "\n")

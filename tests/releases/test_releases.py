"""What users stored with a release opens whole in today's code. `record.py` makes a release's two files."""

import hashlib
import json
import os
import subprocess
import sys
import uuid
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest
from django.db import connection
from psycopg.sql import SQL, Identifier

from samepage.launcher.downloads import programs

from . import sample

FOLDER = Path(__file__).parent
ROOT = FOLDER.parent.parent
MOMENTS = """
SELECT table_name, column_name FROM information_schema.columns
WHERE table_schema = 'public' AND data_type = 'timestamp with time zone'
"""
# As 0.1.0 stored a refusal, and a deleted note that had been attached.
REFUSAL = """
UPDATE uistate_historyentry SET kind = 'failed', error = 'No Quokka' WHERE action = 'new_game';
UPDATE rag_passage SET text = 'Problem: No Quokka. ' || text
WHERE source = 'history' AND key IN (SELECT id::text FROM uistate_historyentry WHERE kind = 'failed');
UPDATE personas_room SET attached = (
    SELECT jsonb_agg(id::text) FROM samepage_notes_note WHERE title = 'Old prices')
"""
# A host's own table, which would lose its row with the user.
HOSTS_ROWS = """
CREATE TABLE host_profile (user_id integer REFERENCES auth_user ON DELETE CASCADE);
INSERT INTO host_profile SELECT id FROM auth_user WHERE username = 'persona.settings'
"""

each_release = pytest.mark.parametrize("release", sorted(dump.stem for dump in FOLDER.glob("*.sql")))


def facts_of(release):
    return json.loads((FOLDER / f"{release}.json").read_text())


@pytest.fixture
def scratch_url(transactional_db):
    name, server = f"release_{uuid.uuid4().hex}", connection.settings_dict
    user, password, host = (quote(server[part], safe="") for part in ("USER", "PASSWORD", "HOST"))
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name} TEMPLATE template0")
    yield f"postgresql://{user}:{password}@{host}:{server['PORT'] or 5432}/{name}"
    with connection.cursor() as cursor:
        cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


def restore(release, url):
    """As if the dump had been made just now, since tabs, history and deleted notes expire."""
    command = [programs() / "psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--single-transaction"]
    subprocess.run([*command, "-f", FOLDER / f"{release}.sql", url], check=True, stdout=subprocess.DEVNULL)
    shift = SQL("UPDATE {0} SET {1} = {1} + (now() - %s::timestamptz)")
    with closing(psycopg.connect(url, autocommit=True)) as database:
        for names in database.execute(MOMENTS).fetchall():
            database.execute(shift.format(*map(Identifier, names)), [facts_of(release)["recorded"]])
        database.execute(REFUSAL)
        database.execute(HOSTS_ROWS)


@each_release
def test_no_released_migration_has_changed(release):
    for name, released in facts_of(release)["migrations"].items():
        found = hashlib.sha256((ROOT / name).read_text("utf-8").encode()).hexdigest()
        assert found == released, f"{name} was released in {release}. Undo the edit, and add a migration."


@each_release
def test_a_releases_data_is_whole_after_an_upgrade(release, scratch_url):
    """A process has one database, so `upgraded.py` is a run of its own. Like any run, it migrates first."""
    restore(release, scratch_url)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SAMEPAGE_TEST_")}
    environment |= {
        "SAMEPAGE_TEST_SERVICES": json.dumps({"DATABASE_URL": scratch_url}),
        "SAMEPAGE_TEST_TOKEN": facts_of(release)["token"],
        "SAMEPAGE_SECRET_KEY": sample.SECRET_KEY,
        "SAMEPAGE_SAMPLE_CONTENT": "false",
    }
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", FOLDER / "upgraded.py"]
    assert subprocess.run(command, cwd=ROOT, env=environment).returncode == 0

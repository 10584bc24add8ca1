import io
import zipfile
from contextlib import suppress

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rag.models import Passage
from samepage_core import upkeep
from widgets import Refused
from widgets.notes import queries, writes
from widgets.notes.files import archives, transfer

VAULT = {
    "Home.md": b"---\naliases: [Start]\n---\n\nSee [[food/Tart]]",
    "food/Tart.md": "\ufeffCrème brûlée\r\nserves 4\r\n".encode(),
    "work/Tart.markdown": "Café menu".encode("cp1252"),
    "work/deep/日本 [draft].MD": "京都".encode("utf-16"),
    "Blank.md": b"",
    "LICENSE": b"MIT",
    "pictures/cat.png": b"\x89PNG\0\0",
    ".obsidian/template.md": b"{{title}}",
}
LITTER = {"__MACOSX/._Home.md": b"\0\5", "food/.DS_Store": b"\0", "._Home.md": b"\0", "food/": b""}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def upload(owner, empty):
    def post(files, user=owner, **fields):
        sent = [SimpleUploadedFile(name, data) for name, data in files.items()]
        return client_of(user).post(f"/api/workspaces/{empty.pk}/import", {"files": sent, **fields})

    return post


@pytest.fixture
def exported(owner, empty):
    return lambda: unzipped(client_of(owner).get(f"/api/workspaces/{empty.pk}/export").getvalue())


def test_a_vault_comes_back_with_the_same_paths_and_bytes(owner, upload, exported, body):
    reply = upload({"vault.zip": zipped(VAULT | LITTER)}).json()
    assert reply["message"].startswith("Imported 5 notes. Kept 3 other files for export. Left out 3 system")
    assert exported() == VAULT
    assert body("日本 [draft]") == "京都"
    texts = Passage.objects.filter(user=owner, title="Tart").values_list("text", flat=True)
    assert set(texts) == {"Crème brûlée\nserves 4\n", "Café menu"}


def test_files_that_differ_only_in_suffix_or_case_keep_their_names(upload, exported):
    files = {"same.md": b"same", "same.txt": b"same", "todo.txt": b"1", "todo.md": b"2", "TODO.md": b"3"}
    assert upload({"vault.zip": zipped(files)}).json()["message"] == "Imported 5 notes."
    assert exported() == files


def test_a_restored_note_keeps_its_name_beside_a_namesake(owner, empty, upload, exported):
    files = {"todo.md": b"1", "todo.txt": b"2", "TODO.md": b"3"}
    upload(files)
    for note in empty.notes.all():
        writes.delete(owner, note.pk)
        writes.restore(owner, note.pk)
    assert exported() == files


def test_a_numbered_file_takes_no_other_files_name(upload, exported):
    upload({"A.md": b"old"})
    assert upload({"A.md": b"new", "A 2.md": b"second"}).json()["renamed"] == 1
    assert exported() == {"A.md": b"old", "A 2.md": b"second", "A 3.md": b"new"}


def test_a_loose_file_keeps_the_name_that_is_sent_with_it(upload, exported):
    name = "Tips&notes\u202f1.md"
    upload({name: b"x"}, names=[name])
    assert exported() == {name: b"x"}
    assert upload({"a.md": b"x"}, names=["../a.md"]).status_code == 422


def test_an_edit_replaces_the_imported_bytes(owner, upload, exported):
    upload({"Tart.md": b"one\r\n"})
    note = queries.find(owner, "Tart")
    writes.save(owner, note.pk, "two\n", note.version)
    assert exported() == {"Tart.md": b"two\n"}


def test_importing_again_skips_what_is_here_and_replaces_nothing(upload, exported):
    upload({"A.md": b"first", "B.md": b"same"})
    reply = upload({"A.md": b"second", "B.md": b"same"}).json()
    assert (reply["notes"], reply["renamed"], reply["unchanged"]) == (1, 1, 1)
    assert upload({"A.md": b"second"}).json()["message"] == "Skipped 1 file already here."
    assert exported() == {"A.md": b"first", "B.md": b"same", "A 2.md": b"second"}


def test_names_from_windows_and_macos_archives_are_read(upload, exported):
    # Swapped in afterwards, so that the archive does not flag the name as UTF-8.
    upload({"a.zip": zipped({"cafXX\\menu.md": b"x"}).replace(b"cafXX", "café".encode())})
    assert exported() == {"café/menu.md": b"x"}


BAD = {
    "not a Markdown file": lambda: {"a.pdf": b"%PDF"},
    "“a.md” is not text": lambda: {"a.md": b"a\0b"},
    "“in/a.md” is too large": lambda: {"a.zip": zipped({"in/a.md": b"x" * 1_000_001})},
    "is damaged": lambda: {"a.zip": zipped(VAULT)[:200]},
    "leads out of the archive": lambda: {"a.zip": zipped({"../a.md": b"x"})},
    "200 times its size": lambda: {"a.zip": zipped({"a.md": bytes(11_000_000)})},
    "unusual compression": lambda: {"a.zip": zipped({"a.md": b"x"}, zipfile.ZIP_BZIP2)},
    "over 200 characters": lambda: {"a.zip": zipped({"x" * 201 + ".md": b"x"})},
    "Up to 100 files": lambda: {f"{number}.md": b"x" for number in range(101)},
}


@pytest.mark.parametrize("cause", BAD)
def test_one_bad_file_stops_the_whole_import_and_is_named(upload, exported, cause):
    reply = upload({"Good.md": b"fine", **BAD[cause]()})
    assert reply.status_code in (413, 422)
    assert cause in reply.json()["detail"]
    assert exported() == {}


def test_limits_of_count_and_size_are_stated(upload, settings):
    settings.SAMEPAGE = {"MAX_NOTES_PER_WORKSPACE": 4, "MAX_NOTE_IMPORT_BYTES": 1_000_000}
    assert "more than 4 files" in upload({"a.zip": zipped(VAULT)}).json()["detail"]
    assert "up to 4 notes" in upload({f"{n}.md": b"x" for n in range(5)}).json()["detail"]
    assert "unpacks to 2 MB" in upload({"a.zip": zipped({"a.png": bytes(2_000_000)})}).json()["detail"]


def test_a_stranger_can_neither_import_nor_export(stranger, upload, plan):
    assert upload({"A.md": b"x"}, stranger).status_code == 404
    client = client_of(stranger)
    for path in (f"workspaces/{plan.workspace_id}/export", f"notes/{plan.pk}/export"):
        assert client.get(f"/api/{path}").status_code == 404
    assert unzipped(client.get("/api/workspaces/export").getvalue()) == {}


def test_everything_is_exported_by_workspace(owner, empty, plan):
    writes.rename_workspace(owner, empty.pk, "Home/Away")
    writes.create(owner, empty.pk, "Keys", "Under the mat")
    plan.workspace.notes.filter(pk=plan.pk).update(folder="Work/2026")
    writes.delete(owner, plan.pk)
    files = unzipped(client_of(owner).get("/api/workspaces/export").getvalue())
    assert files["Home-Away/Keys.md"] == b"Under the mat"
    assert "Studio/Budget.md" in files and "Studio/Project Plan.md" not in files
    account = [name for _, part in upkeep.exporting.send(None, user=owner) for name in dict(part)]
    assert f"deleted-notes/{plan.pk}/Work/2026/Project Plan.md" in account


TWINS = ["a", "A", "a 2", "a ", " a", "Café", "Cafe\u0301", "ß", "ss", "v1.2", ".hidden", "[x] #1?", "a.md"]
odd_text = st.text(st.characters(codec="utf-8", exclude_characters="\0/\\"), min_size=1, max_size=6)
stems = st.sampled_from(TWINS) | odd_text.filter(lambda text: text.strip(".") and not text.startswith("._"))
suffixes = st.sampled_from([".md", ".MD", ".txt", ".markdown", ".png", ".xlsx", ""])
paths = st.builds(
    lambda parts, suffix: "/".join(parts) + suffix, st.lists(stems, min_size=1, max_size=3), suffixes
)
texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20)
contents = st.one_of(
    st.sampled_from([b"", b"same", b"a\r\nb\r"]),
    st.builds(str.encode, texts, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])),
    st.lists(st.integers(1, 255), max_size=20).map(bytes),
)


@settings(max_examples=40, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(paths, contents, max_size=12))
def test_import_then_export_returns_every_file_under_its_name(owner, files):
    files = {"Home.md": b"", "pictures/cat.png": b"\x89PNG\0", **files}
    workspace = writes.create_workspace(owner, "Round trip")
    archive = zipped(files)
    # The second import is of the first one's export.
    for unchanged in (0, len(files)):
        result = transfer.import_files(owner, workspace.pk, [SimpleUploadedFile("a.zip", archive)])
        archive = client_of(owner).get(f"/api/workspaces/{workspace.pk}/export").getvalue()
        assert (result.unchanged, result.renamed) == (unchanged, 0)
        assert unzipped(archive) == files
    writes.delete_workspace(owner, workspace.pk)


@settings(max_examples=300)
@given(st.dictionaries(st.integers(0, 200), st.integers(0, 255), max_size=4))
def test_a_corrupted_archive_is_refused_or_gives_the_right_bytes(damage):
    data = bytearray(zipped({"a.md": b"alpha " * 9, "b.md": b"beta"}))
    for place, byte in damage.items():
        data[-place % len(data)] = byte
    with suppress(Refused):
        assert {file.data for file in archives.unpack("a.zip", bytes(data)).files} <= {b"alpha " * 9, b"beta"}


@pytest.mark.parametrize("target", [".hidden/x", "a/__MACOSX/x", "._x"])
def test_no_note_is_made_where_an_import_would_not_find_it(owner, plan, target):
    with pytest.raises(Refused, match="system"):
        writes.create_linked(owner, plan, target)


@pytest.mark.parametrize("name", [".private", "__MACOSX"])
def test_a_workspace_is_exported_in_a_folder_that_an_import_reads(owner, empty, name):
    workspace = writes.create_workspace(owner, name)
    writes.create(owner, workspace.pk, ".plan")
    archive = zipped({file.path: file.data for file in transfer.files_of_all([workspace])})
    assert transfer.import_files(owner, empty.pk, [SimpleUploadedFile("a.zip", archive)]).notes == 1

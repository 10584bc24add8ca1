import io
import struct
import zipfile
import zlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from rag.models import Passage
from widgets.notes import queries, writes
from widgets.notes.files import archives, transfer

from .test_transfer import client_of, zipped

WESTERN = {
    "Notes/Søknad.md": b"a",
    "Notes/Reunião.md": b"b",
    "Notes/Übung.md": b"",
    "Notes/Índice.png": b"\0",
}
JAPANESE = {"メモ/会議.md": "こんにちは".encode(), "メモ/予定表.md": b"x"}
SHOPPING = "Молоко, хлеб\r\n".encode("cp1251")
RUSSIAN = {"Заметки/Привет.md": "[[Список]]".encode(), "Заметки/Список.md": SHOPPING}


class LegacyEntry(zipfile.ZipInfo):
    def _encodeFilenameFlags(self):
        return self.filename.encode("cp437"), self.flag_bits


def legacy_zip(files, encoding, unicode_path=None):
    """As Windows writes one. `unicode_path` gives, from a name's bytes, those that the field was made for."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in files.items():
            raw = path.encode(encoding)
            entry = LegacyEntry(raw.decode("cp437"))
            if unicode_path:
                field = struct.pack("<BL", 1, zlib.crc32(unicode_path(raw))) + path.encode()
                entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
            archive.writestr(entry, data)
    return buffer.getvalue()


@pytest.fixture
def send(owner, empty):
    def send_(data, name="a.zip", **fields):
        form = {"files": [SimpleUploadedFile(name, data)], **fields}
        return client_of(owner).post(f"/api/workspaces/{empty.pk}/import", form).json()

    return send_


def stored(workspace):
    return sorted((file.path, file.data) for file in transfer.files_of(workspace))


def test_the_unicode_path_field_gives_the_name(send, empty):
    reply = send(legacy_zip(RUSSIAN, "cp866", unicode_path=bytes))
    assert stored(empty) == sorted(RUSSIAN.items())
    assert [reading["field"] for reading in reply["readings"]] == ["encoding"]


def test_a_unicode_path_field_of_another_name_is_passed_over():
    data = legacy_zip({"Привет.md": b""}, "cp866", unicode_path=lambda raw: b"old.md")
    assert archives.unpack("a.zip", data).names.legacy == "cp437"


@pytest.mark.parametrize(("files", "encoding"), [(WESTERN, "cp850"), (JAPANESE, "cp932"), (RUSSIAN, "cp866")])
def test_names_in_a_code_page_are_reported_and_a_choice_corrects_them(send, empty, files, encoding):
    data = legacy_zip(files, encoding)
    reply = send(data)
    reading = reply["readings"][0]
    assert f"File names not in Unicode, read as Western (DOS 437): “{reading['sample']}”" in reply["message"]
    offered = {choice["encoding"]: choice["sample"] for choice in reading["choices"]}
    assert next(iter(files)).split("/")[1].removesuffix(".md") in offered[encoding]
    assert [path.count("/") for path, _ in stored(empty)] == [1] * len(files)

    send(data, namesEncoding="cp852")
    send(data, namesEncoding=encoding)
    assert stored(empty) == sorted(files.items())
    again = send(data)
    assert (again["unchanged"], again["readings"][0]["sample"]) == (len(files), offered[encoding])
    assert stored(empty) == sorted(files.items())
    empty.refresh_from_db()
    assert empty.note_count == queries.listed(empty.pk).count()


def test_a_choice_never_undoes_a_rename(send, owner, empty):
    data = legacy_zip({"Привет.md": b"x"}, "cp866")
    send(data)
    writes.rename(owner, empty.notes.get().pk, "Mine")
    send(data, namesEncoding="cp866")
    assert stored(empty) == [("Mine.md", b"x"), ("Привет.md", b"x")]


def test_a_garbled_twin_of_a_file_that_was_already_here_goes(send, empty):
    send(zipped(WESTERN))
    send(legacy_zip(WESTERN, "cp850"))
    send(legacy_zip(WESTERN, "cp850"), encoding="cp850")
    assert stored(empty) == sorted(WESTERN.items())


def test_text_in_a_code_page_is_reported_and_a_choice_corrects_it(send, owner, empty, body):
    assert "read as Western (Windows-1252): “Ìîëîêî õëåá”" in send(SHOPPING, "List.md")["message"]
    garbled = queries.find(owner, "List")
    assert send(SHOPPING, "List.md", encoding="cp1251")["corrected"] == 1
    assert "read as Cyrillic (Windows-1251): “Молоко хлеб”" in send(SHOPPING, "List.md")["message"]
    assert queries.find(owner, "List").pk == garbled.pk
    assert body("List") == Passage.objects.get(user=owner, title="List").text == "Молоко, хлеб\n"
    assert stored(empty) == [("List.md", SHOPPING)]


def test_utf8_with_a_bad_byte_is_offered_with_the_damage_counted(send, empty, body):
    data = "Привет caf".encode() + b"\xe9 end"
    (reading,) = send(data, "a.md")["readings"]
    assert reading["choices"][1]["encoding"] == "utf-8" and "Привет" in reading["choices"][1]["sample"]
    assert "Replaced 1 damaged letter with" in send(data, "a.md", encoding="utf-8")["message"]
    assert body("a") == "Привет caf\ufffd end"
    assert stored(empty) == [("a.md", data)]


@pytest.mark.parametrize("data", ["Привет".encode("utf-8-sig") + b"\xff", "Привет".encode("utf-16") + b"x"])
def test_a_byte_order_mark_holds_despite_a_bad_byte(send, body, data):
    assert "“Привет\ufffd”. Replaced 1 damaged letter" in send(data, "a.md")["message"]
    assert body("a") == "Привет\ufffd"


@pytest.mark.parametrize("choices", [["cp1251"], ["", "cp1251", ""]])
@pytest.mark.parametrize("unicode", ["utf-8", "utf-16"])
def test_a_choice_for_several_files_leaves_damaged_unicode_alone(send, empty, body, unicode, choices):
    files = {"List.md": SHOPPING, "Hello.md": "Привет".encode(unicode) + b"\xff"}
    for encoding in choices:
        reply = send(zipped(files), encoding=encoding)
    assert "“Молоко хлеб”. Replaced 1 damaged letter" in reply["message"]
    assert (body("List"), body("Hello")) == ("Молоко, хлеб\n", "Привет\ufffd")
    assert stored(empty) == sorted(files.items())


def test_a_choice_corrects_a_note_whose_links_a_rename_has_changed(send, owner, empty, body):
    data = "Привет [[Plan]]".encode("cp1251")
    send(zipped({"Plan.md": b"x", "ru.md": data}))
    writes.rename(owner, queries.find(owner, "Plan").pk, "План")
    assert send(data, "ru.md", encoding="cp1251")["corrected"] == 1
    assert stored(empty) == [("ru.md", "Привет [[План]]".encode()), ("План.md", b"x")]
    assert send(zipped(dict(stored(empty))))["unchanged"] == 2


def test_a_choice_never_overwrites_an_edit(send, owner, body):
    send(SHOPPING, "List.md")
    note = queries.find(owner, "List")
    writes.save(owner, note.pk, "Mine", note.version)
    send(SHOPPING, "List.md", encoding="cp1251")
    assert (body("List"), body("List 2")) == ("Mine", "Молоко, хлеб\n")


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("klingon", "is not an encoding"), ("zlib", "is not an encoding"), ("ascii", "cannot be read as ascii")],
)
def test_an_encoding_that_does_not_fit_is_refused(send, empty, encoding, cause):
    assert cause in send(SHOPPING, "List.md", encoding=encoding)["detail"]
    assert stored(empty) == []


def test_the_browser_offers_encodings_by_their_samples(open_page, owner, empty, body, axe):
    page = open_page(owner, empty.get_absolute_url())
    expect(page.locator("html")).to_have_attribute("sp-status", "online")
    archive = {"name": "a.zip", "mimeType": "application/zip", "buffer": legacy_zip(RUSSIAN, "cp866")}
    loose = {"name": "Tips&notes.md", "mimeType": "text/markdown", "buffer": b"x"}
    page.locator(".sp-notes [type=file]").set_input_files([archive, loose])
    card = page.get_by_role("dialog", name="Check the letters")
    card.get_by_label("File names encoding").select_option(label="Cyrillic (DOS 866): Заметки Привет Список")
    card.get_by_label("Text encoding").select_option(label="Cyrillic (Windows-1251): Молоко хлеб")
    axe(page)
    card.get_by_role("button", name="Use this encoding").click()
    expect(card).to_be_hidden()
    expect(page.locator(".sp-notes-list li")).to_contain_text(["Tips&notes", "Привет", "Список"])
    assert stored(empty) == sorted([*RUSSIAN.items(), ("Tips&notes.md", b"x")])
    assert body("Список") == "Молоко, хлеб\n"

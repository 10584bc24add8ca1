import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from searchgraph.catalog import uploads
from searchgraph.catalog.importing import import_file
from searchgraph.models import Record

from .conftest import TOOLS, new_name
from .test_catalogs import command

RUSSIAN = "name,description,Город\nЗаметки,Простая программа,Москва\nSlack,Чат,Омск\n".encode("cp1251")
RIGHT = {"Заметки": {"Город": "Москва"}, "Slack": {"Город": "Омск"}}


def attributes(name):
    return {record.key: record.data["attributes"] for record in Record.objects.filter(collection__name=name)}


def test_the_command_names_the_encoding_and_another_replaces_what_it_garbled(tmp_path):
    (file := tmp_path / "tools.csv").write_bytes(RUSSIAN)
    name = new_name()
    import_file(name, "other.csv", "name,Größe\nCafé,klein".encode())
    first = command("import_catalog", file, "--collection", name)
    assert "read as Western (Windows-1252): “Ãîðîä" in first
    assert any("--encoding cp1251" in line and "Город Заметки" in line for line in first.splitlines())
    command("import_catalog", file, "--collection", name, "--encoding", "cp866")
    command("import_catalog", file, "--collection", name, "--encoding", "cp1251")
    assert attributes(name) == RIGHT | {"Café": {"Größe": "klein"}}


@pytest.mark.parametrize("replace", [False, True])
def test_a_corrected_catalog_stays_correct_when_the_file_comes_again_without_an_encoding(replace):
    name = new_name()
    import_file(name, "a.csv", RUSSIAN, encoding="cp1251")
    outcome = import_file(name, "a.csv", RUSSIAN + "Почта,Письма,Тверь".encode("cp1251"), replace=replace)
    assert (outcome.added, outcome.unchanged, outcome.reading.encoding) == (1, 2, "cp1251")
    assert attributes(name) == RIGHT | {"Почта": {"Город": "Тверь"}}


def test_damaged_utf8_replaces_what_was_garbled():
    name, content = new_name(), "name,description,Größe\nCafé,thé".encode() + b"\xe9,klein"
    import_file(name, "a.csv", content)
    assert "Replaced 1 damaged letter" in str(import_file(name, "a.csv", content, encoding="utf-8"))
    assert import_file(name, "a.csv", content).unchanged == 1
    assert attributes(name) == {"Café": {"Größe": "klein"}}


def test_a_refusal_names_the_encoding(tmp_path):
    (file := tmp_path / "tools.csv").write_bytes("name,price\nA,5 руб".encode("cp1251"))
    with pytest.raises(CommandError, match="is not an encoding"):
        command("import_catalog", file, "--collection", new_name(), "--encoding", "russian")
    file.write_bytes("name,price\nДорого,-5".encode("cp1251"))
    with pytest.raises(CommandError, match=r"Row 2.*read as Western"):
        command("import_catalog", file, "--collection", new_name())


@pytest.fixture
def banners(client, make_user, eventually):
    """Post an import's form in the admin, and give the banners once it has been worked off."""
    client.force_login(make_user(is_staff=True, is_superuser=True))

    def post(form, address="/admin/searchgraph/import/add/"):
        listing = client.post(address, form).url

        def finished():
            uploads.work_off()
            return not uploads.unfinished.exists()

        eventually(finished)
        return BeautifulSoup(client.get(listing).text, "html.parser").select(".messagelist li")

    return post


@pytest.mark.parametrize(
    ("text", "tone", "words"), [(TOOLS, "success", "8 added"), ("name,price\nA,-5", "error", "Row 2")]
)
def test_the_admins_banner_is_the_outcome(banners, text, tone, words):
    (banner,) = banners({"file": SimpleUploadedFile("a.csv", text.encode()), "collection": new_name()})
    assert banner["class"] == [tone] and words in banner.text


def test_the_admin_offers_encodings_by_their_samples(banners, client):
    name = new_name()
    (banner,) = banners({"file": SimpleUploadedFile("a.csv", RUSSIAN), "collection": name})
    assert banner["class"] == ["warning"] and "Western (Windows-1252)" in banner.text
    page = BeautifulSoup(client.get(banner.a["href"]).text, "html.parser")
    assert "Cyrillic (Windows-1251): Город Заметки" in page.text
    form = {field: page.find("input", {"name": field})["value"] for field in ("earlier", "collection")}
    (banner,) = banners(form | {"encoding": "cp1251"}, banner.a["href"])
    assert banner["class"] == ["success"]
    assert attributes(name) == RIGHT

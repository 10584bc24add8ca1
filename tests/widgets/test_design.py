import gzip
import re

import pytest
from django.test import Client

from samepage.settings import CHECKOUT
from widgets import icons, registry

STATIC = CHECKOUT / "static" / "samepage"


def test_every_icon_in_use_is_in_the_sprite():
    templates = "".join(path.read_text() for path in (CHECKOUT / "templates").rglob("*.html"))
    used = set(re.findall(r'{% icon "([^"]+)"', templates)) | {w.declared.icon for w in registry.values()}
    assert used - {""} - icons.names() == set()


def test_an_unknown_icon_is_drawn_as_a_box():
    assert icons.icon('"><script>') == icons.icon("box")


@pytest.mark.parametrize(
    "unused", [("pages",), ("dashboard", "notes", "chess")], ids=["showcase", "listed page"]
)
def test_all_that_a_page_could_load_fits_in_100_kb_compressed(unused):
    files = [path for path in STATIC.rglob("*") if path.suffix in (".css", ".js")]
    files = [path for path in files if path.relative_to(STATIC).parts[0] not in unused]
    assert 0 < sum(len(gzip.compress(path.read_bytes())) for path in files) < 100_000


def test_a_missing_page_offers_a_way_home(settings):
    settings.ROOT_URLCONF = "config.urls"
    response = Client().get("/nowhere/")
    assert response.status_code == 404
    assert "Go home" in response.text

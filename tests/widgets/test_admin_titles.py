from django.test import Client
from django.urls import reverse

from tests.guarantees.test_access import admin_pages
from widgets.chess import library
from widgets.dashboard import links
from widgets.dashboard.layout import writes as layout
from widgets.notes import writes


def test_the_admin_shows_no_name_that_a_user_gave(owner, make_user):
    workspace = writes.create_workspace(owner, "Quokka desk")
    card = layout.add(owner, layout.create(owner, "Quokka board").pk, "recent")
    layout.retitle(owner, card.instance, "Quokka card")
    body = "---\nalias: Quokka alias\n---\n[[Quokka target]]"
    writes.visit(owner, writes.create(owner, workspace.pk, "Quokka note", body, "Quokka folder"))
    workspace.attachments.create(path="quokka.pdf", data=b"")
    links.save(owner, "quick-links", "Quokka link", "https://quokka.example")
    library.take_in(owner.pk, '[White "Quokka"]\n[Event "Quokka cup"]\n\n1. e4 *')

    client = Client()
    client.force_login(make_user(is_staff=True, is_superuser=True))
    deleting = client.get(reverse("admin:auth_user_delete", args=[owner.pk]))
    pages = dict(admin_pages(make_user, owner), deleting=deleting.text)
    assert deleting.status_code == 200
    assert not [url for url, text in pages.items() if "quokka" in text.lower()]

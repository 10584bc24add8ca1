"""Exporting an account, and erasing one that is in use."""

import threading
from contextlib import suppress
from datetime import timedelta
from itertools import count

from django.db import connection
from django.utils import timezone

from rag.models import PassageVector
from samepage_core import upkeep
from samepage_core.errors import Refused
from samepage_core.messaging import notices
from samepage_core.models import Notice
from widgets.testing import SocketClosed

from .accounts import MARK, PRIVATE, furnish, rows_of
from .test_access import browser_of, text_of


def test_an_export_over_the_real_server_has_every_kind_of_thing(account, site):
    with browser_of(account.user, site.url) as http:
        exported = text_of(http.get("/accounts/export/"))
    for kind in (
        "notes/",
        "chat-messages",
        "memories",
        "widget-states",
        "ui-history",
        "dashboard",
        "chess",
        "search",
    ):
        assert kind in exported
    assert f"Plans for {MARK} {PRIVATE}" in exported


def test_erasing_a_busy_account_leaves_nothing(owner, api, eventually, unhurried):
    http, user_id, erased = api(owner), owner.pk, threading.Event()
    busy, progress = furnish(owner, http, eventually), count()
    vectors = list(rows_of(user_id)[PassageVector].values_list("pk", flat=True))

    def click():
        with suppress(Refused, SocketClosed), busy.tab:
            while not erased.is_set():
                busy.tab.send("basket", "attach", extra=next(progress))
                busy.tab.send("chat", "ask", text="What is in the basket?")
        connection.close()

    def publish():
        while not erased.is_set():
            number = next(progress)
            http.put(
                f"/api/tabs/{busy.names['tab']}/widgets/w{number % 50}",
                json={"widgetType": "n", "state": {"n": number}},
            )

    writers = [threading.Thread(target=work) for work in (click, publish, publish)]
    for writer in writers:
        writer.start()
    try:
        eventually(lambda: next(progress) > 100)
        type(owner).objects.get(pk=user_id).delete()
    finally:
        erased.set()
        for writer in writers:
            writer.join()

    left = {model for model, rows in rows_of(user_id).items() if rows.exists()}
    assert left == {Notice}
    assert vectors and not PassageVector.objects.filter(pk__in=vectors).exists()
    # What stays for a few minutes is the notice that closes the account's sockets.
    Notice.objects.filter(user_id=user_id).update(at=timezone.now() - notices.KEPT - timedelta(seconds=1))
    upkeep.sweep.send(None)
    assert not Notice.objects.filter(user_id=user_id).exists()

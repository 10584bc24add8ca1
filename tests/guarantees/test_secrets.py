"""Keys planted in every input, then looked for wherever they must not be."""

import base64
import threading
import uuid
from contextlib import contextmanager
from itertools import cycle

import redis

from samepage.home import Home
from searchgraph.models import Run
from tests.conftest import LOGS
from tests.samepage_core.test_redaction import KEYS, ORDINARY
from widgets.dashboard.layout import writes as dashboards
from widgets.notes import writes as notes

from . import surface
from .accounts import is_settled, rows_of
from .test_access import admin_pages

PASSWORD = "correct horse battery"
# A user's own documents are stored as typed. Everything derived from them is redacted.
DOCUMENTS = {"samepage_notes", "samepage_dashboard", "samepage_chess"}


@contextmanager
def broker_traffic():
    """Every command that Valkey gets: task messages, channel messages and cached values."""
    client, commands, end = (
        redis.Redis.from_url(f"unix://{Home.current().valkey_socket}"),
        [],
        uuid.uuid4().hex,
    )

    def listen(monitor):
        while end not in (command := str(monitor.connection.read_response())):
            commands.append(command)

    with client, client.monitor() as monitor:
        (listener := threading.Thread(target=listen, args=[monitor])).start()
        try:
            yield commands
        finally:
            client.echo(end)
            listener.join()


def task_bodies(commands):
    marker = r'"body\\": \\"'
    return [base64.b64decode(c.split(marker)[1].split("\\")[0]).decode() for c in commands if marker in c]


def plant_in_actions(user, open_tab):
    keys, workspace = cycle(KEYS), notes.first_workspace(user)
    note, dashboard = notes.create(user, workspace.pk, "Diary"), dashboards.create(user, "Mine")
    placement = dashboards.add(user, dashboard.pk, "recent")
    fixed = {"note_id": note.pk, "version": 1, "provider": "openai", "instance": placement.instance}
    for kind in surface.kinds():
        tab = open_tab(user, f"/d/{dashboard.pk}/" if kind == "dashboard" else f'{{% widget "{kind}" %}}')
        instance = tab.find(f"[sp-kind={kind}]")["sp-widget"]
        for action, args in surface.calls(kind, [1], [next(keys), f"Use {next(keys)} now"], fixed):
            if any(key in str(args) for key in KEYS):
                surface.attempt(tab, instance, action, args)


def plant_in_requests(http):
    tab, everything = str(uuid.uuid4()), " ".join(KEYS)
    state = {"keys": KEYS, KEYS[0]: 1, "password": PASSWORD, "ordinary": ORDINARY}
    widget = {"widgetType": "form", "state": state, "summary": everything, "label": KEYS[0]}
    http.put(f"/api/tabs/{tab}/widgets/form", json=widget).raise_for_status()
    bundle = {"mode": "dashboard", "dashboard": {"entryName": KEYS[1]}}
    message = {"id": "1", "role": "user", "content": everything}
    for path, body in [
        ("/api/ask", {"question": f"Remember that {everything}", "tab": tab, "uiContext": bundle}),
        ("/api/search", {"query": everything, "sessionId": KEYS[2]}),
        ("/api/agui", {"threadId": tab, "runId": "1", "messages": [message], "state": state}),
    ]:
        http.post(path, json=body).raise_for_status()
    http.get("/api/ui-state/search", params={"q": everything}).raise_for_status()
    for path, body in [
        (KEYS[2], {"widgetType": "form", "state": {}}),
        ("x", {"widgetType": KEYS[2], "state": {}}),
    ]:
        assert http.put(f"/api/tabs/{tab}/widgets/{path}", json=body).status_code < 500
    return http.get(f"/api/tabs/{tab}/context").json()


def test_no_planted_secret_is_kept_sent_or_shown(
    owner, api, open_tab, make_user, eventually, stand_in, caplog, unhurried
):
    with broker_traffic() as commands:
        context = plant_in_requests(api(owner))
        plant_in_actions(owner, open_tab)
        eventually(lambda: is_settled(owner), 60)
    assert context["widgets"][0]["state"]["ordinary"] == ORDINARY

    stored = {
        model: rows for model, rows in rows_of(owner.pk).items() if model._meta.app_label not in DOCUMENTS
    }
    places = {model._meta.label: list(rows.values()) for model, rows in stored.items()}
    places |= {"context": context, "broker": commands, "tasks": task_bodies(commands), "log": caplog.text}
    places |= {"runs": [run.state for run in Run.objects.filter(user=owner)]}
    places |= {name: log.read_text() for name, log in LOGS.items()} | dict(admin_pages(make_user, owner))
    assert places["tasks"]
    leaks = {
        (name, text[max(0, text.find(secret) - 60) : text.find(secret) + 10])
        for name, text in ((name, str(content).lower()) for name, content in places.items())
        for secret in map(str.lower, [*KEYS, PASSWORD])
        if secret in text
    }
    assert not leaks, "\n".join(map(str, leaks))

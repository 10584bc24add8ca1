"""An account with something in every table, and ways to look at all of it that no new model can escape."""

import uuid
from types import SimpleNamespace

from django.apps import apps
from django.contrib.auth import get_user_model
from django.db.models import Q

from personas.models import Memory, Message, Mute, Tip
from personas.providers.models import Credential
from rag.models import Passage
from samepage.models import Token
from searchgraph.models import Run
from uistate.models import Event, WidgetState
from widgets import proposals
from widgets.chess.models import Game
from widgets.dashboard.layout import writes as dashboards
from widgets.dashboard.models import Link, Visit
from widgets.notes import writes as notes
from widgets.testing import Tab

# Every text in the account has MARK in it. What not even an admin may read has PRIVATE too.
MARK, PRIVATE = "Zanzibar", "Quokka"
PAGE = "".join(f'{{% widget "{kind}" %}}' for kind in ("basket", "chat", "quick-links", "chess", "settings"))


def owner_path(model, depth=3):
    """The lookup that leads from a model to the user whose row it is."""
    if model is get_user_model():
        return "pk"
    for field in model._meta.fields if depth else ():
        onwards = field.is_relation and not field.null and owner_path(field.related_model, depth - 1)
        if onwards or field.name == "user":
            return field.name if field.name == "user" else f"{field.name}__{onwards}"


def rows_of(user_id):
    paths = {model: path for model in apps.get_models() if (path := owner_path(model))}
    return {
        model: model._base_manager.filter(Q((path, user_id))).order_by("pk") for model, path in paths.items()
    }


def is_settled(user):
    return not (
        WidgetState.objects.filter(user=user, dirty=True).exists()
        or Event.objects.filter(user=user).exists()
        or Passage.objects.filter(user=user, pending__isnull=False).exists()
        or Message.objects.filter(user=user, status="pending").exists()
        or Run.objects.filter(user=user, waiting=True).exists()
        or Credential.objects.filter(user=user, testing=True).exists()
    )


def furnish(user, http, eventually):
    """Returns its open `tab`, and the `ids` and `names` by which a stranger might ask for its things."""
    title = f"Plans {MARK}"
    dashboard, workspace = dashboards.create(user, title), notes.create_workspace(user, title)
    placement = dashboards.add(user, dashboard.pk, "recent")
    note = notes.create(user, workspace.pk, title, f"Plans for {MARK} {PRIVATE}")
    notes.visit(user, note)
    attachment = workspace.attachments.create(path="plans.pdf", data=f"{MARK} {PRIVATE}".encode())
    Token.issue(user, title)

    tab, remote = Tab(user, PAGE), uuid.uuid4()
    tab.send("basket", "add", name=title)
    tab.send("basket", "write", gift_message=f"{MARK} {PRIVATE}")
    tab.send("basket", "pay", card="5000 0000")
    tab.send("quick-links", "save", url=f"https://example.org/{MARK}?{PRIVATE}", title=title)
    tab.send("chess", "import_text", text=f'[Event "{title}"]\n\n1. e4 {{{PRIVATE}}} e5 *')
    proposal = proposals.propose(user.pk, tab.key, "basket", "remove", {"name": title}, "Guide")
    Mute.objects.create(user=user, widget_type="plans", label=title)

    state = {"widgetType": "plans", "state": {"place": MARK}, "summary": title}
    http.put(f"/api/tabs/{remote}/widgets/plans", json=state).raise_for_status()
    question = {"question": f"Remember that my plans are {MARK} {PRIVATE}", "tab": str(remote)}
    answer = http.post("/api/ask", json=question).raise_for_status().json()
    eventually(lambda: is_settled(user) and Message.objects.filter(user=user, tip__isnull=False))
    http.post("/api/search", json={"query": "Plans", "collection": "notes"}).raise_for_status()

    found = {
        model: model.objects.filter(user=user).first().pk
        for model in (Game, Link, Memory, Mute, Run, Tip, Visit)
    }
    ids = {
        "dashboard_id": dashboard.pk,
        "workspace_id": workspace.pk,
        "note_id": note.pk,
        "attachment_id": attachment.pk,
        "token_id": Token.objects.get(user=user, name=title).pk,
        "memory_id": found[Memory],
        "game_id": found[Game],
        "link_id": found[Link],
        "visit": found[Visit],
        "tip": found[Tip],
        "mute": found[Mute],
        "proposal": proposal.pk,
        "answer": answer["id"],
    }
    names = {"tab": remote, "instance": "plans", "query_id": found[Run], "room": "general", "handle": "guide"}
    return SimpleNamespace(user=user, tab=tab, ids=ids, names=names, placement=placement.instance)

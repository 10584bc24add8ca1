"""Screens as the HTTP API would make them, without a database."""

import uuid

from rag.answers.training.examples import widget_of
from uistate.bundle import UIContext
from uistate.screen import Screen


def screen_of(context=None, **states):
    widgets = [widget_of(kind, state) for kind, state in states.items()]
    return Screen(tab=uuid.uuid4(), widgets=widgets, ui_context=context and UIContext.model_validate(context))


def dashboard(*titles, **more):
    shown = [{"id": title.lower(), "title": title} for title in titles]
    return {"mode": "dashboard", "dashboard": {"entryName": "Home", "visibleWidgets": shown, **more}}


def workspace(*titles, active):
    notes = [{"id": title, "title": title} for title in titles]
    return {
        "mode": "workspace",
        "workspace": {"workspaceName": "Lab", "openNotes": notes, "activePanelId": active},
    }

"""Every app's router, as one API."""

from django.apps import apps
from ninja import NinjaAPI

from samepage_core.database.fair_share import in_turn

from . import auth, failures, parsing

ROUTERS = [
    "uistate.api.router",
    "rag.api.router",
    "widgets.notes.api.router",
    "widgets.chess.api.router",
    "personas.api.router",
    "searchgraph.api.router",
]

api = NinjaAPI(
    title="Samepage",
    description="Publish what is on a screen, and ask about it.",
    urls_namespace="samepage:api",
    auth=[auth.Bearer(), auth.Cookie()],
    parser=parsing.StrictParser(),
)
failures.explain(api)
api.add_decorator(in_turn)
for router in ROUTERS:
    if apps.is_installed(router.removesuffix(".api.router")):
        api.add_router("", router)
api.add_router("", "widgets.proposals.api.router")
api.add_router("", "personas.agui.api.router")
api.add_router("", "samepage.mcp.api.router")

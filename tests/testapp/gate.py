"""Calls that exercise the gate in front of the API."""

from asgiref.sync import sync_to_async
from django.db import connection
from ninja import NinjaAPI
from pydantic import JsonValue

from samepage.api import failures
from samepage.api.routers import api as product
from samepage_core.schemas import Camel

api = NinjaAPI(urls_namespace="gate", auth=product.auth, parser=product.parser)
failures.explain(api)


class Body(Camel):
    some_count: int = 0
    anything: JsonValue = None


@api.post("/sync")
def in_thread(request, body: Body):
    return {"user": request.auth.pk}


@api.post("/async")
async def on_loop(request, body: Body):
    return {"user": request.auth.pk, "connected": await sync_to_async(lambda: bool(connection.connection))()}

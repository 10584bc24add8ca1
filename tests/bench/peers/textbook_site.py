"""The usual Channels and htmx recipe: write with the ORM, render it all, and send it through a group."""

import json

import django

django.setup()

import work  # noqa: E402
from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.db import database_sync_to_async  # noqa: E402
from channels.generic.websocket import AsyncWebsocketConsumer  # noqa: E402
from django.db import connection, models  # noqa: E402
from django.template import Context, Template  # noqa: E402

TEMPLATE = Template(work.TABLE.replace("sp-click=", "hx-ws:send name=").replace("sp-value-row", "value"))


class Table(models.Model):
    rows = models.JSONField(default=work.rows)

    class Meta:
        app_label = "textbook"

    def __str__(self):
        return f"Table {self.pk}"


with connection.schema_editor() as editor:
    editor.create_model(Table)


class Consumer(AsyncWebsocketConsumer):
    async def connect(self):
        if not self.scope["user"].is_authenticated:
            return await self.close()
        self.table = await database_sync_to_async(Table.objects.create)()
        self.group = f"table-{self.table.pk}"
        await self.channel_layer.group_add(self.group, self.channel_name)
        await self.accept()

    async def disconnect(self, code):
        await self.channel_layer.group_discard(self.group, self.channel_name)

    async def receive(self, text_data):
        work.toggle(self.table.rows[json.loads(text_data)["row"]])
        await database_sync_to_async(self.table.save)()
        html = TEMPLATE.render(Context({"rows": self.table.rows}))
        await self.channel_layer.group_send(self.group, {"type": "show", "html": html})

    async def show(self, event):
        await self.send(event["html"])


application = AuthMiddlewareStack(Consumer.as_asgi())

"""An outside persona that reads the screen back. Run: TOKEN=… python echo_persona.py ws://127.0.0.1:8000"""

import asyncio
import json
import os
import sys

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed


async def handle(socket, item):
    if item["kind"] == "question":
        labels = [widget["label"] for widget in item["context"]["screen"]["widgets"]]
        for piece in (f"You asked “{item['text']}”. ", f"I see: {', '.join(labels) or 'nothing'}."):
            await socket.send(json.dumps({"type": "delta", "id": item["id"], "text": piece}))
    await socket.send(json.dumps({"type": "ack", "id": item["id"]}))


async def main(site, token):
    # Reconnects by itself. Whatever was not acknowledged is then sent again.
    async for socket in connect(
        f"{site}/ws/samepage/persona/", additional_headers={"Authorization": f"Bearer {token}"}
    ):
        try:
            async for text in socket:
                if (frame := json.loads(text))["type"] == "item":
                    await handle(socket, frame)
        except ConnectionClosed as closed:
            if closed.rcvd and closed.rcvd.code == 4401:
                sys.exit("The token was refused.")
        await asyncio.sleep(1)


asyncio.run(main(sys.argv[1], os.environ["TOKEN"]))

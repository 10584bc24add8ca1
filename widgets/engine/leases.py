"""Renewing the leases of all the tabs whose sockets this process holds, in one statement."""

import asyncio

from django.db import Error as DatabaseError

from samepage_core.database.threads import in_thread
from samepage_core.messaging.loops import per_loop
from uistate.options import options
from uistate.store import presence

RETRY_SECONDS = 2


class Leases:
    def __init__(self) -> None:
        self.tab_ids: dict[object, int] = {}
        self.renewing = asyncio.create_task(self.renew())

    def keep(self, socket: object, tab_id: int) -> None:
        self.tab_ids[socket] = tab_id

    def drop(self, socket: object) -> None:
        self.tab_ids.pop(socket, None)

    async def renew(self) -> None:
        while True:
            try:
                if self.tab_ids:
                    await in_thread(presence.renew_sockets, list(self.tab_ids.values()))
                await asyncio.sleep(options().SOCKET_LEASE_SECONDS / 4)
            except DatabaseError:
                await asyncio.sleep(RETRY_SECONDS)


leases = per_loop(Leases)

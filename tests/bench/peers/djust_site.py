import django

django.setup()

import work  # noqa: E402
from channels.auth import AuthMiddlewareStack  # noqa: E402
from djust import LiveView  # noqa: E402
from djust.decorators import event_handler  # noqa: E402
from djust.websocket import LiveViewConsumer  # noqa: E402


class Table(LiveView):
    login_required = True
    template = (
        "<div dj-root>"
        + work.TABLE.replace("sp-click", "dj-click").replace("sp-value", "dj-value")
        + "</div>"
    )

    def mount(self, request, **kwargs):
        self.rows = work.rows()

    @event_handler()
    def toggle(self, row: int, **kwargs):
        work.toggle(self.rows[row])


application = AuthMiddlewareStack(LiveViewConsumer.as_asgi())

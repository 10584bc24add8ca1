"""What `up` serves: the project's ASGI application, with static files even if it has its own."""

from channels.routing import get_default_application

from samepage import asgi

application = get_default_application()
if application is not asgi.application:
    application = asgi.with_static_files(application)

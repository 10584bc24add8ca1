"""`runserver` with sockets and a worker. An app of its own, because only it must precede `staticfiles`."""

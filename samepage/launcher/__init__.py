"""Starting and supervising the embedded services, the web process and the worker."""

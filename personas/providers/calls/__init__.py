"""One request to a provider: the client that sends it, and what its outcome means."""

"""What a host's page asks for by its tags, and what is read of the pages under the `PAGES` option."""

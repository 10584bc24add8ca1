"""What a host's page asks for by its tags: widgets, and forms and facts to share."""

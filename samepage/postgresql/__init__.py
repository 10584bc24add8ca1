"""The database backend, with deadlines and a check for pgvector."""

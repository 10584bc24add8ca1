"""Using PostgreSQL beside other processes and threads."""

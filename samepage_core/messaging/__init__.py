"""Between processes: tasks for workers, notices for open pages, and waiting for both."""

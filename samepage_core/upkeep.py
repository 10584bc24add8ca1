"""The signals by which every app joins in the site's upkeep."""

from django.dispatch import Signal

# Every few seconds, in one worker: find work whose task message was lost.
sweep = Signal()

# Every few seconds, in each worker process: let go of what has expired in its own memory.
expiring = Signal()

# Hourly, in one worker: delete what has outlived its retention.
prune = Signal()

# With `user`. Each receiver returns a dictionary of file name to JSON data, text or bytes,
# or yields such pairs if they may be large.
exporting = Signal()

# In each worker process before it takes tasks: load what the first task should not wait for.
warming = Signal()

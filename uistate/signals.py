"""How `uistate` reaches the packages above it."""

from django.dispatch import Signal

from .isolation import BatchSignal

# Sent by a worker once widget changes are committed, with `changes`, a list of `models.Event`, oldest first.
# Receivers run in the transaction that marks the changes as handled, so their writes happen once.
# One that raises misses the change that it raised on, and the others are not affected.
states_changed = BatchSignal()

# With `entries`: history entries that were added or rewritten.
history_recorded = Signal()

# With `entries`: a queryset of history entries that are about to be deleted.
history_erasing = Signal()

# With `user_id`: the owner has erased their history, so other copies of past screens must go too.
history_erased = Signal()

# Every few seconds, in one worker: find work whose task message was lost.
sweep = Signal()

# Hourly, in one worker: delete what has outlived its retention.
prune = Signal()

# With `user`. Each receiver returns a dictionary of file name to JSON data, text or bytes,
# or yields such pairs if they may be large.
exporting = Signal()

# In each worker process before it takes tasks: load what the first task should not wait for.
warming = Signal()

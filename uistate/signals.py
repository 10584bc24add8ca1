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

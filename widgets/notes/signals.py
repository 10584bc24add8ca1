"""For lists of recent things. Both are sent inside the transaction, and `key` is like "note:7"."""

from django.dispatch import Signal

# With `user`, `title`, `url` and `key`: the user opened a note or a workspace.
opened = Signal()

# With `user`, `key` and `title`: it was renamed or, if `title` is None, deleted.
changed = Signal()

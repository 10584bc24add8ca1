from django.conf import settings
from django.db import models
from django.db.models.functions import Now


class Notice(models.Model):
    """A durable copy of a channel-layer hint, for the processes that missed it."""

    # No constraint: the notice that closes a deleted user's sockets must outlive the user.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    topic = models.CharField(max_length=200)
    at = models.DateTimeField(db_default=Now(), db_index=True)

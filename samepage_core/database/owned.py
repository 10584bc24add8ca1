"""Bases for the rows that belong to a user."""

from django.conf import settings
from django.db import models


class Numbered(models.Model):
    class Meta:
        abstract = True

    def __str__(self) -> str:
        """The admin prints this, even when a user is deleted, so it holds nothing that the user wrote."""
        return f"{self._meta.object_name} {self.pk}"


class Owned(Numbered):
    """`user` has no index of its own, so give the model an index or a constraint that starts with it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        abstract = True


class OnePerUser(Numbered):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")

    class Meta:
        abstract = True

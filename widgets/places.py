"""What dashboards and workspaces have in common."""

from django.conf import settings
from django.db import models

from samepage_core import names
from samepage_core.database.restorable import Restorable
from samepage_core.errors import Conflict, TooLarge
from samepage_core.users import User

MAX_NAME = 80


class Place(Restorable):
    """A page of a user's, with a name that none of their others of its kind has. Writers lock the user."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_NAME)

    class Meta:
        abstract = True

    @property
    def key(self) -> str:
        return f"{self._meta.model_name}:{self.pk}"

    @property
    def title(self) -> str:
        return self.name

    @classmethod
    def require_room(cls, user: User, limit: int) -> None:
        if cls.objects.filter(user=user).count() >= limit:
            raise TooLarge(f"You can have up to {limit} {cls._meta.verbose_name_plural}. Delete one first.")

    def _other_names(self) -> list[str]:
        others = type(self).objects.filter(user_id=self.user_id).exclude(pk=self.pk)
        return [other.name for other in others]

    def save_as(self, name: str) -> None:
        if names.fold(name) in map(names.fold, self._other_names()):
            raise Conflict(f"You already have a {self._meta.verbose_name} named “{name}”.")
        self.name = name
        self.save(update_fields=["name"] if self.pk else None)

    def restore(self) -> None:
        self.name = names.unused(self.name, names.among(self._other_names()), MAX_NAME)
        super().restore()

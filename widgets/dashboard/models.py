from urllib.parse import urlsplit

from django.db import models
from django.urls import reverse
from django.utils import timezone

from widgets import registry
from widgets.toolkit import Owned, Place, Restorable

MAX_NAME = 80
MAX_URL = 2000
MAX_ROWS = 3


class Dashboard(Place):
    class Meta:
        ordering = ["id"]

    def get_absolute_url(self) -> str:
        return reverse("samepage:dashboard", args=[self.pk])

    @property
    def cards(self) -> models.QuerySet["Placement"]:
        return Placement.objects.filter(dashboard=self)


class Width(models.TextChoices):
    THIRD = "third", "⅓"
    HALF = "half", "½"
    TWO_THIRDS = "two-thirds", "⅔"
    FULL = "full", "Full"


class Placement(Owned, Restorable):
    """A widget on a dashboard. `instance` is its id on any page, and stays its own once it is removed."""

    dashboard = models.ForeignKey(Dashboard, models.CASCADE, related_name="placements")
    instance = models.CharField(max_length=200)
    kind = models.CharField(max_length=200)
    title = models.CharField(max_length=MAX_NAME)
    position = models.PositiveIntegerField(default=0)
    width = models.CharField(max_length=10, choices=Width, default=Width.HALF)
    # How many rows of cards it spans, which lets short cards stack beside a tall one.
    rows = models.PositiveSmallIntegerField(default=1)
    collapsed = models.BooleanField(default=False)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["user", "instance"], name="placement_identity")]

    def get_absolute_url(self) -> str:
        return f"{reverse('samepage:dashboard', args=[self.dashboard_id])}?drawer={self.instance}"

    @property
    def key(self) -> str:
        return f"widget:{self.instance}"

    @property
    def installed(self) -> bool:
        return self.kind in registry

    @property
    def icon(self) -> str:
        return registry[self.kind].declared.icon if self.installed else ""


class Link(Owned, Restorable):
    """Belongs to a Quick Links widget's id, so it works on any page and outlives a removed card."""

    instance = models.CharField(max_length=200)
    title = models.CharField(max_length=MAX_NAME)
    url = models.CharField(max_length=MAX_URL)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["user", "instance"], name="quick_link_list")]

    def get_absolute_url(self) -> str:
        return self.url

    @property
    def key(self) -> str:
        return f"link:{self.pk}"

    @property
    def is_local(self) -> bool:
        return self.url.startswith("/")

    @property
    def site(self) -> str:
        parts = urlsplit(self.url)
        return (parts.hostname or parts.path).removeprefix("www.")


class Visit(Owned):
    """When a thing was last opened. `key` is its type and id, such as "note:7"."""

    key = models.CharField(max_length=220)
    title = models.TextField()
    url = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-at"]
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="visit_identity")]

    @property
    def type(self) -> str:
        return self.key.partition(":")[0]

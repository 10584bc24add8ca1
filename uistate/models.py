from typing import Self

import orjson
from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from samepage_core import sealing
from samepage_core.database.owned import Numbered, OnePerUser, Owned

# The columns of a `WidgetState` that may be large.
CONTENTS = ("state", "private", "sealed")
# The key of the problem that a widget has while its `load` raises `PermissionDenied`.
DENIED = "load-denied"
# All that personas learn of a failure. A refusal's own words may quote a private field or an argument.
FAILED = "It was refused, and the page said why."


class VerbatimJSONField(models.JSONField):
    """Kept as it was written. `jsonb` would reorder keys, and turn 6.022e23 into a whole number."""

    def db_type(self, connection: object) -> str:
        return "json"

    def from_db_value(self, value: object, expression: object, connection: object) -> object:
        """psycopg has parsed it already."""
        return value


def _within() -> models.JSONField:
    return models.JSONField(
        default=list, db_default=[], editable=False, help_text="The types of the widgets around it."
    )


class TabQuerySet(models.QuerySet["Tab"]):
    def live(self) -> Self:
        return self.filter(expires_at__gt=timezone.now())


class Tab(Owned):
    """One browser tab of one user. Personas see it while its lease lasts."""

    key = models.UUIDField()
    epoch = models.IntegerField(default=0, help_text="Raised by each mount. 0 if no socket has had the tab.")
    expires_at = models.DateTimeField(db_index=True)
    present = models.BooleanField(default=True, help_text="False once the end of the lease was announced.")
    path = models.CharField(max_length=500, blank=True)
    title = models.CharField(max_length=200, blank=True)
    hidden = models.JSONField(default=list, blank=True, help_text="Instances scrolled away or collapsed.")
    focus = models.CharField(max_length=200, blank=True)
    time_zone = models.CharField(max_length=200, blank=True, default="")
    language = models.CharField(max_length=200, blank=True, default="")
    actions = VerbatimJSONField(
        default=list,
        db_default=[],
        editable=False,
        help_text="Those that the page's scripts have registered.",
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = TabQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="tab_identity")]
        indexes = [models.Index(fields=["expires_at"], condition=models.Q(present=True), name="tab_present")]


class WidgetStateQuerySet(models.QuerySet["WidgetState"]):
    def live(self) -> Self:
        """The states that personas may see, without their private part."""
        return self.filter(mounted=True, tab__expires_at__gt=timezone.now()).defer("private", "sealed")


class WidgetState(Numbered):
    """One widget in one tab. Changed rows are also the outbox that workers drain."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    tab = models.ForeignKey(Tab, models.CASCADE, related_name="states", db_index=False)
    widget_type = models.CharField(max_length=100)
    instance = models.CharField(max_length=200)
    label = models.CharField(max_length=200)
    position = models.IntegerField(default=0, help_text="Order on the page.")
    frame = models.BooleanField(default=False, help_text="Part of the page's furniture, like the chat.")

    state = VerbatimJSONField(default=dict, help_text="The shared fields.")
    private = VerbatimJSONField(default=dict, editable=False)
    sealed = models.TextField(
        db_default="", editable=False, help_text="Both parts, encrypted, if redaction changed either."
    )
    params = VerbatimJSONField(default=dict, editable=False)
    record = models.CharField(
        max_length=16, db_default="", editable=False, help_text="A digest of what its tag says it is about."
    )
    within = _within()
    summary = models.TextField()
    problems = models.JSONField(default=list, blank=True)
    layout = models.JSONField(null=True, blank=True, help_text="This widget's part of the uiContext bundle.")
    recent_actions = models.JSONField(default=list, blank=True)

    version = models.BigIntegerField(default=1)
    epoch = models.IntegerField(default=0, help_text="The mount that may write. 0 if published over HTTP.")
    command = models.BigIntegerField(default=0, help_text="The last command applied.")
    mounted = models.BooleanField(default=True)
    updated_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(db_default=Now(), help_text="When it began to show its summary.")

    dirty = models.BooleanField(default=True, editable=False)
    action = models.CharField(
        max_length=200, db_default="", editable=False, help_text="What made the row dirty, if an action did."
    )
    drained_at = models.DateTimeField(null=True, editable=False)

    objects = WidgetStateQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tab", "instance"], name="widget_state_identity")]
        indexes = [models.Index(fields=["id"], condition=models.Q(dirty=True), name="widget_state_dirty")]

    def restorable(self) -> dict[str, object]:
        """The stored fields as the widget had them, secrets included. For that widget alone."""
        whole = sealing.unseal(self.sealed) if self.sealed else None
        state, private = orjson.loads(whole) if whole else (self.state, self.private)
        return state | private

    @property
    def problem_keys(self) -> frozenset[str]:
        return frozenset(problem["key"] for problem in self.problems)


class AsideState(Owned):
    """A widget's stored fields, all of them private, while its tab shows another record under its id."""

    tab = models.ForeignKey(Tab, models.CASCADE, related_name="+")
    instance = models.CharField(max_length=200)
    widget_type = models.CharField(max_length=100)
    record = models.CharField(max_length=16)
    private = VerbatimJSONField(editable=False)
    sealed = models.TextField(editable=False, help_text="The same, encrypted, if redaction changed it.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "tab", "instance", "record"], name="aside_state_identity")
        ]

    def restorable(self) -> dict[str, object]:
        whole = sealing.unseal(self.sealed) if self.sealed else None
        return orjson.loads(whole) if whole else self.private


class Kind(models.TextChoices):
    CREATED = "created"
    UPDATED = "updated"
    DELETED = "deleted"
    FAILED = "failed"
    NAVIGATED = "navigated"


class Snapshot(Owned):
    """What a widget showed at one moment. It outlives the widget and its tab."""

    kind = models.CharField(max_length=10, choices=Kind)
    tab_key = models.UUIDField()
    state_id = models.BigIntegerField(null=True)
    widget_type = models.CharField(max_length=100)
    instance = models.CharField(max_length=200)
    label = models.CharField(max_length=200)
    frame = models.BooleanField(default=False)
    within = _within()
    summary = models.TextField()
    problems = models.JSONField(default=list, blank=True)
    action = models.CharField(max_length=200, blank=True, help_text="The action behind the change.")
    error = models.TextField(blank=True, help_text="Why the action failed.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def shared_error(self) -> str:
        """A stored `error` may be a refusal's own words, which are for its user alone."""
        return FAILED if self.error else ""


class Event(Snapshot):
    """A change that must not be coalesced away. Deleted once a worker has handled it."""

    shown_at = models.DateTimeField(
        default=timezone.now, help_text="When the widget began to show this summary."
    )


class HistoryEntry(Snapshot):
    class Meta:
        verbose_name_plural = "history entries"
        indexes = [
            models.Index(fields=["user", "-at"], name="history_by_user"),
            models.Index(fields=["state_id", "-id"], name="history_by_state"),
            models.Index(fields=["at"], name="history_by_time"),
        ]


class HistoryPause(OnePerUser):
    """While it exists, nothing is added to its user's history."""


class HistoryStart(OnePerUser):
    """When a user last erased or resumed their history. No change from before that is recorded later."""

    at = models.DateTimeField()


class Denial(Owned):
    """A widget refuses its user, and its past was withdrawn. Deleted once it shows them something again.

    A row with no instance stays, for the whole type.
    """

    widget_type = models.CharField(max_length=100)
    instance = models.CharField(max_length=200)
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "widget_type", "instance"], name="denial_identity")
        ]

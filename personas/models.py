"""Personas, and each user's rooms, messages, tips, memories and inbox items."""

from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from samepage_core.database.owned import Numbered, OnePerUser, Owned

TOPIC = "chat"
DEFAULT_ROOM = "general"
# Begins the key of a room that stands for a client's thread, and goes with its last message.
THREAD_ROOM = "thread-"
EVERY_TYPE = "*"
MADE_FOR_OUTSIDE = "Its persona was an outside one when it was made. That can change, and this does not."


class Persona(models.Model):
    account = models.OneToOneField(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="The user whose token an outside persona's program has. Left empty, one is made.",
    )
    handle = models.SlugField(max_length=30, unique=True, help_text="People write @handle.")
    name = models.CharField(max_length=80)
    icon = models.SlugField(default="bot")
    bio = models.CharField(max_length=200, blank=True)
    prompt = models.TextField(blank=True, max_length=4000, help_text="What a language model is told to be.")
    model = models.CharField(
        max_length=200, blank=True, help_text="provider:model. Left empty, each user's own choice."
    )
    expertise = models.CharField(max_length=500, blank=True, help_text="Words or phrases, with commas.")
    outside = models.BooleanField(default=False, help_text="A program answers, with the account's token.")
    enabled = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.name


class Subscription(models.Model):
    persona = models.ForeignKey(Persona, models.CASCADE, related_name="subscriptions", db_index=False)
    widget_type = models.CharField(max_length=100, help_text="* is every type that no one else watches.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["persona", "widget_type"], name="subscription_identity")
        ]

    def __str__(self) -> str:
        return self.widget_type


class Room(Owned):
    """One user's conversation. Its personas see only that user's data."""

    class Pattern(models.TextChoices):
        EXPERT = "expert", _("Whoever knows the subject best answers")
        LEAD = "lead", _("One persona leads, and others answer when mentioned")

    key = models.SlugField(default=DEFAULT_ROOM, db_index=False)
    widget_context = models.CharField(
        max_length=100, blank=True, help_text="This widget type's watcher leads."
    )
    pattern = models.CharField(max_length=10, choices=Pattern, default=Pattern.EXPERT)
    rules = models.TextField(blank=True, help_text="How a language model should respond here.")
    guests = models.ManyToManyField(Persona, blank=True, related_name="rooms")
    attached = models.JSONField(
        default=list, blank=True, help_text="Keys of the notes that a model may read."
    )
    notes_allowed = models.BooleanField(default=False, help_text="A model may read any note that it finds.")
    active_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="room_identity")]

    def __str__(self) -> str:
        return self.key


class Tip(Owned):
    """Problems that came up together in one widget, and whether they still stand."""

    widget_type = models.CharField(max_length=100)
    instance = models.CharField(max_length=200)
    label = models.CharField(max_length=200)
    problems = models.JSONField(default=dict, help_text="By key: message, advice, fixed, and who shows it.")
    action = models.CharField(max_length=200, blank=True, help_text="Set if the problem is a failing action.")
    failures = models.IntegerField(default=0)
    changed_at = models.DateTimeField(default=timezone.now, db_index=True)
    fixed = models.BooleanField(default=False)
    dismissed = models.BooleanField(default=False)
    snoozed_until = models.DateTimeField(null=True, blank=True)
    checked_at = models.DateTimeField(
        default=timezone.now, help_text="When it was last looked at off screen."
    )

    class Meta:
        indexes = [
            models.Index(fields=["user", "widget_type"], name="tip_by_widget"),
            models.Index(
                fields=["snoozed_until"], condition=Q(snoozed_until__isnull=False), name="tip_snoozed"
            ),
        ]


class Mute(Owned):
    widget_type = models.CharField(max_length=100)
    label = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "widget_type"], name="mute_identity")]


class MessageQuerySet(models.QuerySet["Message"]):
    def shown(self) -> Self:
        """Without tips that were withdrawn, dismissed or snoozed."""
        return self.filter(Q(tip=None) | Q(tip__fixed=False, tip__dismissed=False, tip__snoozed_until=None))


class Message(Owned):
    """A question, the one answer to it, or a tip."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        STOPPED = "stopped"

    room = models.ForeignKey(Room, models.CASCADE, related_name="messages", db_index=False)
    persona = models.ForeignKey(Persona, models.SET_NULL, null=True, related_name="+")
    question = models.OneToOneField("self", models.CASCADE, null=True, related_name="answer")
    tip = models.ForeignKey(Tip, models.CASCADE, null=True, related_name="messages")
    author = models.CharField(max_length=200)
    text = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.DONE)
    given = models.JSONField(default=dict, help_text="What came with a question: its tab, context and tools.")
    source = models.CharField(max_length=12, blank=True)
    error = models.TextField(blank=True, help_text="Why the reply fell short. It can be retried.")
    widgets = models.JSONField(default=list, help_text="The instances that the reply drew on.")
    links = models.JSONField(default=list)
    values = models.JSONField(default=list, help_text="The result of the reply's query.")
    work = models.JSONField(
        default=dict,
        editable=False,
        help_text="Its query, rows, table or bars, or the readings that it offers.",
    )
    proposals = models.JSONField(default=list)
    tool_calls = models.JSONField(default=list, help_text="Calls to the asker's own tools.")
    forgetting = models.JSONField(
        default=dict, editable=False, help_text="The memories that the reply forgot, or asks to forget."
    )
    withheld = models.BooleanField(
        default=False, db_default=False, help_text="It keeps or drops a memory, so no persona reads it."
    )
    outside = models.BooleanField(default=False, db_default=False, help_text=MADE_FOR_OUTSIDE)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = MessageQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["user", "-id"], name="message_by_user"),
            models.Index(fields=["room", "-id"], name="message_by_room"),
        ]

    @property
    def proactive(self) -> bool:
        return self.tip_id is not None

    @property
    def is_question(self) -> bool:
        return self.question_id is None and not self.proactive

    @property
    def readings(self) -> list[str]:
        return [title for title, _ in self.work.get("readings", [])]

    @property
    def pending(self) -> bool:
        return self.status == self.Status.PENDING


class Cutoff(OnePerUser):
    """When a user last forgot a memory, took a note back, lost a right or erased their history."""

    at = models.DateTimeField()


class Prompt(Numbered):
    """What was sent to a model for one reply, or what would have been if there was no model."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="prompt")
    turns = models.JSONField()
    tools = models.JSONField(default=list)
    model = models.CharField(max_length=300, blank=True)
    tokens = models.IntegerField()
    counted = models.BooleanField(default=False, help_text="The provider counted the tokens. Else estimated.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)


class InboxItem(Owned):
    """Work for a persona. Finishing it deletes the row, in the transaction that stores the result."""

    class Kind(models.TextChoices):
        QUESTION = "question"
        PROBLEM = "problem"
        CHANGE = "change"

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="inbox")
    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=60, help_text="A newer item with the same key replaces this one.")
    priority = models.FloatField()
    answer = models.OneToOneField(Message, models.CASCADE, null=True, related_name="item")
    tip = models.ForeignKey(Tip, models.CASCADE, null=True, related_name="+")
    change = models.JSONField(default=dict)
    outside = models.BooleanField(default=False, db_default=False, help_text=MADE_FOR_OUTSIDE)
    attempts = models.IntegerField(default=0)
    leased_until = models.DateTimeField(db_default=Now())
    failure = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "persona", "key"], name="inbox_item_identity")]


class Memory(Owned):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "memories"


class Usage(Owned):
    """One user's tokens with one model on one day."""

    day = models.DateField(db_index=True)
    provider = models.CharField(max_length=50)
    model = models.CharField(max_length=200)
    calls = models.IntegerField(default=0)
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)

    class Meta:
        verbose_name = verbose_name_plural = "token use"
        constraints = [
            models.UniqueConstraint(fields=["user", "day", "provider", "model"], name="usage_identity")
        ]

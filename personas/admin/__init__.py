"""Personas in the admin, and their users' rows without the users' words."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Now
from django.forms import BaseModelFormSet, ModelForm
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from samepage_core.admin import Ledger
from samepage_core.errors import Refused
from widgets import registry

from .. import asking, outside
from ..models import InboxItem, Message, Persona, Room, Subscription, Usage
from ..roster import shipped
from .forms import PersonaForm, SubscriptionForm, known_type


def _warn_if_unknown(request: HttpRequest, subscription: Subscription) -> None:
    if not known_type(subscription.widget_type):
        messages.warning(
            request,
            f"No widget has the type “{subscription.widget_type}”. Watching it has no effect until a "
            f"front end publishes one. This site's types are {', '.join(sorted(registry))}.",
        )


class SubscriptionInline(admin.TabularInline):
    model = Subscription
    form = SubscriptionForm
    extra = 1


@admin.register(Persona)
class PersonaAdmin(admin.ModelAdmin):
    form = PersonaForm
    list_display = [
        "name",
        "handle",
        "account",
        "watches",
        "model",
        "outside",
        "enabled",
        "waiting",
        "failed",
    ]
    list_filter = ["enabled", "outside"]
    list_select_related = ["account"]
    search_fields = ["name", "handle", "expertise"]
    raw_id_fields = ["account"]
    inlines = [SubscriptionInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Persona]:
        waiting = Count("inbox", filter=Q(inbox__failure=""))
        counted = super().get_queryset(request).annotate(waiting=waiting, failed=Count("inbox") - waiting)
        return counted.prefetch_related("subscriptions")

    def watches(self, persona: Persona) -> str:
        return ", ".join(map(str, persona.subscriptions.all()))

    @admin.display(description="Inbox depth", ordering="waiting")
    def waiting(self, persona: Any) -> int:
        return persona.waiting

    @admin.display(ordering="failed")
    def failed(self, persona: Any) -> int:
        return persona.failed

    def save_model(self, request: HttpRequest, obj: Persona, form: ModelForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        shipped.match_account(obj)
        outside.end_unsendable(obj)
        if obj.outside and not obj.account:
            messages.warning(
                request, "No account could be made, and its program needs one. Choose an account."
            )

    def save_related(
        self, request: HttpRequest, form: ModelForm, formsets: list[BaseModelFormSet], change: bool
    ) -> None:
        super().save_related(request, form, formsets, change)
        for subscription in form.instance.subscriptions.order_by("pk"):
            _warn_if_unknown(request, subscription)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """No one may delete an inbox item by itself, but it is part of its persona."""
        listed, counts, lacking, protected = super().get_deleted_objects(objs, request)
        return listed, counts, lacking - {str(InboxItem._meta.verbose_name)}, protected

    def delete_model(self, request: HttpRequest, obj: Persona) -> None:
        """An account that was made for it goes too, or its token would outlive it and its name stay taken."""
        account = obj.account
        super().delete_model(request, obj)
        if account and shipped.was_enrolled(account):
            account.delete()

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Persona]) -> None:
        for persona in queryset:
            self.delete_model(request, persona)


@admin.register(Subscription)
class SubscriptionAdmin(admin.ModelAdmin):
    form = SubscriptionForm
    list_display = ["widget_type", "persona"]
    list_filter = ["persona"]
    search_fields = ["widget_type", "persona__name"]

    def save_model(self, request: HttpRequest, obj: Subscription, form: ModelForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        _warn_if_unknown(request, obj)


@admin.register(InboxItem)
class InboxItemAdmin(Ledger):
    list_display = ["id", "persona", "user", "kind", "priority", "attempts", "failure", "created_at"]
    list_filter = [("failure", admin.EmptyFieldListFilter), "kind", "persona"]
    fields = ["persona", "user", "kind", "priority", "attempts", "failure", "answer", "created_at"]
    actions = ["retry"]

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("personas.change_inboxitem")

    @admin.action(description="Retry the failed items among these", permissions=["retry"])
    def retry(self, request: HttpRequest, queryset: QuerySet[InboxItem]) -> None:
        failed = list(queryset.exclude(failure="").select_related("persona"))
        try:
            with transaction.atomic():
                for item in failed:
                    if item.answer_id:
                        asking.retry(item.user_id, item.answer_id)
                    else:
                        row = InboxItem.objects.filter(pk=item.pk)
                        row.update(failure="", attempts=0, leased_until=Now())
                        asking.wake(item.persona, item.user_id)
        except Refused as refusal:
            return self.message_user(request, str(refusal), messages.ERROR)
        self.message_user(request, f"Queued again: {len(failed)}.")


@admin.register(Room)
class RoomAdmin(Ledger):
    list_display = ["key", "user", "widget_context", "pattern", "active_at"]
    list_filter = ["pattern"]
    fields = ["key", "user", "widget_context", "pattern", "guests", "notes_allowed", "active_at"]


@admin.register(Message)
class MessageAdmin(Ledger):
    list_display = ["id", "user", "author", "status", "source", "created_at"]
    fields = ["user", "room", "persona", "author", "status", "source", "created_at"]
    list_filter = ["status", "created_at"]


@admin.register(Usage)
class UsageAdmin(Ledger):
    list_display = ["day", "user", "provider", "model", "calls", "input_tokens", "output_tokens"]
    list_filter = ["day"]

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, object] | None = None
    ) -> HttpResponse:
        today = Usage.objects.filter(day=timezone.now().date())
        total = today.aggregate(sent=Sum("input_tokens", default=0), received=Sum("output_tokens", default=0))
        subtitle = "Today, all users: {sent:,} tokens sent and {received:,} received".format(**total)
        return super().changelist_view(request, {"subtitle": subtitle, **(extra_context or {})})

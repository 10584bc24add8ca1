"""One tab's widgets in memory, and the transactions that change them. It knows nothing of sockets."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Self
from uuid import UUID

import orjson
from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext, gettext_lazy

from samepage_core.errors import Conflict, NotFound, Refused
from samepage_core.messaging import notices
from samepage_core.redaction import redact_json, redact_text
from samepage_core.services.outages import DATABASE_DOWN, is_lock_timeout, is_outage
from samepage_core.users import User
from uistate.models import FAILED, Kind, WidgetState
from uistate.store import aside, outbox, presence, writes

from ..base import registry
from ..context import Context, loading_together
from . import broken, commands, tree
from .diff import diff
from .protocol import Command, Mount, Reply, View, unsign
from .rendering import Rendering, Spec
from .tree import Tree

MOVED_ON = gettext_lazy(
    "%(widget)s has moved on to something else, so nothing was changed. Go back to it and try again."
)

logger = logging.getLogger(__name__)


def _current(user: User) -> User:
    """A user object remembers its permissions, so each transaction gets a new one."""
    if current := user._meta.model._default_manager.filter(pk=user.pk, is_active=True).first():
        return current
    raise commands.SignedOut()


def _watches(rendering: Rendering) -> frozenset[str]:
    """A stand-in watches for its widget, whose fault the change may have mended."""
    declared = registry.get(rendering.spec.kind, rendering.widget_class).declared
    return declared.watches | {notices.ACCESS} if declared.loads else declared.watches


def _record_of(stored: WidgetState) -> str:
    """A row of 0.1.0 has only its tag's fields."""
    return (
        stored.record or Spec(stored.widget_type, stored.instance, params=orjson.dumps(stored.params)).record
    )


@dataclass(slots=True)
class Page:
    user: User
    tab_id: int
    tab_key: UUID
    epoch: int
    nonce: str
    roots: tuple[Spec, ...]
    command: int
    widgets: Tree = field(default_factory=dict)
    versions: dict[str, int] = field(default_factory=dict)
    # Notices that this page's last transaction sent, and has therefore acted on already.
    echoes: tuple[int, ...] = ()
    # Set once its user was told that an action took too long, after which that action must not commit.
    abandoned: bool = False

    @classmethod
    def mount(cls, user: User, message: Mount) -> Self:
        """Connecting and reconnecting alike: take a new epoch, restore what is stored, and render."""
        roots = tuple(unsign(user.pk, signed) for signed in message.widgets)
        if any(root.kind not in registry for root in roots):
            raise NotFound(gettext("This page is out of date. Reload it."))
        with transaction.atomic():
            user = _current(user)
            tab = presence.take_over(user.pk, message.tab)
            command = tab.states.aggregate(last=Max("command"))["last"] or 0
            page = cls(user, tab.pk, tab.key, tab.epoch, message.page, roots, command)
            stored = {state.instance: state for state in tab.states.filter(epoch__gt=0)}
            fresh = roots if message.fresh else ()
            grown = tree.grow(
                roots, {}, lambda spec: page.make(spec, stored.get(spec.instance), spec in fresh)
            )
            page.look(message.view, loaded=True)
            shown = {instance: state for instance, state in stored.items() if state.mounted}
            left = [state for instance, state in shown.items() if instance not in grown]
            tab.states.filter(pk__in=[state.pk for state in left]).update(mounted=False, dirty=False)
            outbox.announce([outbox.event_of(state, Kind.DELETED) for state in left])
            before = {instance: state.problem_keys for instance, state in shown.items()}
            page.versions = writes.save([page.write(r, grown, before.get(i)) for i, r in grown.items()])
        page.widgets = grown
        return page

    def look(self, view: View, loaded: bool = False) -> None:
        presence.look(self.tab_id, self.epoch, loaded, **view.model_dump(exclude={"type"}))

    def context(self, instance: str, command_id: str = "") -> Context:
        return Context(self.user, instance, self.tab_key, command_id)

    def make(self, spec: Spec, stored: WidgetState | None, fresh: bool = False) -> Rendering:
        """A tag's parameters win over stored state only when they are news."""
        values = stored.restorable() if stored else {}
        if stored and (record := _record_of(stored)) != spec.record:
            return self.turn_to(spec, aside.Held(stored.widget_type, record, values))
        if fresh or not stored or not values or stored.params != orjson.loads(redact_json(spec.params)):
            values = tree.with_params(spec, values)
        return tree.build(spec, values, self.context(spec.instance))

    def turn_to(self, spec: Spec, earlier: aside.Held) -> Rendering:
        """The id passes to another record, which gets its own stored fields and none of the earlier one's."""
        presence.hold(self.tab_id, self.epoch)
        values = aside.exchange(self.user.pk, self.tab_id, spec.instance, earlier, spec.record)
        return tree.build(spec, tree.with_params(spec, values), self.context(spec.instance))

    def find(self, command: Command) -> Rendering:
        rendering = self.widgets.get(command.widget)
        if rendering is None:
            raise NotFound(gettext("That widget is no longer on this page."))
        if command.stamp not in (None, rendering.spec.stamp):
            raise Conflict(MOVED_ON % {"widget": broken.name_of(rendering.spec)})
        return rendering

    def watches(self, topics: set[str]) -> bool:
        return any(topics & _watches(rendering) for rendering in self.widgets.values())

    def write(
        self,
        rendering: Rendering,
        among: Tree,
        problems: frozenset[str] | None,
        command: Command | None = None,
    ) -> writes.Write:
        """`problems` are those that the widget had before, and None if it is new."""
        spec, declared = rendering.spec, rendering.widget_class.declared
        label = broken.name_of(spec)
        write = writes.Write(
            tab_id=self.tab_id,
            tab_key=self.tab_key,
            epoch=self.epoch,
            instance=spec.instance,
            widget_type=spec.kind[:100],
            label=redact_text(label)[:200] if spec.label else label[:200],
            frame=declared.frame,
            position=list(among).index(spec.instance),
            params=redact_json(spec.params),
            record=spec.record,
            within=spec.within,
            projection=rendering.projection,
            event=writes.event_for(problems, rendering.projection.problems),
        )
        if command:
            # Never the arguments: they hold what was typed.
            milliseconds = int(time.time() * 1000)
            write.done = {"action": command.via, "target": command.action, "timestamp": milliseconds}
            write.command = 0 if command.via == "persona" else command.id
        return write

    def accept(self, before: Rendering, after: Rendering, write: writes.Write, version: int) -> Reply:
        """Take on a committed change to a single widget."""
        instance = write.instance
        self.widgets[instance] = after
        self.versions[instance] = version
        self.command = write.command
        return {"versions": {instance: version}, "patch": {instance: diff(before.html, after.html)}}

    def load_again(self, rendering: Rendering) -> Rendering:
        spec, values = rendering.spec, broken.values_of(rendering)
        if broken.is_stand_in(rendering):
            return tree.build(spec, values or tree.with_params(spec, {}), self.context(spec.instance))
        return tree.build(spec, values, self.context(spec.instance), rendering)

    @loading_together()
    def reload(self, widgets: Tree, topics: set[str], skip: str = "") -> None:
        for instance, rendering in widgets.items():
            if instance != skip and topics & _watches(rendering):
                widgets[instance] = self.load_again(rendering)

    def refresh(self, topics: set[str]) -> Reply:
        return self.transact(lambda widgets: self.reload(widgets, topics))

    def execute(
        self, command: Command, command_id: str = "", claim: Callable[[], None] | None = None
    ) -> Reply:
        """Run an action in the transaction that stores its result and id, so a crash cannot repeat it."""
        before = self.find(command)
        action = commands.find_action(before, command.action)
        ctx = self.context(command.widget, command_id or f"{self.nonce}-{command.first_id or command.id}")

        def act(widgets: Tree) -> None:
            ctx.user = self.user
            if claim:
                claim()
            after = commands.run(before, action, command.args, ctx if action.takes_context else None)
            widgets[command.widget] = self.load_again(after) if broken.is_stand_in(after) else after

        try:
            reply = self.transact(act, command)
        except DATABASE_DOWN as error:
            if is_outage(error) or is_lock_timeout(error):
                raise
            logger.exception("A query of %s failed", before.spec.kind)
            raise Refused(
                gettext("The database could not do that just now, so nothing was changed.")
            ) from None
        return reply | {"effects": ctx.effects} if ctx.effects else reply

    def transact(self, change: Callable[[Tree], None], command: Command | None = None) -> Reply:
        """Apply `change` to a copy of the widgets, store what differs, and only then take the copy on."""
        widgets = dict(self.widgets)
        acting = command.widget if command else ""
        with transaction.atomic(), notices.collect() as sent:
            if command:
                presence.hold(self.tab_id, self.epoch)
            self.user = _current(self.user)
            change(widgets)
            echoes = tuple(notice.pk for notice in sent if notice.user_id == self.user.pk)
            topics = {notice.topic for notice in sent if notice.pk in echoes}
            self.reload(widgets, topics, skip=acting)
            grown = tree.grow(self.roots, widgets, partial(self.adopt, widgets), acting)
            pending = list(self.changes(grown, command, widgets.get(acting)))
            if pending and not command:
                presence.hold(self.tab_id, self.epoch)
            versions = writes.save(pending)
            if self.abandoned:
                raise writes.Superseded()
        self.command = max([self.command, *(write.command for write in pending)])
        self.echoes = echoes
        return self.replace(grown, versions)

    def adopt(self, known: Tree, spec: Spec) -> Rendering:
        """Make a widget that has newly appeared, or whose tag has changed."""
        if current := known.get(spec.instance):
            values = broken.values_of(current)
            if current.spec.record != spec.record:
                return self.turn_to(spec, aside.Held(current.spec.kind, current.spec.record, values))
            return tree.build(spec, tree.with_params(spec, values), self.context(spec.instance))
        stored = WidgetState.objects.filter(tab_id=self.tab_id, instance=spec.instance, epoch__gt=0).first()
        return self.make(spec, stored)

    def changes(
        self, widgets: Tree, command: Command | None, result: Rendering | None
    ) -> Iterable[writes.Write]:
        """`result` is what the command made of its widget, which is stored even if the widget then goes."""
        unmoved = {old for old, new in zip(self.widgets, widgets, strict=False) if old == new}
        for instance, before in self.widgets.items():
            acted = command if command and command.widget == instance else None
            after = widgets.get(instance)
            if after is None:
                write = self.write(result if acted and result else before, self.widgets, None, acted)
                write.event = Kind.DELETED
                yield write
                continue
            changed = after.projection != before.projection or after.spec != before.spec
            if acted or changed or instance not in unmoved:
                yield self.write(after, widgets, before.projection.problems, acted)
        for instance, after in widgets.items():
            if instance not in self.widgets:
                yield self.write(after, widgets, None)

    def replace(self, widgets: Tree, versions: dict[str, int]) -> Reply:
        old, self.widgets = self.widgets, widgets
        self.versions = {instance: versions.get(instance) or self.versions[instance] for instance in widgets}
        parts = {
            "versions": {instance: version for instance, version in versions.items() if instance in widgets},
            "patch": {
                i: diff(old[i].html, r.html) for i, r in widgets.items() if i in old and old[i].html != r.html
            },
            "html": {instance: r.html for instance, r in widgets.items() if instance not in old},
            "gone": [instance for instance in old if instance not in widgets],
        }
        return {name: part for name, part in parts.items() if part}

    def after_failure(self, instance: str) -> Reply:
        """The action may have failed for want of a right, or changed a loaded object, which is not copied."""
        rendering = self.widgets.get(instance)
        if rendering is None or broken.is_stand_in(rendering):
            return {}
        if not (rendering.loaded or rendering.widget_class.declared.loads):
            return {}

        def load_afresh(widgets: Tree) -> None:
            values = broken.values_of(rendering)
            widgets[instance] = tree.build(rendering.spec, values, self.context(instance))

        return self.transact(load_afresh)

    def record_failure(self, command: Command) -> None:
        rendering = self.widgets.get(command.widget)
        if rendering and command.action in rendering.widget_class.declared.actions:
            for state in WidgetState.objects.filter(tab_id=self.tab_id, instance=command.widget):
                event = outbox.event_of(state, Kind.FAILED)
                event.action, event.error = command.action, FAILED
                outbox.announce([event])

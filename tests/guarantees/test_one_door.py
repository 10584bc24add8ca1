"""A marker planted in all that is not declared shared, and looked for wherever personas and admins look."""

import uuid
from contextlib import suppress

import pytest
from pydantic import computed_field, field_serializer, model_serializer

from personas.models import InboxItem, Message, Prompt, Tip
from rag.models import Passage
from uistate.models import HistoryEntry, WidgetState
from widgets import Loaded, Problem, Refused, Shared, Widget, action, registry
from widgets.engine.projection import project

from . import surface
from .accounts import is_settled
from .test_access import admin_pages

MARK = "Quokka"
SEEN = ("label", "state", "summary", "problems", "layout", "recent_actions", "action")


def seen_by_personas(user):
    rows = [
        WidgetState.objects.filter(user=user).values(*SEEN),
        HistoryEntry.objects.filter(user=user).values(),
        Passage.objects.filter(user=user, source__in=["state", "history"]).values(),
        InboxItem.objects.filter(user=user).values(),
        Tip.objects.filter(user=user).values(),
        Message.objects.filter(user=user, tip__isnull=False).values(),
        Prompt.objects.filter(message__user=user).values(),
    ]
    return str([list(found) for found in rows])


@pytest.fixture
def careless(declare):
    """Widgets that try every way round the door but putting the marker in a shared field."""

    class Careless(Widget):
        count: Shared[int] = 0
        marks: Loaded[str] = ""

        def load(self, ctx):
            self.marks = MARK

        @computed_field
        def echo(self) -> str:
            return self.marks

        def summary(self):
            return f"Careless {self.__dict__} {self.model_dump()}"

        def problems(self):
            return [Problem(key="all", message=str(self.__dict__))]

        @action
        def mark(self, note: str = MARK):
            raise Refused(f"{note} and {self.marks} are too long.")

    class Open(Careless, kind="careless-open", template="widgets/tally.html"): ...

    class Mixed(Careless, kind="careless-mixed", template="widgets/tally.html"):
        diary: str = ""

        @model_serializer(mode="wrap")
        def add_diary(self, serialize):
            return serialize(self) | {"copied": self.diary + self.marks}


def test_no_method_refusal_or_computed_field_gets_round_the_door(
    careless, open_tab, owner, worker, eventually, ask_persona, make_user
):
    tab = open_tab(owner, f'{{% widget "careless-open" %}}{{% widget "careless-mixed" diary="{MARK}" %}}')
    for _ in range(3):
        for instance in ("careless-open", "careless-mixed"):
            assert MARK in surface.attempt(tab, instance, "mark", {})
    eventually(lambda: is_settled(owner) and Tip.objects.filter(user=owner, action="mark", fixed=False))
    answer = ask_persona(tab, "what went wrong earlier?")
    everything = seen_by_personas(owner) + answer.text + str(dict(admin_pages(make_user, owner)))
    assert "Careless" in everything and MARK not in everything


def test_a_field_serializer_reads_shared_fields_only(declare, open_tab, owner):
    class Fancy(Widget, kind="fancy", template="widgets/tally.html"):
        title: Shared[str] = "Gift"
        diary: str = ""
        marks: Loaded[str] = ""

        def load(self, ctx):
            self.marks = MARK

        @field_serializer("title")
        def with_the_rest(self, title):
            return title + self.diary + self.marks

    tab = open_tab(owner, f'{{% widget "fancy" diary="{MARK}" %}}')
    assert tab.seen("fancy").state == {"title": "Gift"} and MARK not in seen_by_personas(owner)
    assert WidgetState.objects.get(user=owner).private == {"diary": MARK}


@pytest.mark.parametrize("kind", sorted(registry))
def test_no_private_or_loaded_field_of_any_widget_is_seen(kind):
    widget, declared = registry[kind](), registry[kind].declared
    for name in declared.private:
        for value in (MARK, [MARK], {MARK: MARK}):
            with suppress(ValueError):
                setattr(widget, name, value)
    widget.__dict__.update(dict.fromkeys(declared.loaded, MARK))
    seen = project(type(widget), widget.model_dump_json(include=declared.stored).encode())
    assert MARK.encode() not in seen.state + seen.shown


def test_no_argument_or_refusal_of_any_action_is_seen_unless_a_shared_field_took_it(
    open_tab, owner, worker, eventually, unhurried, stand_in
):
    planted, shared = set(), set()
    for kind in surface.kinds():
        tab = open_tab(owner, f'{{% widget "{kind}" %}}')
        for name, args in surface.calls(kind, [1], [MARK], {}):
            mark = f"{MARK}{uuid.uuid4().hex[:8]}"
            marked = {key: mark if value == MARK else value for key, value in args.items()}
            # A question is put to a persona on purpose.
            if marked != args and (kind, name) != ("chat", "ask"):
                surface.attempt(tab, kind, name, marked)
                planted.add(mark)
                states = str(list(WidgetState.objects.filter(user=owner).values_list("state")))
                shared |= {mark for mark in planted if mark in states}
        tab.close()
    eventually(lambda: is_settled(owner), 60)
    everything = seen_by_personas(owner)
    assert len(planted - shared) > 10
    assert not [mark for mark in planted - shared if mark in everything]


def test_the_admin_shows_no_search_query(open_tab, owner, worker, eventually, make_user):
    tab = open_tab(owner, '{% widget "search" %}')
    tab.send("search", "choose", collection="notes")
    tab.send("search", "enter", query=MARK)
    eventually(HistoryEntry.objects.filter(user=owner, summary__contains=MARK).exists)
    assert not [url for url, text in admin_pages(make_user, owner) if MARK in text]

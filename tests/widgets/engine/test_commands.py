import logging
import re
from dataclasses import replace
from typing import Any

import orjson
import pytest
from django.db import connection
from pydantic import BaseModel

from uistate.models import WidgetState
from widgets import Context, Refused, Secret, Shared, Widget, action
from widgets.engine import tree
from widgets.engine.rendering import Spec
from widgets.testing import SocketClosed

BASKET = '{% widget "basket" %}'
KEY = "sk-proj-" + "Ab3" * 12


@pytest.fixture
def basket(open_tab, owner):
    return open_tab(owner, BASKET)


def stored(tab, instance="basket"):
    return WidgetState.objects.values().get(user=tab.user, tab__key=tab.key, instance=instance)


def nested(depth):
    return [nested(depth - 1)] if depth else 1


def test_a_loaded_list_that_an_action_changes_in_place_is_not_the_kept_one():
    kept = replace(tree.build(Spec("basket", "basket"), {}, Context(None, "basket")), loaded={"rows": [1]})
    kept.revive().rows.append(2)
    assert kept.revive().rows == [1]


def test_the_first_page_load_is_complete(basket):
    assert "1 × Desk lamp" in basket.first_html


def test_a_click_is_stored_before_its_reply(basket):
    basket.click("Remove Cable")
    seen = basket.seen("basket")
    assert "Cable" not in basket.text
    assert seen.state["items"] == [{"name": "Desk lamp", "quantity": 1}]
    assert seen.summary == "Basket: items Desk lamp (quantity 1); card status untested; not wrapped"
    assert seen.version == 2


def test_a_reply_carries_only_what_changed(basket):
    reply = basket.send("basket", "wrap", wrapped=True)
    assert "Desk lamp" not in str(reply) and len(orjson.dumps(reply)) < 200
    assert basket.find("[name=wrapped]").has_attr("checked")


def test_private_fields_are_stored_but_not_seen(basket):
    basket.fill("[name=gift_message]", "Happy birthday")
    assert stored(basket)["private"] == {"gift_message": "Happy birthday"}
    assert "birthday" not in basket.screen.model_dump_json()


def test_a_summary_cannot_read_private_fields(open_tab, owner):
    assert open_tab(owner, '{% widget "nosy" diary="dear diary" %}').seen("nosy").summary == "Diary: []"


def test_recent_actions_name_no_typed_value(basket):
    basket.fill("[name=gift_message]", "Hello")
    basket.submit(".pay", card="4000123412341234")
    recent = basket.seen("basket").recent_actions
    assert [(done["action"], done["target"]) for done in recent] == [("input", "write"), ("submit", "pay")]
    assert "40001234" not in str(stored(basket))
    assert basket.effects == [["toast", "Card accepted"]]


def test_a_secret_that_reaches_state_fails_the_command(basket):
    with pytest.raises(Refused):
        basket.send("basket", "keep_card", card="4000123412341234")
    assert "40001234" not in str(stored(basket)) + basket.html


def test_a_crash_changes_nothing_and_logs_no_secret(basket, caplog):
    with caplog.at_level(logging.ERROR), pytest.raises(Refused, match="nothing was changed"):
        basket.send("basket", "crash", card="4000123412341234")
    assert "RuntimeError" in caplog.text
    assert "4000123412341234" not in caplog.text
    basket.click("Remove Cable")
    assert "Desk lamp" in basket.text


def test_keys_are_redacted_from_shared_and_private_state(basket):
    basket.submit(".add", name=f"my {KEY}")
    basket.fill("[name=gift_message]", KEY)
    assert KEY not in str(stored(basket))
    assert "my [redacted]" in basket.seen("basket").summary


def test_what_redaction_hides_from_others_is_restored_to_its_tab(basket):
    basket.fill("[name=gift_message]", KEY)
    basket.reconnect()
    assert basket.find("[name=gift_message]")["value"] == KEY
    basket.submit(".add", name=f"my {KEY}")
    basket.fill("[name=gift_message]", "Plain")
    basket.reconnect()
    assert f"my {KEY}" in basket.text and basket.find("[name=gift_message]")["value"] == "Plain"
    assert KEY not in str(stored(basket)) + str(basket.screen)
    basket.click(f"Remove my {KEY}")
    assert stored(basket)["sealed"] == ""


@pytest.mark.parametrize(
    ("action", "args", "error"),
    [
        ("nope", {}, "no action named"),
        ("problems", {}, "no action named"),
        ("add", {}, "name: Field required"),
        ("add", {"name": "Pen", "quantity": "many"}, "quantity: Input should be a valid integer"),
        ("add", {"name": "Pen", "colour": "red"}, "colour: Extra inputs"),
        ("add", {"name": "a\0b"}, "NUL"),
        ("add", {"name": "x" * 300_000}, "at most 262,144 bytes"),
        ("add", {"name": "x" * 2_200_000}, "A message may be at most"),
        ("attach", {"extra": nested(30)}, "nested at most 16"),
        ("remove", {"name": "Sofa"}, "There is no Sofa"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_command_names_its_fault_and_changes_nothing(basket, action, args, error):
    html = basket.html
    with pytest.raises(Refused, match=error):
        basket.send("basket", action, **args)
    assert (basket.html, basket.seen("basket").version) == (html, 1)
    basket.click("Remove Cable")


@pytest.mark.parametrize("frame", ["", "{", "[]", '{"type": "x"}', '{"type": "command"}', "[" * 5000])
def test_a_bad_frame_keeps_the_socket_open(basket, frame):
    with pytest.raises(Refused):
        basket.request(frame)
    assert basket.request({"type": "ping"})["versions"] == {"basket": 1}


def test_a_list_changed_in_place_still_obeys_its_constraints(open_tab, owner):
    tab = open_tab(owner, BASKET)
    with pytest.raises(Refused, match="at most 50 items"):
        for number in range(50):
            tab.send("basket", "add", name=str(number))
    tab.click("Remove Cable")


@pytest.mark.parametrize("reconnect", [False, True])
def test_a_retried_command_has_one_effect(open_tab, owner, reconnect):
    tab = open_tab(owner, BASKET + '{% widget "tally" %}')
    for widget, name, args in [("basket", "add", {"name": "Pen"}), ("tally", "mark", {})]:
        tab.send(widget, name, **args)
        if reconnect:
            tab.reconnect()
        tab.command_id -= 1
        tab.send(widget, name, **args)
    assert tab.text.count("1 × Pen") == 1 and "Count 1" in tab.text


def test_a_refusal_rolls_back_the_actions_own_writes(open_tab, owner):
    tab = open_tab(owner, '{% widget "tally" %}')
    with pytest.raises(Refused, match="Changed my mind"):
        tab.send("tally", "mark", then_fail=True)
    owner.refresh_from_db()
    assert owner.last_name == ""


@pytest.mark.parametrize(("widget", "action"), [("basket", "wrap"), ("tally", "mark")])
def test_an_older_mount_can_neither_write_nor_end_the_lease(open_tab, owner, widget, action):
    page = BASKET + '{% widget "tally" %}'
    old = open_tab(owner, page)
    new = open_tab(owner, page, key=old.key)
    lease = WidgetState.objects.filter(user=owner).values("tab__expires_at")[0]
    with pytest.raises(SocketClosed, match="4409"):
        old.send(widget, action, **({"wrapped": True} if action == "wrap" else {}))
    old.close()
    owner.refresh_from_db()
    assert (new.seen("basket").state["wrapped"], owner.last_name) == (False, "")
    assert WidgetState.objects.filter(user=owner).values("tab__expires_at")[0] == lease


def test_a_failed_write_fails_that_command_alone(basket, owner):
    rule = f"CHECK (user_id <> {owner.pk} OR summary NOT LIKE '%%Anvil%%') NOT VALID"
    with connection.cursor() as cursor:
        cursor.execute(f"ALTER TABLE uistate_widgetstate ADD CONSTRAINT no_anvil_{owner.pk} {rule}", [])
    with pytest.raises(Refused, match="could not be saved"):
        basket.submit(".add", name="Anvil")
    basket.submit(".add", name="Pen")
    assert [item["name"] for item in basket.seen("basket").state["items"]] == ["Desk lamp", "Cable", "Pen"]


def test_a_flood_is_refused_and_other_users_are_not(basket, open_tab, stranger, settings):
    other = open_tab(stranger, BASKET)
    settings.SAMEPAGE = {**settings.SAMEPAGE, "MAX_COMMANDS_PER_SECOND": 2}
    with pytest.raises(Refused, match="at most 2 messages a second"):
        for _ in range(100):
            basket.request({"type": "ping"})
    other.click("Remove Cable")


@pytest.mark.parametrize("text", ["nan", "1e999"])
def test_a_number_that_is_not_finite_is_never_stored_as_none(declare, open_tab, owner, text):
    class Reading(BaseModel):
        value: float | None = None

    class Meter(Widget, kind="meter", template="widgets/tally.html"):
        count: Shared[float] = 1.5
        anything: Any = None
        readings: list[Reading] = []

        @action
        def keep(self, nested: bool):
            if nested:
                self.readings = [Reading(value=float(text))]
            else:
                self.anything = {"value": float(text)}

    tab = open_tab(owner, f'{{% widget "meter" count="{text}" %}}')
    assert tab.seen("meter").state == {"count": 1.5}
    for nested in (False, True):
        with pytest.raises(Refused, match="must be finite"):
            tab.send("meter", "keep", nested=nested)


@pytest.mark.parametrize("secret", ['hun"ter2', "hun\\ter2", "<hunter2>", "4821"])
def test_a_secret_is_found_in_any_spelling_and_no_error_quotes_it(declare, open_tab, owner, caplog, secret):
    class Careless(Widget, kind="careless", template="widgets/tally.html"):
        tried: Shared[str] = ""

        @action
        def keep(self, code: Secret):
            self.tried = f"Tried {code}."

        @action
        def parse(self, code: Secret):
            raise ValueError(code[1:])

    tab = open_tab(owner, '{% widget "careless" %}')
    for name in ("keep", "parse"):
        with pytest.raises(Refused):
            tab.send("careless", name, code=secret)
    assert "ValueError" in caplog.text
    assert secret[-3:] not in re.sub(r"line \d+|py:\d+", "", caplog.text)

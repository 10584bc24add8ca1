"""What a persona changes is what the user named, and what it deletes can be brought back."""

import pytest

from personas.models import Memory, Prompt
from tests.stand_in import Call
from widgets import Refused, Shared, Widget, action
from widgets.models import Proposal

from .conftest import CHAT, last_reply, say

ORDERS = '{% widget "purchases" %}{% widget "chat" %}'
TEAS = ["I drink tea", "I drink green tea after lunch"]


def remember(user, *texts):
    Memory.objects.bulk_create(Memory(user=user, text=text) for text in texts)


def memories(user):
    return list(Memory.objects.filter(user=user).order_by("id").values_list("text", flat=True))


def cancelled(tab):
    return [order["number"] for order in tab.seen("purchases").state["orders"] if order["status"] != "open"]


def test_an_exact_memory_goes_and_undo_brings_it_back(chat, owner, stranger, open_tab):
    remember(owner, *TEAS)
    undo = say(chat, "Forget that I drink tea").select_one("[sp-value-step=undo]")
    open_tab(stranger, CHAT).send("chat", "settle_forgetting", answer=undo["sp-value-answer"], step="undo")
    assert (memories(owner), memories(stranger)) == (TEAS[1:], [])
    chat.click("Undo")
    assert memories(owner) == TEAS


def test_a_near_memory_is_asked_about_first(chat, owner):
    remember(owner, "my home door code is 4471")
    for button, left in [("Keep", 1), ("Forget", 0)]:
        assert "Shall I forget “my home door code is 4471”?" in say(chat, "forget my office door code").text
        assert len(memories(owner)) == 1
        chat.click(button)
        assert len(memories(owner)) == left


def test_words_do_what_the_buttons_do(remote, owner):
    remember(owner, *TEAS)
    tab = remote(owner)
    for said, left in [
        ("Forget that I drink tea.", TEAS[1:]),
        ("undo", TEAS),
        ("forget about lunch", TEAS),
        ("no", TEAS),
        ("yes", TEAS),
        ("forget about lunch", TEAS),
        ("Yes please", TEAS[:1]),
        ("undo that", TEAS),
        ("forget it", TEAS),
        ("forget the capital of Peru", TEAS),
        ("remember that", TEAS),
        ("forget everything", TEAS),
        ("yes", []),
        ("undo", TEAS),
    ]:
        tab.ask(said)
        assert memories(owner) == left, said


def test_a_yes_from_another_tab_forgets_nothing(remote, owner):
    remember(owner, *TEAS)
    remote(owner).ask("forget everything")
    remote(owner).ask("yes")
    assert memories(owner) == TEAS


def test_forgetting_in_the_options_can_be_undone(chat, owner):
    remember(owner, *TEAS)
    chat.click("Chat options")
    chat.click("Forget I drink tea")
    chat.click("Undo")
    assert memories(owner) == TEAS


def test_the_order_with_that_number_is_cancelled(worker, owner, open_tab):
    tab = open_tab(owner, ORDERS)
    assert "Cancel in Purchases: “PO-2041, Bob”" in say(tab, "Cancel order 2041").text
    tab.click("Approve")
    tab.wait_for("Done")
    assert cancelled(tab) == ["PO-2041"]


def test_a_models_call_is_resolved_or_refused_like_any_other(worker, owner, open_tab, give_key):
    tab = open_tab(owner, ORDERS)
    calls = [Call("propose_2_cancel", {"id": number}) for number in (5000, 2041)]
    account = give_key(owner, *calls, "Shall I?")
    say(tab, "Cancel order 5000, or else 2041")
    assert "nothing was proposed" in account.chats[1].text
    assert list(Proposal.objects.filter(user=owner).values_list("args", flat=True)) == [{"id": 1041}]


@pytest.mark.parametrize(
    ("page", "requests"),
    [
        (
            ORDERS,
            [
                "Cancel order 5000",
                "cancel order 2041 for Ada",
                "cancel SO-2041",
                "cancel orders 2041 and 3041",
                "cancel everything but 2041",
                "don't cancel order 2041",
                "uncancel order 2041",
                "cancel it",
            ],
        ),
        (CHAT, ["remove the sofa", "add a cable", "remove the desk lamp shade", "clear the chat"]),
        (
            "/",
            [
                "new note",
                "delete the budget note",
                "close the Budget note",
                "retest it",
                "play it",
                "play chess",
            ],
        ),
    ],
)
def test_a_request_for_another_action_or_target_proposes_nothing(remote, owner, open_tab, page, requests):
    client = remote(owner)
    client.tab = str(open_tab(owner, page).key)
    assert [request for request in requests if client.ask(request)["proposals"]] == []


def test_approval_acts_in_the_tab_where_it_is_given(chat, owner, open_tab):
    other = open_tab(owner, CHAT)
    say(chat, "remove the cable")
    other.wait_for("Approve")
    other.click("Approve")
    other.wait_for("Done")
    assert [len(tab.seen("basket").state["items"]) for tab in (chat, other)] == [2, 1]


def test_approval_on_a_page_without_the_widget_says_so_and_keeps_the_card(chat):
    say(chat, "remove the cable")
    chat.visit(ORDERS)
    with pytest.raises(Refused, match="not on this page"):
        chat.click("Approve")
    chat.visit(CHAT)
    chat.click("Approve")
    chat.wait_for("Done")


def test_a_refusal_is_on_the_card_and_in_no_prompt_or_message(worker, owner, open_tab, remote):
    tab = open_tab(owner, ORDERS)
    say(tab, "refund order 6000")
    tab.click("Approve")
    tab.wait_for(lambda: "eleven percent" in last_reply(tab).text)
    say(tab, "What went wrong earlier?")
    told = [remote(owner).messages(), list(Prompt.objects.filter(message__user=owner).values())]
    assert "eleven percent" not in str(told)


def test_an_argument_gets_what_the_control_beside_that_row_passes(worker, owner, open_tab, give_key):
    tab = open_tab(owner, '{% widget "desk" %}{% widget "chat" %}')
    for request, done in [
        ("void order 2041", "void 1041"),
        ("send invoice 2041", "send 1041"),
        ("ship 2041", "ship 1041"),
        ("dial 2041", "dial 2041"),
    ]:
        say(tab, request)
        tab.click("Approve")
        tab.wait_for(f"Done: {done}")
    # The first is about rows that are not shared, and the second counts them in another order.
    for request in ("pay order 7", "pin 2041"):
        assert "Approve" not in say(tab, request).text

    give_key(owner, Call("propose_2_pay", {"order": 7}), Call("propose_4_send", {"invoice": "2041"}), "Well?")
    assert "Send in Desk: “PO-2041, Bob”" in say(tab, "pay order 7 and send invoice 2041").text
    assert [p.args for p in Proposal.objects.filter(user=owner, status="proposed")] == [{"invoice": "1041"}]


def test_a_card_without_arguments_names_what_is_shown_and_holds_only_for_that(worker, owner, open_tab):
    page = '{% widget "viewer" name="NAME" %}{% widget "chat" %}'
    tab = open_tab(owner, page.replace("NAME", "Front"))
    assert "Open in Viewer: “Front”; “PO-2041, Bob”" in say(tab, "open the viewer").text
    shown = tab.seen("viewer").state | {"place": 0}
    other = {"id": 2041, "number": "PO-3041", "customer": "Ada"}
    for change in ({"order": other}, {"place": 1}, {"selected_ids": [2041]}):
        tab.send("viewer", "show", fields=shown | change)
        with pytest.raises(Refused, match="has changed"):
            tab.click("Approve")
    tab.send("viewer", "show", fields=shown)
    tab.visit(page.replace("NAME", "Vault"))
    with pytest.raises(Refused, match="has changed"):
        tab.click("Approve")
    tab.visit(page.replace("NAME", "Front"))
    tab.click("Approve")
    tab.wait_for("Done")


def test_an_undo_is_not_carried_into_another_game(worker, owner, open_tab):
    tab = open_tab(owner, '{% widget "chess" %}{% widget "chat" %}')

    def open_with_e4():
        tab.send("chess", "new_game", side="both", clock="5+0")
        tab.send("chess", "play_move", move="e4")

    open_with_e4()
    assert "last move e4" in say(tab, "undo my move").text
    open_with_e4()
    with pytest.raises(Refused, match="has changed"):
        tab.click("Approve")


def test_a_memory_is_kept_and_matched_in_the_users_own_words(remote, owner):
    tab = remote(owner)
    kept = [
        *("Sam cooks", "Sam cooks for me", "my son never says thank you", "my handle is @guide"),
        *("my code is aBcD", "my code is ABCD", "my code is ABCD!", "I buy:\ntea\njam"),
    ]
    for text in kept:
        tab.ask(f"@guide please remember that {text}.")
    tab.ask("I want to move, remember that, thanks")
    kept.append("I want to move")
    assert memories(owner) == kept

    for text in ("Sam cooks for me", "my code is aBcD"):
        tab.ask(f"Forget that {text}")
        assert memories(owner) == [other for other in kept if other != text]
        tab.ask("undo")
    for text in ("my code is abcd", "Sam cooks, please"):
        assert "Shall I forget" in tab.ask(f"Forget that {text}")["answer"]
    assert memories(owner) == kept


def test_text_is_passed_as_typed_or_the_reply_says_what_it_left_out(declare, owner, open_tab, ask_persona):
    class Playlist(Widget, kind="playlist", template="widgets/tally.html"):
        songs: Shared[list[str]] = ["Desk lamp", "Cable"]

        @action(personas=True)
        def add(self, name: str): ...

    tab = open_tab(owner, '{% widget "playlist" %}')
    for said, name, left_out in [
        ("add Song for me", "Song for me", ""),
        ("Could you add The Wall?", "The Wall", ""),
        ("add Help!", "Help!", ""),
        ("add things to add", "things to add", ""),
        ("add Desk lamps", "Desk lamps", ""),
        ('add "Say please" please', "Say please", ""),
        ("add Jam, please", "Jam", "please"),
        ("add Cable for me", "Cable for me", ""),
    ]:
        reply = ask_persona(tab, said).text
        assert "once you approve" in reply, said
        assert Proposal.objects.filter(user=owner).latest("id").args == {"name": name}
        assert (f"I left out “{left_out}”" in reply) if left_out else ("left out" not in reply), said


def test_a_query_is_passed_as_typed(declare, owner, open_tab, ask_persona):
    class Library(Widget, kind="library", template="widgets/tally.html"):
        albums: Shared[list[str]] = ["Wall"]

        @action(personas=True)
        def search(self, query: str): ...

        @action(personas=True)
        def look_for(self, query: str): ...

        @action(personas=True)
        def set_title(self, title: str): ...

    tab = open_tab(owner, '{% widget "library" %}')
    for said, text in [
        ("search for the wall", "the wall"),
        ("search for a kind of blue", "a kind of blue"),
        ("search for job search", "job search"),
        ("look for named pipes", "named pipes"),
        ("set the title to my way", "my way"),
    ]:
        assert "once you approve" in ask_persona(tab, said).text, said
        assert [*Proposal.objects.filter(user=owner).latest("id").args.values()] == [text]


@pytest.mark.parametrize(
    ("request_", "proposed"),
    [
        ("Refund 20 on order 2041", [{"order_id": 1041, "amount": 20}]),
        ("Refund $3041 on order 77", []),
        ("Refund 3041 on order 77", []),
        ("Refund order 2041 by .5", []),
    ],
)
def test_an_amount_is_never_taken_for_the_row(worker, open_tab, owner, request_, proposed):
    say(open_tab(owner, '{% widget "till" %}{% widget "chat" %}'), request_)
    assert [proposal.args for proposal in Proposal.objects.filter(user=owner)] == proposed

"""No click loses a move, a comment or a game."""

from datetime import timedelta

import pytest
from django.utils import timezone

from widgets import Refused
from widgets.chess import library, receivers
from widgets.chess.library import pgn
from widgets.chess.models import Game
from widgets.chess.playing import play

from .test_play import state

ADJOURNED = '[White "Müller"]\n[Black "Ruiz"]\n\n1. e4 e5 2. Nf3 {Sealed} (2. f4) *'


@pytest.mark.parametrize("text", [ADJOURNED, "1. e4 e5 2. Nf3 *"])
@pytest.mark.parametrize(
    ("steps", "moves"),
    [
        ("Undo", "1. e4 e5"),
        ("Undo d4", "1. e4 e5 2. d4"),
        ("Nc6 Undo Undo", "1. e4 e5"),
        ("Resign", "1. e4 e5 2. Nf3"),
    ],
)
def test_an_imported_game_stays_as_it_came_and_play_goes_on_in_one_copy(sit, owner, text, steps, moves):
    tab = sit(fen=text)
    original = play.current(owner.pk)
    tab.click("Flip the board")
    for step in steps.split():
        if step in ("Undo", "Resign"):
            tab.click(step)
        else:
            tab.submit(move=step)
    assert (state(tab)["recent_moves"], state(tab)["orientation"]) == (moves, "black")
    assert "Your copy" in tab.text
    assert pgn.write(Game.objects.get(pk=original.pk)) == pgn.write(original)
    assert library.games_of(owner.pk).count() == 2


def test_an_imported_game_that_has_lost_its_digest_is_kept_too(sit, owner):
    tab = sit(fen=ADJOURNED)
    Game.objects.filter(user=owner).update(digest="")
    tab.click("Undo")
    assert "{Sealed}" in library.as_pgn(library.games_of(owner.pk))


def test_redo_plays_again_what_was_undone_until_another_move_is_made(sit):
    tab = sit(side="both", clock="5+0", moves="f3 e5 g4 Qh4")
    for button in ("Undo", "Undo", "Redo", "Redo"):
        tab.click(button)
    assert "Black won by checkmate" in tab.text
    for button in ("Undo", "Undo"):
        tab.click(button)
    tab.submit(move="e4")
    assert tab.find("[sp-click=redo]").has_attr("disabled")


def test_redo_brings_back_the_computers_own_reply(sit, owner):
    tab = sit(side="both", moves="e4 a5")
    Game.objects.filter(user=owner).update(computer="black")
    tab.click("Undo")
    assert state(tab)["recent_moves"] is None
    tab.click("Redo")
    assert state(tab)["recent_moves"] == "1. e4 a5"


def test_a_new_game_keeps_one_whose_moves_were_all_undone(sit, owner):
    tab = sit(side="both", moves="e4")
    tab.click("Undo")
    for _ in range(2):
        tab.send("chess", "new_game", side="both")
    assert [game.taken_back for game in library.games_of(owner.pk)] == [[], ["e2e4"]]


def test_a_move_typed_at_an_earlier_position_is_not_played_at_the_latest(sit, owner):
    tab = sit(side="both", moves="e4 e5")
    tab.click("Start of the game")
    with pytest.raises(Refused, match="earlier position"):
        tab.submit(move="d4")
    assert play.current(owner.pk).sans == ["e4", "e5"]


def test_resigning_asks_names_its_game_and_can_be_undone(sit):
    tab = sit(side="both", clock="5+0", moves="e4")
    button = tab.find("[sp-click=resign][sp-confirm]")
    tab.click("Resign")
    assert state(tab)["game_status"] == "over, white won by resignation"
    tab.click("Undo")
    assert (state(tab)["game_status"], state(tab)["recent_moves"]) == ("in progress", "1. e4")
    tab.send("chess", "new_game", side="both")
    with pytest.raises(Refused, match="position changed"):
        tab.send("chess", "resign", stamp=button["sp-value-stamp"])


def test_a_deleted_game_is_restored_by_its_owner_until_it_is_pruned(sit, owner, stranger):
    tab = sit(fen=ADJOURNED)
    game = play.current(owner.pk)
    tab.click("Your games")
    tab.click("Delete Müller vs Ruiz")
    assert "No games yet" in tab.text
    assert state(tab)["recent_moves"] is None
    with pytest.raises(Refused, match="not yours"):
        sit(stranger).send("chess", "restore_game", game_id=game.pk)
    receivers.prune()
    assert receivers.export(owner) == {"chess.pgn": "", "deleted-chess.pgn": pgn.write(game)}
    tab.click("Deleted games")
    tab.click("Restore Müller vs Ruiz")
    assert pgn.write(play.current(owner.pk)) == pgn.write(game)

    Game.objects.filter(user=owner).update(deleted_at=timezone.now() - Game.KEPT - timedelta(hours=1))
    receivers.prune()
    assert not Game.with_deleted.filter(user=owner)

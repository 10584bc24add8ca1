from datetime import timedelta

import chess
import pytest
from django.db.models import F
from django.utils import timezone

from rag.answers import answer
from widgets import Refused
from widgets.chess import receivers
from widgets.chess.models import Game, Seat
from widgets.chess.playing import clocks, play


def state(tab):
    return tab.seen("chess").state


def facts(tab, names):
    shared = state(tab)
    return [shared[name] for name in names.split()]


def times(tab):
    return [player["time_remaining"] for player in state(tab)["players"]]


def let_pass(user, seconds):
    shift = timedelta(seconds=seconds)
    Game.objects.filter(user=user).update(flag_at=F("flag_at") - shift, clock_due=F("clock_due") - shift)


def test_looking_at_the_board_stores_no_game(sit, owner):
    assert (
        sit().seen("chess").summary
        == "Chess game white (you) vs black (computer), move 1, white (you) to play"
    )
    assert not Game.objects.filter(user=owner).exists()


def test_personas_see_the_game_in_words(sit):
    tab = sit(side="both", clock="5+0", moves="e4 d5 exd5 Nf6 Bb5")
    assert tab.seen("chess").summary == (
        "Chess game, move 3, black to play and in check, about 5 min remaining, "
        "last move Bb5+ (white bishop f1-b5)"
    )
    assert [player["material_points"] for player in state(tab)["players"]] == [39, 38]
    assert tab.find("[data-marks=check]")["aria-label"] == "e8, black king, in check"
    assert tab.find("[data-square=c7]")["data-targets"] == "c6"


@pytest.mark.parametrize(
    ("fen", "moves", "headline"),
    [
        (chess.STARTING_FEN, "f3 e5 g4 Qh4", "Black won by checkmate"),
        ("7k/8/5K2/6Q1/8/8/8/8 w - - 0 1", "Qg6", "Draw by stalemate"),
        ("7k/8/8/8/8/8/r7/KN6 w - - 0 1", "Kxa2", "Draw by insufficient material"),
        (chess.STARTING_FEN, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", "Draw by threefold repetition"),
        ("7k/8/8/8/8/8/8/KR6 w - - 99 80", "Rb2", "Draw by the fifty-move rule"),
        ("7k/8/6K1/8/8/8/8/1R6 w - - 99 80", "Rb8", "White won by checkmate"),
    ],
)
def test_endings(sit, owner, fen, moves, headline):
    tab = sit(fen=fen, moves=moves)
    assert headline in tab.text
    with pytest.raises(Refused, match="game is over"):
        tab.send("chess", "play_move", move="Kh7")
    tab.click("Undo")
    assert state(tab)["game_status"] == "in progress"


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("e7e5", "it is white's turn"),
        ("c4c5", "no piece on c4"),
        ("e2c3", "leave the white king in check"),
        ("a1b2", "rook on a1 cannot move to b2"),
        ("Qd4", "no white queen can move to d4"),
        ("O-O", "castling needs"),
        ("e1g1", "castling needs"),
        ("b8", "must become a queen"),
        ("Ra3", "ambiguous"),
        ("0000", "not a move"),
        ("<b>", "not a move"),
    ],
)
def test_an_illegal_move_is_refused_with_its_cause(sit, move, cause):
    tab = sit(fen="7k/1P2r3/8/R7/8/8/4N3/R3K3 w - - 0 1")
    with pytest.raises(Refused, match=cause):
        tab.submit(move=move)
    assert state(tab)["last_move"] is None


def test_moves_may_be_typed_loosely(sit):
    tab = sit(side="both", moves="E4 a7-a6 nf3 A6A5 bc4 a4 0-0 h6 b4 axb3")
    assert state(tab)["recent_moves"] == "1. e4 a6 2. Nf3 a5 3. Bc4 a4 4. O-O h6 5. b4 axb3"
    assert "en passant" in state(tab)["last_move"]


def test_tabs_stay_in_step_and_a_stale_move_is_refused(sit, stranger):
    first, second, other = sit(side="both"), sit(), sit(stranger)
    stale = second.find(".sp-chess")["data-stamp"]
    first.submit(move="Nf3")
    first.submit(move="Nf6")
    second.wait_for("Nf6")
    with pytest.raises(Refused, match="position changed"):
        second.send("chess", "move", move="e4", stamp=stale)
    assert "Nf3" not in other.text
    assert "Nf6" in sit().text


def test_stepping_back_changes_the_view_but_not_the_game(sit):
    tab = sit(side="both", moves="e4 e5 Nf3")
    tab.click("e4")
    assert state(tab)["viewing"] == "the position after 1. e4"
    assert not tab.soup.select("[data-targets]")
    tab.click("Next move")
    assert state(tab)["last_move"].startswith("e5")
    tab.click("Latest move")
    assert state(tab)["viewing"] == "the latest position"
    tab.click("Flip the board")
    assert tab.find("[data-square]")["data-square"] == "h1"


def test_against_the_computer_it_is_the_user_who_resigns(sit):
    tab = sit(side="white")
    tab.click("Resign")
    assert state(tab)["game_status"] == "over, black (computer) won by resignation"


def test_personas_see_the_users_side_of_a_game_against_the_computer(sit, worker):
    tab = sit(fen="4k3/pp6/8/3r4/8/8/PP3Q2/4K3 w - - 0 1", side="white")
    assert facts(tab, "white_player black_player your_last_move") == ["you", "the computer", None]
    assert facts(tab, "you_won you_lost is_your_turn") == [None, None, True]
    assert "press Hint" in state(tab)["suggested_move"]
    tab.submit(move="Qd4")
    tab.wait_for("Rxd4")
    assert facts(tab, "your_last_move last_move_by_the_opponent side_ahead_on_material") == [
        "Qd4 (white queen f2-d4)",
        "Rxd4 (black rook d5-d4, taking a queen)",
        "black (computer), by 5 points",
    ]
    tab.click("Resign")
    assert facts(tab, "you_won you_lost is_your_turn suggested_move") == [False, True, False, None]


def test_captures_are_shared_and_a_promoted_pawn_is_not_lost(sit):
    tab = sit(side="both", moves="e4 d5 exd5 c6 dxc6 Nf6 cxb7 Kd7 bxa8=Q")
    sides = [
        (p["piece_count"], p["captured_pieces"], p["has_castling_rights"]) for p in state(tab)["players"]
    ]
    assert sides == [(16, "1 rook, 3 pawns", True), (12, "nothing", False)]


def test_the_pieces_and_the_course_of_the_game_are_shared(sit):
    tab = sit(side="both", moves="e4 e5 Nf3 Nc6 Bb5 a6 O-O axb5")
    pieces = {row.pop("name"): tuple(row.values()) for row in state(tab)["piece_positions"]}
    assert pieces["white knights"] == (2, "b1, f3", False)
    assert pieces["white bishops"] == (1, "c1", False)
    sides = [(p["first_move"], p["has_castled"], p["pieces_under_attack"]) for p in state(tab)["players"]]
    assert sides == [("e4", True, "pawn on a2"), ("e5", False, "pawn on e5")]
    assert facts(tab, "moves_played last_move_was_a_capture board_is_flipped") == [8, True, False]
    tab.click("Previous move")
    tab.send("chess", "flip")
    assert facts(tab, "moves_played last_move_was_a_capture board_is_flipped") == [7, False, True]


def test_what_came_before_a_set_position_is_not_guessed(sit):
    tab = sit(side="both", fen="6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 31", moves="Ra2")
    assert [(p["first_move"], p["has_castled"]) for p in state(tab)["players"]] == [(None, None)] * 2
    assert {"name": "white queen", "count": 0}.items() <= state(tab)["piece_positions"][4].items()


def test_checkmate_is_shared_of_the_position_shown_and_an_imported_game_is_not_the_users(sit):
    tab = sit(fen='[White "Ruiz"]\n\n1. f3 e5 2. g4 Qh4# 0-1')
    assert facts(tab, "position_is_checkmate white_player") == [True, "Ruiz"]
    assert facts(tab, "black_player you_won you_lost is_your_turn your_last_move") == [None] * 5
    tab.click("Previous move")
    assert facts(tab, "position_is_checkmate ending turn") == [False, "checkmate", "black"]


def test_an_earlier_position_of_a_finished_game_names_no_winner_and_has_a_hint(sit, owner, worker):
    tab = sit(fen="1. f3 e5 2. g4 Qh4# 0-1")
    assert tab.find("[sp-click=hint]").has_attr("disabled")
    tab.click("Previous move")
    status = tab.find(".sp-chess-status").text
    assert "Viewing the position after 2. g4" in status
    assert "won" not in status and "0-1" not in status
    tab.click("Hint")
    tab.wait_for("Hint: Qh4#")
    assert [square["data-square"] for square in tab.soup.select("[data-marks=hint]")] == ["d8", "h4"]
    tab.click("Previous move")
    assert state(tab)["hint_move"] is None
    tab.click("Latest move")
    assert "Black won by checkmate" in tab.text
    assert Game.objects.filter(user=owner).count() == 1


def test_a_clock_counts_thought_adds_the_increment_and_is_restored_by_undo(sit, owner):
    tab = sit(side="both", clock="3+2", moves="e4")
    let_pass(owner, 100)
    tab.submit(move="e5")
    assert 52_000 < play.current(owner.pk).clocks[-1] <= 82_000
    tab.click("Undo")
    assert times(tab) == ["3 min", "about 3 min"]


def test_personas_get_a_fresh_reading_when_the_last_stops_being_true(sit, owner):
    tab = sit(side="both", clock="10+0", moves="e4")
    let_pass(owner, 220)
    receivers.sweep()
    tab.wait_for(lambda: times(tab) == ["10 min", "about 6 min"])
    game = play.current(owner.pk)
    assert game.flag_at - game.clock_due == timedelta(minutes=5, seconds=30)
    assert clocks.next_due(game, game.flag_at - timedelta(seconds=3)) == game.flag_at


@pytest.mark.parametrize(
    ("fen", "result", "ending"),
    [
        ("r6k/8/8/8/8/8/7P/1K6 w - - 0 1", "1-0", "timeout"),
        ("r6k/8/8/8/8/8/8/1K6 w - - 0 1", "1/2-1/2", "timeout against insufficient material"),
    ],
)
def test_a_flag_falls_with_no_tab_open(sit, owner, fen, result, ending):
    sit(fen=fen, side="both", clock="1+0", moves="Kb2").close()
    let_pass(owner, 61)
    with pytest.raises(Refused, match=r"out of time|position changed|game is over"):
        play.move(owner.pk, play.current(owner.pk).stamp, "Kg8")
    receivers.sweep()
    game = play.current(owner.pk)
    assert (game.result, game.ending, game.clock_due) == (result, ending, None)
    assert times(sit()) == ["1 min", "0 s"]


def test_the_computer_replies_gives_hints_and_is_undone_with_the_users_move(sit, worker):
    tab = sit(fen="4k3/pp6/8/3r4/8/8/PP3Q2/4K3 w - - 0 1", side="white", moves="Qd4")
    tab.wait_for("Rxd4")
    tab.click("Undo")
    assert state(tab)["last_move"] is None
    tab = sit(fen="6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")
    tab.click("Hint")
    tab.wait_for("Hint: Ra8#")
    assert [square["data-square"] for square in tab.soup.select("[data-marks=hint]")] == ["a8", "a1"]


def test_as_black_the_board_is_turned_and_the_computer_opens(sit, worker):
    tab = sit(side="black")
    tab.wait_for("Your move")
    assert (state(tab)["orientation"], state(tab)["turn"]) == ("black", "black")


def test_a_lost_task_is_sent_again(owner, worker, eventually):
    game = Game.objects.create(user=owner, computer="white", engine_due=timezone.now())
    assert eventually(lambda: Game.objects.get(pk=game.pk).moves)


def test_a_result_for_an_old_position_is_dropped(owner, monkeypatch):
    monkeypatch.setattr(play, "enqueue", lambda *args: None)
    play.move(owner.pk, "0.0", "e4")
    asked = play.current(owner.pk)
    with pytest.raises(Refused, match="computer's turn"):
        play.move(owner.pk, asked.stamp, "e5")
    play.undo(owner.pk, asked.stamp)
    play.move(owner.pk, play.current(owner.pk).stamp, "d4")
    play.take_engine_move(asked, chess.Move.from_uci("e7e5"))
    assert play.current(owner.pk).sans == ["d4"]


def test_deleting_a_user_deletes_their_games(owner):
    key = owner.pk
    play.begin(key, chess.Board())
    owner.delete()
    assert not Game.objects.filter(user=key).exists()
    assert not Seat.objects.filter(user=key).exists()


def test_questions_are_answered_from_the_shared_state(sit):
    screen = sit(side="both", moves="e4 d5 exd5 Nf6 Bb5").screen
    expected = {
        "Whose turn is it?": "black",
        "What was the last move?": "bb5+",
        "Is black in check?": "yes, black",
        "Is white in check?": "no, white",
        "Who is ahead?": "is white",
        "What is the move number?": "number is 3",
        "Is the game over?": "not over",
        "What is the time control?": "no clock",
    }
    for question, words in expected.items():
        assert words in answer(question, screen).text.lower(), question

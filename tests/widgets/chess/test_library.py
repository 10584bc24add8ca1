import io

import chess
import chess.pgn
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from samepage_core.upkeep import exporting
from widgets import Refused
from widgets.chess import library
from widgets.chess.library import pgn
from widgets.chess.models import Game

FIRST = '[Event "Club night"]\n[White "Müller"]\n[Black "Ruiz"]\n[Result "1-0"]\n\n'
FIRST += "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O 1-0\n"
SECOND = '[White "Ruiz"]\n[Black "Müller"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n'
BOTH = f"{FIRST}\n{SECOND}"


def essence(games):
    return [(game.title, game.sans, game.result) for game in games]


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def upload(user, data, **fields):
    file = SimpleUploadedFile("games.pgn", data)
    return signed_in(user).post(reverse("samepage:api:chess_import"), {"file": file, **fields})


@pytest.mark.parametrize(
    "text",
    [
        BOTH.replace("\n", "\r\n"),
        BOTH.replace("\n", "\n\n\n"),
        BOTH.replace("\n", " "),
        BOTH.replace("\n\n", "\n"),
        BOTH.replace(". ", "."),
        BOTH.replace("O-O", "0–0"),
        BOTH.replace("Nf3", "♘f3!?"),
        BOTH.replace("Nc6", "nc6 {a (solid) move} (2... d6 $2 (2... f6)) ; aside\n"),
        BOTH.replace("[White", "[white"),
        BOTH.replace(" 0-1", "").replace(" 1-0", ""),
        f"{FIRST}\x1a\ufeff{SECOND}",
    ],
)
def test_a_pgn_as_people_write_it_reads_like_a_clean_one(text):
    assert essence(pgn.read(text)) == essence(pgn.read(BOTH))


@pytest.mark.parametrize(
    ("first", "gap", "second"),
    [
        ("1. e4 e5 2. Nf3 Nc6", "\n\n", "1. d4 d5 2. c4"),
        ("1. e4\n\n1. ... e5", "\n\n", "1. d4 d5"),
        (FIRST.split("\n\n")[0], "\n", FIRST.replace("Ruiz", "Ito")),
        ('[white "Ann"]', "\n\n", '[white "Cy"]\n1. e4'),
    ],
)
def test_games_with_no_result_between_them_stay_apart(first, gap, second):
    assert essence(pgn.read(first + gap + second)) == essence([*pgn.read(first), *pgn.read(second)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_a_file_is_imported_in_any_usual_encoding(owner, encoding):
    assert upload(owner, BOTH.encode(encoding)).json()["message"].startswith("Imported 2 games.")
    assert [game.title for game in library.games_of(owner.pk)] == ["Müller vs Ruiz", "Ruiz vs Müller"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SECOND.replace("g4", "g5"), r"Game 1 \(Ruiz vs Müller\), white's move 2, line 4: “g5” is illegal"),
        (BOTH.replace("Nf3", "{Nf3").replace("f3 e5", "f3 {x} e5") + FIRST, "comment is never closed"),
        (BOTH.replace("g4", "{g4"), "comment is never closed"),
        ('1. e4 {good e5 1-0\n\n[White "Cy"]\n\n1. d4 solid} d5 2. Nf3 1-0', "comment is never closed"),
        ("1. e4 {good e5 1-0\n\n1. d4 {solid} d5 2. Nf3 1-0", "comment is never closed"),
        ("1. e4 e5 2. Nf3 Nc6 1. d4 d5 2. c4", "move numbers go back to 1"),
        ("1. e4 e5; 2. Nf3 Nc6; 3. Bb5 1-0", "A ; makes a comment"),
        ('[White "Ann"]\n[Black "Bob"]\n[Event "E"]\n[Black "Di"]\n1. e4', "tag Black comes twice"),
        (BOTH.replace("g4", "(g4"), "variation is never closed"),
        (BOTH.replace('"Club night"', "Club night"), "tag is not of the form"),
        ('[Variant "Atomic"]\n\n1. e4', "only standard chess"),
        ("Nf3 Nf6 Ng1 Ng8 " * 501, "at most 2,000 half-moves"),
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "a king is missing"),
        ("k7/8/8/8/8/8/K7 w - - 0 1", "FEN is not valid: expected 8 rows"),
        ("k7/8/8/8/8/8/8/RK6 w - - 0 1", "just moved is in check"),
        (" \n", "no game"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_and_nothing_is_imported(owner, text, cause):
    with pytest.raises(Refused, match=cause):
        library.take_in(owner.pk, text)
    assert not library.games_of(owner.pk).exists()


CHESS960 = '[FEN "bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w GEge - 0 1"]\n[Variant "Chess960"]\n'


@pytest.mark.parametrize(
    ("tags", "moves", "cause"),
    [
        ("", "1. e4 -- 2. d4 (2. c4 c5) d5 *", "black's move 1, line 11: “--” is a null move"),
        ("", "1. Z0 e5", "null move"),
        ("", "1. e4 0000 2. d4 *", "null move"),
        ("", "1. e4 e5 2. Ke3 {oops} 1-0", "“Ke3” is illegal"),
        ("", "1. Sf3 *", "“Sf3” is not a move"),
        (CHESS960, "1. O-O O-O *", "The variant “Chess960” is not supported"),
        ('[FEN "8/8/8/8/8/8/8/K7 w - - 0 1"]\n', "*", "a king is missing"),
    ],
    ids=lambda value: value[:12],
)
def test_a_game_that_cannot_be_played_is_named_and_the_others_are_imported(owner, tags, moves, cause):
    odd = f'{tags}[White "Ito"]\n[Black "Berg"]\n\n{moves}\n'
    reply = upload(owner, f"{FIRST}\n{odd}\n{SECOND}".encode()).json()
    (reason,) = reply["skipped"]
    assert reason.startswith("Game 2 (Ito vs Berg)") and cause in reason
    assert reply["message"] == f"Imported 2 games. Skipped 1 game that cannot be read. {reason}"
    assert essence(library.games_of(owner.pk)) == essence(pgn.read(BOTH))


def test_another_encoding_corrects_the_games_that_it_garbled(owner):
    data = BOTH.replace("Müller", "Таль").replace("Nc6", "Nc6 {Хороший ход}").encode("cp1251")
    first = upload(owner, data).json()
    assert "Western (Windows-1252): “Òàëü Õîðîøèé õîä”" in first["message"]
    upload(owner, data, encoding="cp866")
    second = upload(owner, data, encoding="windows-1251").json()
    assert second["message"].startswith("Corrected the letters of 2 games.")
    third = upload(owner, data).json()
    assert third["ids"] == second["ids"] == first["ids"]
    assert "Cyrillic (Windows-1251): “Таль Хороший ход”" in third["message"]
    assert [game.title for game in library.games_of(owner.pk)] == ["Таль vs Ruiz", "Ruiz vs Таль"]
    assert "{Хороший ход}" in library.as_pgn(library.games_of(owner.pk))


def test_damaged_utf8_corrects_the_games_that_were_garbled(owner):
    data = FIRST.encode() + SECOND.encode().replace(b"Ruiz", b"Ru\xedz")
    first = upload(owner, data).json()
    assert upload(owner, data, encoding="utf-8").json()["ids"] == first["ids"]
    assert [game.tags["White"] for game in library.games_of(owner.pk)] == ["Müller", "Ru\ufffdz"]


def test_an_export_is_not_imported_as_new_games(sit, owner):
    sit(side="both", moves="d4")
    library.take_in(owner.pk, "1. c4 {line one\n\nline two} *")
    library.take_in(owner.pk, BOTH)
    exported = signed_in(owner).get(reverse("samepage:api:chess_export")).content
    assert upload(owner, exported).json()["message"] == "Imported 0 games. Skipped 4 that you already have."


def test_a_refusal_names_the_encoding_that_may_be_its_cause(owner):
    data = "1. e4 {マスター} e5 *".encode("cp932")
    assert "not in Unicode, read as Western" in upload(owner, data).json()["detail"]
    assert upload(owner, data, encoding="cp932").json()["message"].startswith("Imported 1 game.")


def test_limits(owner, settings):
    settings.SAMEPAGE = {**settings.SAMEPAGE, "MAX_PGN_BYTES": 1000, "MAX_CHESS_GAMES": 1}
    assert "limit of 1,000 bytes" in upload(owner, BOTH.encode() * 10).json()["detail"]
    assert "at most 1 games" in upload(owner, BOTH.encode()).json()["detail"]


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*'[]{}()";$%.\\\n ', "e4", "e5", "1-0", "FEN", "O-O", "1."]) | st.text(max_size=3)
    )
)
def test_any_text_is_read_or_refused(parts):
    try:
        games = list(pgn.read("".join(parts)))
    except Refused as refusal:
        assert str(refusal).startswith("Game ")
    else:
        assert all(game.board().is_valid() for game in games if isinstance(game, Game))


@settings(max_examples=25)
@given(st.randoms(use_true_random=True), st.text(st.characters(categories=["L", "P", "S"]), max_size=12))
def test_an_export_is_read_back_the_same_here_and_by_python_chess(chance, name):
    game, board = Game(tags={"White": name}), chess.Board()
    while len(game.moves) < 120 and not board.is_game_over():
        move = chance.choice(list(board.legal_moves))
        game.moves.append(move.uci())
        game.sans.append(board.san_and_push(move))
    (again,) = pgn.read(pgn.write(game))
    assert (again.moves, again.tags["White"]) == (game.moves, name)
    assert chess.pgn.read_game(io.StringIO(pgn.write(game))).end().board() == board


def test_annotations_and_a_set_up_position_survive_in_a_copy():
    (game,) = pgn.read('[FEN "4k3/8/8/8/8/8/4P3/4K3 b - - 0 7"]\n7... Ke7! {best} (7... Kd8 8. e4) 8. e4 *')
    game.source = ""
    assert pgn.write(game).endswith("7... Ke7 $1 {best} ( 7... Kd8 8. e4 ) 8. e4 *\n")
    assert chess.pgn.read_game(io.StringIO(pgn.write(game))).variations[1].san() == "Kd8"


@pytest.mark.parametrize(
    ("moves", "written"),
    [
        ("(2. Qh5+ g6)", "( 2. Qh5+ g6 )"),
        ("+= (2. Bc4 +-) (2. d3 +/-) -+", "{+=} ( 2. Bc4 {+-} ) ( 2. d3 {+/-} ) {-+}"),
        ("{one\n\n  two}", "{one\n\n  two}"),
    ],
)
def test_a_copy_is_exported_with_its_new_move_and_the_old_remarks(sit, owner, moves, written):
    sit(fen=f"1. e4 f5 2. d4 {moves} *").submit(move="e6")
    assert pgn.write(library.games_of(owner.pk)[0]).endswith(f"2. d4 {written} 2... e6 *\n")


AS_WRITTEN = [
    "{Start} 1. e4 e5 2. Nf3 +- Nc6 +/- (2... d6 +=) *\n",
    "1 e4 e5 2 nf3 {one\n\ntwo} ; a } b\n1-0 (on time)\n",
    '{By my coach}\n[Annotator "X"]\n[Annotator "Y"]\n\n1. d4 *\n',
    '{By my coach}\n[Annotator "Z"]\n[Annotator "Y"]\n\n1. d4 *\n',
    '% From the club\n[Result "1-0"]\n\n1. f3 e5 2. g4 Qh4# 1-0\n{Disputed}\n',
    '[Event "Adjourned"]\n\n1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 *\n',
]


@pytest.mark.parametrize("first", range(3))
def test_each_game_is_exported_as_it_was_written(owner, first):
    texts = AS_WRITTEN[first:] + AS_WRITTEN[:first]
    assert library.take_in(owner.pk, "\n".join(texts)).message == "Imported 6 games."
    games = library.games_of(owner.pk)
    assert [pgn.write(game) for game in games] == texts
    assert not games.get(tags__Event="Adjourned").over


def test_games_stay_apart_in_an_export(owner):
    for text in ("1. e4 ; no result", "1. d4 *\n\n{The end}", '[Event "No moves"]', "1. c4"):
        library.take_in(owner.pk, text)
    exported = library.as_pgn(library.games_of(owner.pk))
    assert "{The end}" in exported
    assert library.take_in(owner.pk, exported).message == "Imported 0 games. Skipped 4 that you already have."


def test_a_title_is_named_as_left_out(owner):
    message = library.take_in(owner.pk, f"1) Club games\n[2020]\n\n{BOTH}").message
    assert message == "Imported 2 games. Left out 2 lines above the first tag: “1) Club games [2020]”."
    assert library.as_pgn(library.games_of(owner.pk)) == BOTH


def test_games_are_listed_searched_reopened_and_deleted(sit, owner):
    tab = sit(side="both", moves="d4")
    tab.click("Import PGN or FEN")
    tab.submit("[sp-submit=import_text]", text=BOTH)
    assert tab.seen("chess").state["winner"] == "white (Müller)"
    assert library.take_in(owner.pk, BOTH).message == "Imported 0 games. Skipped 2 that you already have."
    tab.click("Your games")
    assert "1–3 of 3" in tab.text
    tab.fill("[name=query]", "club ruiz")
    assert "1–1 of 1" in tab.text
    tab.click("Delete Müller vs Ruiz")
    tab.fill("[name=query]", "")
    tab.click('.sp-item:-soup-contains("White vs Black")')
    assert tab.seen("chess").state["last_move"].startswith("d4")
    assert library.games_of(owner.pk).count() == 2


def test_games_are_their_owners_alone(sit, owner, stranger):
    first, _ = library.take_in(owner.pk, BOTH).ids
    url, tab = reverse("samepage:api:chess_export"), sit(stranger)
    for action in ("open_game", "delete_game"):
        with pytest.raises(Refused, match="not yours"):
            tab.send("chess", action, game_id=first)
    assert signed_in(stranger).get(url, {"game": first}).status_code == 404
    assert signed_in(stranger).get(url).text == ""
    exported = signed_in(owner).get(url).text
    assert essence(pgn.read(exported)) == essence(pgn.read(BOTH))
    assert {"chess.pgn": exported} in [files for _, files in exporting.send(None, user=owner)]


def test_an_operator_finds_a_users_games(owner, make_user):
    first, _ = library.take_in(owner.pk, BOTH).ids
    client = signed_in(make_user(is_staff=True, is_superuser=True))
    listing = client.get(reverse("admin:samepage_chess_game_changelist"), {"q": owner.get_username()})
    assert f"Game {first}" in listing.text


@pytest.mark.parametrize("comment", ["{sad :-{ }", "{not g3 :{ alas}", "{a { is a brace}"])
def test_a_comment_may_hold_an_opening_brace(comment):
    assert essence(pgn.read(BOTH.replace("g4", f"g4 {comment}"))) == essence(pgn.read(BOTH))

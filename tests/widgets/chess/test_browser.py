import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from widgets.chess import library
from widgets.chess.models import Game
from widgets.chess.playing import play


def square(page, name):
    return page.locator(f"[data-square={name}]")


def status(page):
    return page.locator(".sp-chess-status")


def centre(page, name):
    box = square(page, name).bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def click(page, move):
    square(page, move[:2]).click()
    square(page, move[2:]).click()


def drag(page, move):
    square(page, move[:2]).drag_to(square(page, move[2:]))


def choose(page, item):
    page.get_by_role("button", name="Game menu").click()
    page.locator(".sp-chess .sp-menu").get_by_text(item).click()


@pytest.fixture
def board(open_page, owner):
    def open_(**options):
        page = open_page(owner, "/", **options)
        page.wait_for_selector("html[sp-status=online]")
        page.locator(".sp-chess-board").scroll_into_view_if_needed()
        return page

    return open_


def test_a_game_is_played_to_mate_with_castling_and_promotion(board, axe):
    page = board()
    page.locator(".sp-chess").get_by_role("button", name="New game").click()
    page.get_by_text("Both sides").click()
    axe(page)
    page.get_by_role("button", name="Start the game").click()
    expect(status(page)).to_contain_text("White to move")
    moves = "e2e4 f7f5 e4f5 g7g6 f5g6 a7a6 g1f3 a6a5 f1e2 a5a4 e1g1 a4a3 f3e5 b7b6 g6h7 b6b5"
    for ply, move in enumerate(moves.split(), 1):
        (drag if ply % 2 else click)(page, move)
        expect(page.locator(".sp-chess-moves button")).to_have_count(ply)
    expect(square(page, "f1")).to_have_accessible_name("f1, white rook")
    click(page, "h7g8")
    page.get_by_role("button", name="Knight", exact=True).click()
    expect(square(page, "g8")).to_have_accessible_name("g8, white knight")
    for move in ("b5b4", "e2h5", "h8h5", "d1h5"):
        page.get_by_label("Type a move").fill(move)
        page.keyboard.press("Enter")
        expect(status(page)).to_contain_text(f"{move[:2]}-{move[2:]}")
    expect(status(page)).to_contain_text("White won by checkmate")
    page.locator("[sp-kind=chat]").get_by_role("textbox").fill("Who won?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("winner is white")
    page.reload()
    expect(square(page, "e8")).to_have_accessible_name("e8, black king, in check")
    axe(page)


def test_the_keyboard_plays_and_steps_through_the_moves(board):
    page = board(color_scheme="dark")
    page.locator("[data-square][tabindex='0']").focus()
    page.keyboard.press("Enter")
    expect(page.locator("[data-legal]")).to_have_count(2)
    for key in ("ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".sp-chess-moves button")).to_have_count(2)
    expect(square(page, "e4")).to_be_focused()
    for key in ("Tab", "Tab", "Home"):
        page.keyboard.press(key)
    expect(square(page, "e2")).to_have_accessible_name("e2, white pawn")
    page.keyboard.press("ArrowRight")
    expect(square(page, "e4")).to_have_accessible_name("e4, white pawn")


def test_a_finger_drags_a_piece_and_an_illegal_move_is_explained(board):
    page = board(width=390)
    touch = page.context.new_cdp_session(page)

    def swipe(*names):
        for index, name in enumerate(names):
            event = {"type": "touchMove" if index else "touchStart", "touchPoints": [centre(page, name)]}
            touch.send("Input.dispatchTouchEvent", event)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe("d2", "d3", "d5")
    expect(page.get_by_role("alert")).to_contain_text("the pawn on d2 cannot move to d5")
    swipe("d2", "d3", "d4")
    expect(square(page, "d4")).to_have_accessible_name("d4, white pawn")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_browser_counts_down_and_has_the_server_check_the_flag(board, owner):
    game = play.begin(owner.pk, Game().board(), minutes=1)
    play.move(owner.pk, game.stamp, "e4")
    Game.objects.filter(pk=game.pk).update(flag_at=timezone.now() + timedelta(seconds=3), clock_due=None)
    page = board()
    expect(status(page)).to_contain_text("White won by timeout")
    expect(page.get_by_label("black clock")).to_have_text(re.compile("^0:00"))


def test_a_broken_pgn_keeps_the_draft_and_a_file_is_imported(board, owner, axe):
    page = board()
    choose(page, "Import PGN or FEN")
    draft = page.get_by_role("textbox", name="PGN or FEN")
    draft.fill("1. e4 e5 2. Ke3")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("white's move 2")
    expect(draft).to_have_value("1. e4 e5 2. Ke3")
    file = {"name": "a.pgn", "mimeType": "text/plain", "buffer": b"1. f3 e5 2. g4 Qh4# 0-1 1. e5 *"}
    page.locator(".sp-chess [type=file]").set_input_files(file)
    card = page.get_by_role("dialog", name="Not everything was imported")
    expect(card).to_contain_text("“e5” is illegal")
    card.get_by_role("button", name="Close").click()
    expect(status(page).get_by_text("Black won by checkmate")).to_be_visible()
    choose(page, "Your games")
    expect(page.get_by_text("1–1 of 1")).to_be_visible()
    axe(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download all").click()
    assert download.value.path().read_text() == library.as_pgn(library.games_of(owner.pk))
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Game menu")).to_be_focused()

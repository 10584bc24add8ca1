import pytest


@pytest.fixture
def sit(open_tab, owner):
    """A tab with the board, on a new game if one is described."""

    def sit_(user=owner, *, fen=None, moves="", **new_game):
        tab = open_tab(user, '{% widget "chess" %}')
        if fen:
            tab.send("chess", "import_text", text=fen)
        if new_game:
            tab.send("chess", "new_game", from_here=bool(fen), **new_game)
        for move in moves.split():
            tab.submit(move=move)
        return tab

    return sit_

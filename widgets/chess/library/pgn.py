"""Reading and writing PGN.

`chess.pgn` skips what it does not recognise, so it reads Sf3 as the pawn move f3, and it ends a game at a
blank line. This reader accounts for every word, and each game keeps its own text to be exported again.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import chess

from widgets import Refused

from .. import wording
from ..models import DRAW, WINS, Ending, Game
from ..options import options
from ..playing import rules
from ..playing.pacing import Pace

TOKEN = re.compile(
    r"""
      (?P<tag>\[\s*+(?P<name>\w++)\s*+["“](?P<value>(?:\\.|[^\\\n"”]|["”](?![ \t]*+\]))*+)["”][ \t]*+\])
    | (?P<comment>\{[^}]*+\}|;.*|^%.*)
    | (?P<number>\d*+[.…]++|(?!0000)\d++(?=\s|$))
    | (?P<suffix>e\.p\.|\#|\+(?![-=/]))
    | (?P<result>1[-–]0|0[-–]1|1/2[-–]1/2|½[-–]½|\*)
    | (?P<glyph>\$\d++|[!?]{1,2}|[-+=/]{2,3}(?<!--)|[=±∓∞⩲⩱])
    | (?P<nesting>[()])
    | (?P<word>[^\s(){};$!?\[*+\#]++|\S)
    """,
    re.VERBOSE | re.MULTILINE,
)
# Byte order marks and end-of-file marks, which remain where files were joined.
FILE_MARKS = str.maketrans("", "", "\ufeff\x1a")
GLYPHS = {"!": "$1", "?": "$2", "!!": "$3", "??": "$4", "!?": "$5", "?!": "$6"}
RESULT_SPELLING = str.maketrans({"–": "-", "½": "1/2"})
ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?"}
KNOWN_TAGS = {name.lower(): name for name in [*ROSTER, "Result", "FEN", "SetUp", "Variant"]}
STANDARD = {"", "standard", "normal", "chess", "classical", "from position"}
UNCLOSED = {"{": "A comment is never closed with }.", "[": 'A tag is not of the form [Name "value"].'}
NESTING = {"(": 1, ")": -1}
NULL_MOVES = {"--", "Z0", "0000", "@@@@"}
TAG_LINE = re.compile(r'\n[ \t]*+\[[ \t]*+\w++[ \t]*+["“]')
FROWN = re.compile(r"[:;]-?\{")
MOVE_OR_RESULT = re.compile(r"[a-h][1-8]|[Oo01][-–][Oo01]|1/2|[½*]")
MOVE_NUMBER = re.compile(r"\d{1,4}(?=[.…]|$)")
LINE_LENGTH = 79


class Skipped(NamedTuple):
    """A game that cannot be played through, in a file that is otherwise sound."""

    reason: str


class Title(NamedTuple):
    """Prose above the first tag, which belongs to no game."""

    text: str


class Reader:
    """One game. Its comments, glyphs and variations are also kept by half-move, for a copy to export."""

    def __init__(self, number: int, line: int) -> None:
        self.number, self.line = number, line
        self.game, self.board = Game(), chess.Board()
        self.notes: dict[int, list[str]] = {}
        self.source: list[str] = []
        self.depth = 0
        self.last_tag = ""
        # The last move number, and how many half-moves came before it.
        self.numbered = (0, 0)
        self.begun = self.closed = False
        # The first fault, with its place. The rest of the game is then read only to find its end.
        self.fault = ""

    def ends_before(self, token: re.Match[str], gap: str) -> bool:
        """`gap` is the white space before the token."""
        kind, set_apart = token.lastgroup, gap.count("\n") > 1
        if kind == "tag":
            name, tags = _tag_name(token), self.game.tags
            starts_over = {"White", "Black"} <= tags.keys() and name == next(iter(tags)) and name in ROSTER
            return self.closed or self.begun or starts_over or (set_apart and name in tags)
        if self.depth:
            return False
        if self.closed:
            return kind in ("word", "number") or (kind == "comment" and set_apart)
        # After a set-up position, a second move 1 is more likely another solution than another game.
        return set_apart and token[0] in ("1.", "1") and self.goes_back(1) and "FEN" not in self.game.tags

    def goes_back(self, number: int) -> bool:
        last, plies = self.numbered
        return number < last or (number == last and len(self.game.moves) > plies + 1)

    def take(self, token: re.Match[str], gap: str) -> None:
        kind, text = token.lastgroup, token[0]
        # In an export, a blank line after the result would give what follows to the next game.
        self.source += ["\n" if self.closed and "\n" in gap else gap, text]
        if text in UNCLOSED:
            raise Refused(UNCLOSED[text])
        if kind == "tag":
            self.tag(_tag_name(token), token["value"])
        elif kind == "comment":
            self.comment(text, gap)
        elif kind == "glyph":
            self.note(GLYPHS.get(text) or (text if text[0] == "$" else f"{{{text}}}"))
        elif self.depth and text in ("+", "#"):
            self.notes[len(self.game.moves)][-1] += text
        elif self.depth or text in NESTING:
            self.depth += NESTING.get(text, 0)
            if self.depth < 0:
                raise Refused("A ) closes no variation.")
            self.note(text)
        elif kind == "result":
            self.game.result, self.closed = text.translate(RESULT_SPELLING), True
        elif kind == "word":
            self.move(text)
        elif kind == "number" and not self.closed and (number := MOVE_NUMBER.match(text)):
            self.count(int(number[0]))

    def count(self, number: int) -> None:
        if self.goes_back(number):
            self.skip(f"The move numbers go back to {number}. If a game ends there, give it a result.")
        if number != self.numbered[0]:
            self.numbered = (number, len(self.game.moves))

    def comment(self, text: str, gap: str) -> None:
        before_inner_brace = FROWN.sub("", text).rpartition("{")[0]
        # It ran on to the end of a later comment, and has swallowed moves or whole games.
        if text[0] == "{" and (MOVE_OR_RESULT.search(before_inner_brace) or TAG_LINE.search(text)):
            raise Refused("A comment is never closed with } before the next { or tag.")
        if not gap and re.match(r";\s*\d+\.", text):
            self.skip("A ; makes a comment of the moves after it. Remove it, or put a space before it.")
        self.note("{" + re.sub("[{}]", "", text[1:]) + "}")

    def place(self) -> str:
        side = chess.COLOR_NAMES[self.board.turn]
        return f"{side}'s move {self.board.fullmove_number}, line {self.line}"

    def name(self) -> str:
        players = f" ({self.game.title})" if "White" in self.game.tags else ""
        return f"Game {self.number}{players}"

    def skip(self, reason: object) -> None:
        self.fault = self.fault or f"{self.place()}: {reason}"

    def tag(self, name: str, value: str) -> None:
        value = re.sub(r'\\(["\\])', r"\1", value)
        earlier = self.game.tags.get(name, value)
        if earlier != value and name in ("White", "Black", "FEN") and name != self.last_tag:
            raise Refused(f"The tag {name} comes twice. If a game ends between them, give it a result.")
        self.last_tag = name
        self.game.tags[name] = value if earlier == value else f"{earlier}, {value}"
        if name == "Variant" and value.lower() not in STANDARD:
            # Said in place of any fault in its FEN, of which it is the cause.
            reason = f"The variant {rules.quoted(value)} is not supported, only standard chess."
            self.fault = f"line {self.line}: {reason}"
        if name == "FEN" and value.strip():
            try:
                self.board = rules.read_position(value)
            except Refused as refusal:
                self.skip(refusal)
            self.game.start = self.board.fen()

    def note(self, text: str) -> None:
        self.notes.setdefault(len(self.game.moves), []).append(text)

    def move(self, text: str) -> None:
        self.begun = True
        if text in NULL_MOVES:
            self.skip(f"{rules.quoted(text)} is a null move, which the board cannot play.")
        if len(self.game.moves) >= (limit := options().MAX_CHESS_PLIES):
            self.skip(f"A game may have at most {limit:,} half-moves.")
        if self.fault:
            return
        try:
            move = rules.read_move(self.board, text)
        except Refused as refusal:
            self.skip(refusal)
            return
        self.game.moves.append(move.uci())
        self.game.sans.append(self.board.san_and_push(move))

    def finish(self) -> Game | Skipped:
        game = self.game
        if self.depth:
            raise Refused("A variation is never closed with ).")
        if self.fault:
            return Skipped(f"{self.name()}, {self.fault}")
        game.notes = {str(ply): " ".join(parts) for ply, parts in self.notes.items()}
        stated = game.tags.get("Result", "").strip().translate(RESULT_SPELLING)
        if not game.over and stated in (*WINS.values(), DRAW):
            game.result = stated
        if not self.closed:
            # Without a result, it would run into the next game of an export.
            self.source += ["\n", game.result]
        game.source = "".join(self.source).lstrip() + "\n"
        if found := rules.verdict(self.board):
            result, ending = found
            # A draw that could have been claimed counts only if it was.
            if game.result == result or ending in (Ending.CHECKMATE, Ending.STALEMATE):
                game.result, game.ending = found
        return game


def _tag_name(token: re.Match[str]) -> str:
    return KNOWN_TAGS.get(token["name"].lower(), token["name"])


def _tags_and_words(text: str) -> Iterator[re.Match[str]]:
    return (token for token in TOKEN.finditer(text) if token.lastgroup in ("tag", "word"))


def _title(text: str) -> str:
    """What stands above the first tag, if its first word is not a move."""
    first = next(_tags_and_words(text), None)
    if not first or first.lastgroup == "tag" or first[0] in UNCLOSED:
        return ""
    try:
        rules.read_move(chess.Board(), first[0])
    except Refused:
        if tag := TAG_LINE.search(text, first.end()):
            return text[: tag.start()]
    return ""


def read(text: str) -> Iterator[Game | Skipped | Title]:
    """Unsaved games. A fault that hides where a game ends is refused, with its game, move and line."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").translate(FILE_MARKS)
    if title := _title(text):
        yield Title(title.rstrip())
    reader, pace = Reader(number=1, line=1), Pace()
    # No game begins after this, so closing remarks stay with the last one.
    last_word = max((token.start() for token in _tags_and_words(text)), default=0)
    start, end = 0, len(title)
    try:
        for token in TOKEN.finditer(text, end):
            gap = text[end : token.start()]
            if token.start() <= last_word and reader.ends_before(token, gap):
                yield reader.finish()
                reader = Reader(reader.number + 1, reader.line)
            reader.line += text.count("\n", start, token.start())
            start, end = token.span()
            reader.take(token, gap)
            pace()
        if reader.begun or reader.game.tags:
            yield reader.finish()
    except Refused as fault:
        raise Refused(f"{reader.name()}, {reader.place()}: {fault}") from None


def _tags(game: Game) -> dict[str, str]:
    tags = ROSTER | {"Result": ""} | game.tags | {"Result": game.result}
    if not game.tags:
        tags |= {"Event": "Casual game", "Date": f"{game.created_at:%Y.%m.%d}"}
        tags |= {"White": game.player(chess.WHITE), "Black": game.player(chess.BLACK)}
    if game.start != chess.STARTING_FEN:
        tags |= {"SetUp": "1", "FEN": game.start}
    if game.minutes:
        tags["TimeControl"] = f"{game.minutes * 60}+{game.increment}"
    if game.ending in (Ending.TIMEOUT, Ending.TIMEOUT_DRAW):
        tags["Termination"] = "time forfeit"
    return tags


def _wrapped(words: list[str]) -> str:
    """A comment is one word, so that its own line breaks are the only ones in it."""
    lines: list[str] = []
    for word in filter(None, words):
        if lines and len(lines[-1]) + len(word) < LINE_LENGTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)


def write(game: Game) -> str:
    if game.source:
        return game.source
    escaped = {name: re.sub(r'(["\\])', r"\\\1", value) for name, value in _tags(game).items()}
    head = "".join(f'[{name} "{value}"]\n' for name, value in escaped.items())
    words = [game.notes.get("0", "")]
    for move in wording.score(game):
        numbered = move.white or move.ply == 1 or words[-1]
        words += [move.numbered if numbered else move.san, game.notes.get(str(move.ply), "")]
    return f"{head}\n{_wrapped([*words, game.result])}\n"

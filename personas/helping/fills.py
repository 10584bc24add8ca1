"""A request to fill in one field or several, read without a model."""

import re
from collections.abc import Iterator
from functools import cache

from samepage_core.english.messages import left_out, request_in
from samepage_core.english.text import listing
from samepage_core.errors import Refused
from widgets.pages.filling import changes
from widgets.pages.filling.changes import Change
from widgets.proposals.browser import fill_offer

from ..turns import Call, Reply
from . import wishes
from .clauses import NoField, Reader, with_quotes_kept
from .offered import Help
from .wishes import Wish

MOST_CLAUSES = 12
NEVER_SUBMITS = "I never submit a form, so save it yourself."
TYPED = ("type", "append", "search")
_BETWEEN = re.compile(
    r"((?:[,;.]? (?:and|then|also)\b|[,;.](?= ))(?: (?:then|also|please)\b)* )", re.IGNORECASE
)
_SAVING = re.compile(
    r",? (?:and|then|and then) (?:save|submit)(?: (?:it|this|that|the \w+))?$", re.IGNORECASE
)
_ASIDE = re.compile(r" (?:(?:for|on|of) this \w+|instead)$", re.IGNORECASE)
_VERB = re.compile(rf"(?:{wishes.VERBS})\b", re.IGNORECASE)
_ANOTHER = re.compile(
    r"(?:set|change|mark|assign|(?:un)?tick|uncheck|clear|make (?:it|the|this))\b"
    r"|(?:the )?\w+(?: \w+)? (?:to|=) ",
    re.IGNORECASE,
)
# These ask for a change even if no field is found. "Make a list" and "update me" do not.
_PLAINLY = re.compile(
    r"(?:set|mark|(?:re|un)?assign|(?:un)?tick|uncheck|rename|change .+ to)\b", re.IGNORECASE
)


def _is_typed(change: Change) -> bool:
    return change.way in TYPED and bool(change.new) and changes.number_in(str(change.new)) is None


class Request:
    """Clauses are joined by "and" or a comma, which a value may also hold."""

    def __init__(self, reader: Reader, text: str, may_be_a_statement: bool) -> None:
        self.reader, self.may_be_a_statement = reader, may_be_a_statement
        # Clauses are at the even places, and what joins them at the odd.
        self.pieces = _BETWEEN.split(text, MOST_CLAUSES)
        self.refusals: list[Refused] = []
        self.read_from = cache(self._read_from)

    def _wishes(self, text: str, start: int, after_text: bool) -> Iterator[Wish]:
        yield from wishes.of_request(text)
        if self.may_be_a_statement or start:
            yield from wishes.of_statement(text)
        verbs = [found[0] for piece in self.pieces[:start:2] if (found := _VERB.match(piece))]
        if start and not _VERB.match(text):
            borrowed = wishes.of_request(f"{verbs[-1] if verbs else 'set'} {text}")
            # In "set the note to Packed and paid", the last word belongs to the note.
            yield from (wish for wish in borrowed if wish.field or not after_text)

    def _clause(self, start: int, end: int, after_text: bool) -> list[Change]:
        text = "".join(self.pieces[start:end])
        made = self.reader.by_verb(text) or self.reader.changes(self._wishes(text, start, after_text))
        if any(map(_is_typed, made)) and any(map(_ANOTHER.match, self.pieces[start + 2 : end : 2])):
            raise Refused("I can't tell where that text ends. Put it in quotes.")
        return made

    def _read_from(self, start: int, after_text: bool) -> list[Change] | None:
        """All of the rest or nothing, in as many clauses as can be."""
        if start > len(self.pieces):
            return []
        for end in range(start + 1, len(self.pieces) + 1, 2):
            try:
                made = self._clause(start, end, after_text)
                if (rest := self.read_from(end + 1, any(map(_is_typed, made)))) is not None:
                    changes.together(made + rest)
                    return made + rest
            except Refused as refusal:
                self.refusals.append(refusal)
        return None

    def refusal(self) -> Refused:
        """That of the first clause that could not be read."""
        return next(filter(str, self.refusals), NoField())


def _proposed(message: str, reader: Reader, made: list[Change]) -> Reply:
    offer = fill_offer(reader.page, reader.clock)
    needed = changes.together(made)
    same = changes.unchanged([change for change in made if change.is_needless])
    if not needed:
        return Reply(same, "uiState")
    text = (
        f"Once you approve, I'll change {listing([change.in_words() for change in needed])}. {same}".strip()
    )
    text += left_out(message, [str(change.new) for change in needed if _is_typed(change)])
    return Reply(text, "app", calls=[Call(offer.instance, offer.name, offer.of(made))])


def help_with(message: str, reader: Reader) -> Help | None:
    if not (text := with_quotes_kept(request_in(message))):
        return None
    if _SAVING.fullmatch(f" and {text}"):
        return Help(Reply(NEVER_SUBMITS, "none"), is_sure=False)
    is_asked = "?" in message[-3:]
    # "Can you check paid?" may want to be told.
    if is_asked and re.match(r"check (?!.*box)", text, re.IGNORECASE):
        return None
    request = Request(reader, _ASIDE.sub("", _SAVING.sub("", text)), may_be_a_statement=not is_asked)
    if made := request.read_from(0, False):
        reply = _proposed(message, reader, made)
        if _SAVING.search(text):
            reply.text += f" {NEVER_SUBMITS}"
        return Help(reply)
    if not str(refusal := request.refusal()):
        return None
    has_a_field = bool(_VERB.match(text)) and not all(isinstance(each, NoField) for each in request.refusals)
    return Help(Reply(str(refusal), "none"), is_sure=has_a_field or bool(_PLAINLY.match(text)))

"""Answers about a screen without a language model.

`question` and `linking` read the words, `candidates`, `verdicts` and `statements` list what they could mean,
`scoring` weighs them, and `choosing` and `answering` state one or none.
"""

from uuid import uuid4

from uistate.screen import Screen

from .answering import Answer, answer, answer_query
from .statements import Statement
from .suggestions import suggest

__all__ = ["Answer", "Statement", "answer", "answer_query", "suggest", "warm"]


def warm(**kwargs: object) -> None:
    answer("hello", Screen(tab=uuid4()))

"""Answers about a screen without a language model.

`question` and `linking` read the words, `candidates`, `verdicts` and `statements` list what they could mean,
`features`, `network` and `scorer` weigh those readings, and `choosing` and `answering` state one or none.
"""

from .answering import Answer, answer, answer_query
from .statements import Statement
from .suggestions import suggest

__all__ = ["Answer", "Statement", "answer", "answer_query", "suggest", "warm"]


def warm(**kwargs: object) -> None:
    from .scorer import load

    load()

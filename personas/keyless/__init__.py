"""Replies that need no language model."""

from rag import answers

from ..turns import Reply, Turn


def reply(turn: Turn) -> Reply:
    found = answers.answer(turn.text, turn.screen)
    return Reply(found.text, found.source, list(found.widgets))

"""What is wrong with a widget: declared by its class, or read from published state."""

import re
from collections.abc import Iterator, Mapping

from samepage_core.english import failure
from samepage_core.schemas import Camel

from .wording import identify, name_of, words

MAX_PROBLEMS = 20


class Problem(Camel):
    """`key` names the problem for as long as it lasts, even if its message changes."""

    key: str
    message: str
    advice: str = ""


def is_failing(status: str) -> bool:
    return failure.is_stated(words(status))


def _messages(value: object) -> Iterator[str]:
    if isinstance(value, str) and value.strip() and not failure.is_denied(words(value)):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _messages(item)
    elif isinstance(value, dict) and "message" in value:
        yield from _messages(value["message"])
    elif isinstance(value, dict):
        for field, item in value.items():
            yield from (f"{words(field).capitalize()}: {message}" for message in _messages(item))


def _find(value: object, subject: str, is_row: bool = False) -> Iterator[Problem]:
    if isinstance(value, list):
        for item in value:
            name = identify(item) if isinstance(item, dict) else ""
            yield from _find(item, name or subject, is_row=bool(name))
    elif isinstance(value, dict):
        subject = name_of(value) or subject
        errors = [field for field in value if failure.ERROR_FIELD.fullmatch(words(field))]
        messages = [message for field in errors for message in _messages(value[field])]
        failing = [
            (field, item)
            for field, item in value.items()
            if isinstance(item, str) and failure.STATUS_FIELD.search(words(field)) and is_failing(item)
        ]
        for field, status in failing:
            owner = failure.STATUS_FIELD.sub("", words(field)).strip()
            sentence = f"{subject} {owner}".strip() + f" {failure.verb_for(status)} {status}"
            detail = f": {messages.pop(0)}" if messages else ""
            yield Problem(key=f"{subject}.{field}"[:200], message=(sentence + detail)[:500])
        for message in messages:
            # Without its digits, so that "retry in 29 s" is still the problem that "retry in 30 s" was.
            key = f"{subject}:{re.sub(r'[0-9]+', '#', message)}"
            named = f"{subject}: {message}" if is_row and subject.lower() not in message.lower() else message
            yield Problem(key=key[:200], message=named[:500])
        for field, item in value.items():
            if field not in errors and isinstance(item, dict | list):
                yield from _find(item, field if isinstance(item, dict) else subject)


def find_problems(label: str, state: Mapping[str, object]) -> list[Problem]:
    """Problems stated by error fields and failing statuses, at any depth."""
    found = {problem.key: problem for problem in _find(state, label)}
    return list(found.values())[:MAX_PROBLEMS]

"""Which of a field's options some words name."""

import re

from samepage_core.english.text import key, split
from samepage_core.errors import Conflict, NotFound
from uistate.page import FormField

from .names import best, closeness, quoted, synonyms, terms

# The reader stops at 100, of which one may be the blank option.
MAY_BE_CUT = 99
SYNONYMS = synonyms("normal medium", "cancelled canceled", "grey gray")
_NUMBERED = re.compile(r"^\d+[.):] +")
_NOBODY = re.compile(r"\(?(?:none|unassign(?:ed)?|nobody|no one|not set)\)?", re.IGNORECASE)
_BETWEEN = re.compile(r",? and |, ?| & ", re.IGNORECASE)


def is_known_in_full(field: FormField) -> bool:
    return field.kind != "lookup" and len(field.options) < MAY_BE_CUT


def _rank(said: str, option: str) -> int:
    plain = _NUMBERED.sub("", option)
    if said == option:
        return 30
    if said.casefold() in (option.casefold(), plain.casefold()):
        return 20
    if key(said) and key(said) in (key(option), key(plain)):
        return 10
    # "Any" is not "All", though neither has a word that counts.
    if {"all", "any", "both"} & set(split(said)) - set(split(option)):
        return 0
    return max(closeness(terms(said), terms(text), SYNONYMS) for text in (option, plain))


def fitting(field: FormField, said: str) -> list[str]:
    """In "high priority", the field's name is no part of the option."""
    bare = " ".join(word for word in split(said) if not terms(word) & terms(field.label))
    return best(field.options, lambda o: _rank(said, o)) or best(field.options, lambda o: _rank(bare, o))


def is_exactly(said: str, option: str) -> bool:
    return _rank(said, option) >= 4


def option(field: FormField, said: str) -> str:
    found = fitting(field, said)
    if len(found) == 1:
        return found[0]
    if len(set(found)) == 1:
        raise Conflict(f"{field.name} has several options called “{found[0]}”, so choose it yourself.")
    if found:
        raise Conflict(f"Which {field.name} do you mean: {quoted(found)}?")
    choices = f" It has {quoted(field.options, 'and')}." if field.options else ""
    raise NotFound(f"{field.name} has no option “{said[:80]}”.{choices}")


def several(field: FormField, said: str) -> list[str]:
    """An option may itself hold a comma or an "and"."""
    if said.lower() in ("all", "everything", "all of them") and not fitting(field, said):
        return field.options
    parts = [said] if fitting(field, said) else _BETWEEN.split(said)
    return [option(field, part.strip("“”\"' ")) for part in parts]


def chosen(field: FormField) -> list[str]:
    """The reader joins them with commas, in the options' order."""
    rest, found = f"{field.value}, ", []
    for each in field.options:
        if rest.startswith(f"{each}, "):
            rest = rest.removeprefix(f"{each}, ")
            found.append(each)
    if rest.strip(", "):
        raise Conflict(f"I can't tell what is chosen in {field.name}, so change it yourself.")
    return found


def blank(field: FormField) -> str:
    """The option that stands for no choice, where that has words of its own."""
    return next(filter(_NOBODY.fullmatch, field.options), "")

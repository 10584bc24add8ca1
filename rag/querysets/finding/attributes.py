"""Which fields an attribute of a row prints. A method counts if all that it does is return some."""

import ast
import inspect
import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache, partialmethod
from types import CodeType, FunctionType, SimpleNamespace
from typing import NamedTuple

from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models import BooleanField, Model, QuerySet

from .printed import Stored, stored

Names = tuple[str, ...]

MAX_DEPTH = 6
_DISPLAY = re.compile(r"get_(\w+)_display")


class Label(NamedTuple):
    """What `get_status_display` gives, or a `function` that words a flag."""

    source: Stored
    function: FunctionType | None = None

    def of(self, value: object) -> str:
        if self.function:
            row = SimpleNamespace(**{self.source.field.name: value})
            return str(self.function(*[row] * self.function.__code__.co_argcount))
        return str(dict(self.source.field.flatchoices).get(value, value))


Part = str | Stored | Label


def _names(node: ast.expr, row: str) -> Names | None:
    if isinstance(node, ast.Call) and not node.args and not node.keywords:
        node = node.func
    if isinstance(node, ast.Attribute) and (before := _names(node.value, row)) is not None:
        return (*before, node.attr)
    return () if isinstance(node, ast.Name) and node.id == row else None


def _filled(form: object, gap: str, values: Sequence[ast.expr]) -> list[ast.expr] | None:
    texts = form.value.split(gap) if isinstance(form, ast.Constant) and isinstance(form.value, str) else []
    if len(texts) != len(values) + 1 or any(gap[0] in text for text in texts):
        return None
    pairs = zip(values, map(ast.Constant, texts[1:]), strict=True)
    return [ast.Constant(texts[0]), *(node for pair in pairs for node in pair)]


def _strung(node: ast.expr) -> list[ast.expr] | None:
    """The operands, if it only puts them one after another."""
    match node:
        case ast.JoinedStr(values):
            return values
        case ast.FormattedValue(value, -1, None) | ast.Call(ast.Name("str"), [value], []):
            return [value]
        case ast.BinOp(ast.Constant() as form, ast.Mod(), values):
            return _filled(form, "%s", values.elts if isinstance(values, ast.Tuple) else [values])
        case ast.Call(ast.Attribute(form, "format"), values, []):
            return _filled(form, "{}", values)
    return None


def _pieces(node: ast.expr, row: str) -> list[str | Names] | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return [node.value] if node.value else []
    if (operands := _strung(node)) is None:
        return [names] if (names := _names(node, row)) is not None else None
    pieces: list[str | Names] = []
    for operand in operands:
        if (own := _pieces(operand, row)) is None:
            return None
        pieces += own
    return pieces


@lru_cache(maxsize=1000)
def _source_of(code: CodeType) -> tuple[list[ast.stmt], str]:
    """Its body and its row's name. Results would not do: it may mask rows that no page has shown yet."""
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(code))).body
    except (OSError, SyntaxError, ValueError):
        return [], ""
    if not isinstance(definition, ast.FunctionDef) or not definition.args.args:
        return [], ""
    body = definition.body[1:] if ast.get_docstring(definition) else definition.body
    return body, definition.args.args[-1].arg


def _is_a_fixed_text(node: ast.expr | None) -> bool:
    match node:
        case ast.Constant(str()) | ast.Call(ast.Name("_" | "gettext"), [ast.Constant(str())], []):
            return True
    return False


def _flag_worded_by(body: list[ast.stmt], row: str) -> Names | None:
    match body:
        case (
            [ast.Return(ast.IfExp(test, yes, no))]
            | [ast.If(test, [ast.Return(yes)], [ast.Return(no)])]
            | [ast.If(test, [ast.Return(yes)], []), ast.Return(no)]
        ) if _is_a_fixed_text(yes) and _is_a_fixed_text(no) and isinstance(test, ast.Attribute):
            return _names(test, row)
    return None


def of_function(rows: QuerySet, function: object, at: Names = (), depth: int = 0) -> list[Part] | None:
    """`function` is given the object that is reached from a row by `at`."""
    function = function.fget if isinstance(function, property) else getattr(function, "__func__", function)
    if not isinstance(function, FunctionType):
        return None
    body, row = _source_of(function.__code__)
    if (flag := _flag_worded_by(body, row)) and len(flag) == 1 and not at:
        source = stored(rows, flag)
        is_flag = source and isinstance(source.field, BooleanField) and source.field.name == flag[0]
        return [Label(source, function)] if source and is_flag else None
    match body:
        case [ast.Return(ast.expr() as value)] if (pieces := _pieces(value, row)) is not None:
            return _parts_of(pieces, rows, at, depth)
    return None


def _parts_of(pieces: list[str | Names], rows: QuerySet, at: Names, depth: int) -> list[Part] | None:
    parts: list[Part] = []
    for piece in pieces:
        own = [piece] if isinstance(piece, str) else of_attribute(rows, at + piece, depth + 1)
        if own is None:
            return None
        parts += own
    # Where the relation is empty, the page prints none of the texts between its fields.
    relation = stored(rows, at)
    return None if len(parts) > 1 and relation and relation.optional else parts


def _model_at(rows: QuerySet, names: Names) -> type[Model] | None:
    relation = stored(rows, names)
    related = relation.field.related_model if relation else None
    return (related if isinstance(related, type) else None) if names else rows.model


def of_attribute(rows: QuerySet, names: Names, depth: int = 0) -> list[Part] | None:
    """None if it computes anything."""
    if depth > MAX_DEPTH:
        return None
    if _model_at(rows, names):
        names = (*names, "__str__")
    elif source := stored(rows, names):
        return [source]
    at, name = names[:-1], names[-1]
    if not (model := _model_at(rows, at)):
        return None
    member = inspect.getattr_static(model, name, None)
    if member is AbstractBaseUser.get_username:
        return of_attribute(rows, (*at, getattr(model, "USERNAME_FIELD", "")), depth + 1)
    if isinstance(member, partialmethod) and (found := _DISPLAY.fullmatch(name)):
        source = stored(rows, (*at, found[1]))
        return [Label(source)] if source and source.options else None
    return of_function(rows, member, at, depth)


def plain(parts: Sequence[Part]) -> list[str | Stored]:
    """Empty if one is a label, which is not printed as it is stored."""
    kept = [part for part in parts if not isinstance(part, Label)]
    return kept if len(kept) == len(parts) else []

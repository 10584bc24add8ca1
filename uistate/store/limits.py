"""Refusing JSON that is too large, too deep or not storable."""

import re

from samepage_core.errors import Refused, TooLarge

from ..options import options

_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"')
_DIGITS = bytes.maketrans(b"123456789", b"000000000")
_LONG_WHOLE_NUMBER = re.compile(rb"(?<![\d.])-?\d{19,}+(?![.eE])")
_SQUARE = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def _nested_deeper(encoded: bytes, depth: int) -> bool:
    if encoded.count(b"[") + encoded.count(b"{") <= depth:
        return False
    brackets = _STRING.sub(b"", encoded).translate(_SQUARE, _NOT_BRACKETS)
    for _ in range(depth):
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)


def fits_64_bits(number: int) -> bool:
    return -(2**63) <= number < 2**64


def _has_huge_number(encoded: bytes) -> bool:
    if b"0" * 19 not in encoded.translate(_DIGITS):
        return False
    numbers = _LONG_WHOLE_NUMBER.findall(_STRING.sub(b"", encoded))
    return any(len(number) > 20 or not fits_64_bits(int(number)) for number in numbers)


def refuse_nul(encoded: bytes) -> None:
    if b"\\u0000" in encoded and b"\\u0000" in encoded.replace(b"\\\\", b""):
        raise Refused("Text must not contain NUL characters.")


def check_state(encoded: bytes) -> None:
    limits = options()
    if len(encoded) > limits.MAX_STATE_BYTES:
        raise TooLarge(f"A widget's state may be at most {limits.MAX_STATE_BYTES:,} bytes.")
    if _nested_deeper(encoded, limits.MAX_STATE_DEPTH):
        raise Refused(f"A widget's state may be nested at most {limits.MAX_STATE_DEPTH} levels deep.")
    if _has_huge_number(encoded):
        raise Refused("A whole number in a widget's state must fit in 64 bits. Keep a larger one as text.")
    refuse_nul(encoded)

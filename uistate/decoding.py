"""Uploaded bytes as text."""

from bs4 import UnicodeDammit


def decode(data: bytes, legacy: str = "") -> str:
    """`legacy` is the code page of text that is not Unicode: by default, the Western one."""
    return UnicodeDammit(data, user_encodings=["utf-8", legacy or "windows-1252"]).unicode_markup or ""

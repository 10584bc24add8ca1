"""Keeps a short text from becoming a huge page.

Markdown can repeat without bound in two ways: each use of a link reference copies its address, and each short
row of a table is padded with cells. Past an allowance, further ones stay text.
"""

from collections import UserDict

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock

MAX_HTML_CHARS = 10_000_000
BASE_ALLOWANCE = 100_000
ALLOWANCE_PER_CHAR = 2


def _allowance(state: StateBlock) -> int:
    return BASE_ALLOWANCE + ALLOWANCE_PER_CHAR * len(state.src)


class References(UserDict[str, dict[str, str]]):
    def __init__(self, allowance: int) -> None:
        super().__init__()
        self.allowance = allowance

    def __getitem__(self, label: str) -> dict[str, str]:
        found = self.data[label]
        self.allowance -= len(found["href"]) + len(found["title"])
        return found if self.allowance >= 0 else {}


def reference(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    found = rules_block.reference(state, line, end, silent)
    if isinstance(first := state.env.get("references"), dict):
        state.env["references"] = References(_allowance(state))
        state.env["references"].update(first)
    return found


def table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return len(state.tokens) < _allowance(state) and rules_block.table(state, line, end, silent)

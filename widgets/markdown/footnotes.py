"""Footnotes, shown where they are written. To CommonMark alone, `[^1]: Source` defines a link to "Source"."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

LABEL = r"\[\^([^\s\[\]]{1,100})\]"
DEFINITION = re.compile(rf"{LABEL}:[ \t]*")
REFERENCE = re.compile(LABEL)
CONTINUATION_INDENT = 4


def definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    found = DEFINITION.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if not found or state.is_code_block(line):
        return False
    if silent:
        return True
    state.env.setdefault("footnotes", set()).add(found[1])
    state.push("footnote_open", "div", 1).attrs["class"] = "sp-footnote"
    state.push("footnote_label_open", "sup", 1)
    state.push("text", "", 0).content = found[1]
    state.push("footnote_label_close", "sup", -1)
    # What follows the colon is parsed as the first line of an indented block.
    before = state.bMarks[line], state.tShift[line], state.sCount[line], state.blkIndent
    state.blkIndent += CONTINUATION_INDENT
    state.bMarks[line], state.tShift[line], state.sCount[line] = found.end(), 0, state.blkIndent
    state.md.block.tokenize(state, line, end)
    state.bMarks[line], state.tShift[line], state.sCount[line], state.blkIndent = before
    state.push("footnote_close", "div", -1)
    return True


def mark(state: StateInline, silent: bool) -> bool:
    found = REFERENCE.match(state.src, state.pos, state.posMax)
    if not found or found[1] not in state.env.get("footnotes", ()):
        return False
    if not silent:
        state.push("footnote_mark_open", "sup", 1).attrs["class"] = "sp-footnote-mark"
        state.push("text", "", 0).content = found[1]
        state.push("footnote_mark_close", "sup", -1)
    state.pos = found.end()
    return True

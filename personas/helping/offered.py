"""What each kind of help gives."""

from typing import NamedTuple

from ..turns import Reply


class Help(NamedTuple):
    reply: Reply
    # Otherwise the message may be a question about the page, and this is for when that has no answer.
    is_sure: bool = True

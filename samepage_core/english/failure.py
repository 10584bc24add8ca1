"""The words for failure: as a status or a field states it, and as someone asks about it."""

import re

ERROR_FIELD = re.compile(r"(?:\w+ )?(?:error|failure|problem|exception)s?(?: messages?| text| list)?")
STATUS_FIELD = re.compile(r"\b(?:status|state|result|health|outcome|conclusion|availability|phase)$")
_STATUS = re.compile(
    r"\b(?:fail(?:ed|ing|ure)?|error(?:ed)?|invalid|rejected|declined|denied|rate limit(?:ed)?|throttled"
    r"|unreachable|unavailable|unauthori[sz]ed|unhealthy|offline|broken|crash(?:ed)?|expired|overdue"
    r"|(?<!shut )(?<!scaled )(?<!counting )(?<!cooling )down|timed? ?out|blocked|degraded|disconnected"
    r"|critical|out of (?:credit|stock|memory|space|paper|ink|order)|bounced|stalled|jam(?:med)?|stuck"
    r"|faulty?|outage|aborted|refused|suspended|revoked|corrupt(?:ed)?|overheat(?:ed|ing)"
    r"|not (?:responding|working|connected)|past due)\b"
)
_DENIAL = re.compile(r"^(?:no|not|none|never|without|0|ok|null|n/a)\b(?:$| (?:error|fail|problem|block))")

# For comparing by meaning, where a phrase does better than a word.
PHRASES = ["errors and problems", "something is wrong, broken or failing", "the user is stuck or struggling"]


def is_denied(words: str) -> bool:
    """As in `no errors`, or a bare `none`. Takes lower-case words."""
    return bool(_DENIAL.search(words))


def is_stated(words: str) -> bool:
    """Whether a status, in lower-case words, says that something has failed."""
    return bool(_STATUS.search(words)) and not is_denied(words)


def verb_for(status: str) -> str:
    """As in `has failed`, `reports error` and `is offline`."""
    if re.match(r"failed|crashed|errored|timed|bounced|stalled", status, re.IGNORECASE):
        return "has"
    return "reports" if re.search(r"(?:error|failure|fail|timeout)$", status, re.IGNORECASE) else "is"

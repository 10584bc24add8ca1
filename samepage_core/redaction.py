"""Removing secret-looking values before anything is stored."""

import re
from typing import Any

import orjson

MASK = "[redacted]"

_SHAPES = re.compile(
    r"""
    (?<![A-Za-z0-9])(?:
        (?:sk|xai|pplx|csk)-(?=[\w-]{0,200}[A-Z0-9])[\w-]{20,}
      | (?:gsk|hf|r8|ghp|gho|ghu|ghs|ghr|npm|whsec|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{16,}
      | (?:tgp_v1_|github_pat_|glpat-|xox[abprs]-|samepage_(?=[\w-]{0,60}[A-Z]))[\w-]{20,}
      | AIza[\w-]{30,} | AQ\.[\w-]{30,} | (?:AKIA|ASIA)[A-Z0-9]{16}
      | (?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}
    )
    | -----BEGIN[A-Z ]{0,20}PRIVATE\ KEY-----[^-]*(?:-----END[A-Z ]{0,20}PRIVATE\ KEY-----)?
    """,
    re.VERBOSE | re.ASCII,
)
# Keys with no prefix, and passwords, can be told from ordinary values only by what introduces them.
_INTRODUCED = re.compile(
    r"""
    (?P<lead>\bbearer\ )(?=[a-z._~+/=-]{0,200}\d)[\w.~+/=-]{20,}
    | (?P<basic>\bbasic\ )(?=[a-z+/]{0,200}[\d=])[a-z0-9+/]{12,}={0,2}
    | (?P<name>(?:api[ _-]?key|secret|token|\bkey)["']?(?:\ is\ |\ ?[:=]\ ?|\ )["']?)
      (?=[a-z]{0,200}\d)[a-z0-9]{24,}
    | (?P<word>pass(?:word|wd|phrase)["']?(?:\ ?=\ ?|(?::\ ?|\ is\ )(?=[a-z]{0,200}[\d!@$%^&*_]))["']?)
      [^\s"'&]{4,}
    | (?P<user>://[^\s:/@"]{1,100}:)[^\s@/"]{1,200}(?=@)
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# Mistral's keys: 32 letters and digits in mixed case, unlike a hash or a word.
_BARE = re.compile(
    r"(?<![\w/+.=-])(?=[A-Za-z0-9]{32}(?![\w/+=-]))(?=\w*\d)(?=(?:\w*?[a-z][A-Z0-9]){5})(?=(?:\w*?[A-Z]){6})\w{32}",
    re.ASCII,
)
_SECRET_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase|code)(?:confirm(?:ation)?|again)?\d?|^pwd|secret(?:key|accesskey)?"
    r"|apikey|privatekey|(?:access|refresh|auth|api|session|bearer|csrf|^)token|authorization"
    r"|cardnumber|^cv[cv]|^pin|passwords|apikeys|secrets)$"
)
# Under a secret's name, these describe it, as a form's field or a tool's schema does. All else may be it.
_DESCRIBING = re.compile(
    r"name|label|title|type|field|description|placeholder|hint|help(?:text)?|errors?|message|status|state"
    r"|strength|required|format|pattern|(?:min|max)(?:length|imum|items)|\w+(?:at|count)"
)
# A name and its value in JSON or Python that is written inside text, and may have been cut off.
_PAIR = re.compile(
    r"""
    (?P<lead>(?P<quote>["'])(?P<name>[\w .-]{1,60})(?P=quote)\s{0,9}:\s{0,9})
    (?:(?P<opening>["'])(?P<text>(?:\\.|(?!(?P=opening))[^\\\n])+)|\d[\d.]*)
    """,
    re.VERBOSE,
)
_VARIABLE_NAME = re.compile(r"[A-Z]+(?:_[A-Z]+)+")
# Finds in lower-cased JSON anything that the patterns above could match, at a fraction of their cost.
_HINT = re.compile(rb'pass|pwd|secret|key|token|authoriz|card|["\']cv|["\']pin|://|akia|asia')
_TOKEN_BYTES = bytes(ord("x") if chr(c).isalnum() or chr(c) in "_-.~+/=" else ord(" ") for c in range(256))


def _redact_pair(pair: re.Match[str]) -> str:
    text = pair["text"] or ""
    if not is_secret_name(pair["name"]) or _VARIABLE_NAME.fullmatch(text):
        return pair[0].removesuffix(text) + _PAIR.sub(_redact_pair, text)
    return pair["lead"] + (pair["opening"] + MASK if pair["opening"] else f'"{MASK}"')


def redact_text(text: str) -> str:
    text = _PAIR.sub(_redact_pair, _BARE.sub(MASK, _SHAPES.sub(MASK, text)))
    return _INTRODUCED.sub(lambda match: match[match.lastgroup or 0] + MASK, text)


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(_letters(name)))


def _holds_a_secret(key: str, within_one: bool, is_named_as_one: bool) -> bool:
    if is_secret_name(key) or (key == "value" and is_named_as_one):
        return True
    return within_one and not _DESCRIBING.fullmatch(_letters(key))


def redact(value: Any, *, secret: bool = False) -> Any:
    """A copy of JSON data without secret-looking text, and without the values of secret-looking names."""
    if isinstance(value, dict):
        # A form field is often given as {"name": "password", "value": ...}.
        names = [value.get(key) for key in ("name", "type", "label", "field", "key")]
        named = any(isinstance(name, str) and is_secret_name(name) for name in names)
        return {
            redact_text(key): redact(item, secret=_holds_a_secret(key, secret, named))
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [redact(item, secret=secret) for item in value]
    if secret and value and value is not True and not _VARIABLE_NAME.fullmatch(str(value)):
        return MASK
    return redact_text(value) if isinstance(value, str) else value


def redact_result(text: str) -> str:
    """For text that may be a JSON document."""
    try:
        value = orjson.loads(text)
        redacted = redact(value)
        return text if redacted == value else orjson.dumps(redacted).decode()
    except (orjson.JSONDecodeError, orjson.JSONEncodeError, RecursionError):
        return redact_text(text)


def redact_json(encoded: bytes) -> bytes:
    if b"x" * 19 in encoded.translate(_TOKEN_BYTES) or _HINT.search(encoded.lower()):
        value = orjson.loads(encoded)
        if (redacted := redact(value)) != value:
            return orjson.dumps(redacted)
    return encoded

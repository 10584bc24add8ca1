"""Log lines without secrets, as text or as JSON."""

import logging
import re
from datetime import UTC, datetime

import orjson

from samepage_core.redaction import MASK, redact_text
from samepage_core.services.outages import SERVICE_DOWN

_SIGN_IN_LINK = re.compile(r"(?<=/accounts/link/)[\w-]+")


def _clean(text: str) -> str:
    return _SIGN_IN_LINK.sub(MASK, redact_text(text.encode(errors="replace").decode()))


def _outage(record: logging.LogRecord) -> BaseException | None:
    error = record.exc_info[1] if record.exc_info else None
    return error if isinstance(error, (*SERVICE_DOWN, ConnectionError)) else None


def unless_outage(record: logging.LogRecord) -> bool:
    """A filter for a logger that reports every attempt to reconnect."""
    return not _outage(record)


class Available(logging.Filter):
    """An outage is logged where it is noticed, and not again for each health check and request."""

    def filter(self, record: logging.LogRecord) -> bool:
        return getattr(record, "status_code", None) != 503


class Text(logging.Formatter):
    def parts(self, record: logging.LogRecord) -> dict[str, str]:
        parts = {"message": _clean(record.getMessage())}
        # A service that is down is no fault in the code, so a traceback would only bury the news.
        if error := _outage(record):
            parts["message"] += f" ({type(error).__name__})"
        elif record.exc_info:
            parts["traceback"] = _clean(self.formatException(record.exc_info))
        return parts

    def format(self, record: logging.LogRecord) -> str:
        text = "\n".join(self.parts(record).values())
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {text}"


class Json(Text):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            **self.parts(record),
        }
        if status := getattr(record, "status_code", None):
            line["status"] = status
        return orjson.dumps(line).decode()

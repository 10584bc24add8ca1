"""The asker's present, time zone and spelling of dates. A moment is a number: seconds on their wall clock."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from uistate.page import page_on
from uistate.screen import Screen

DAY = 24 * 60 * 60
EPOCH = datetime(1970, 1, 1)
MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def moment_of(seconds: float) -> datetime:
    return EPOCH + timedelta(seconds=seconds)


def zone_named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


@dataclass(frozen=True)
class Clock:
    """`now` is in the asker's zone, and `language` is their browser's, such as "en-US"."""

    now: datetime
    language: str = ""

    @classmethod
    def of(cls, screen: Screen) -> "Clock":
        """In the zone of a listed page's own times, or else the browser's, or else the site's."""
        page = page_on(screen)
        zone = zone_named((page and page.time_zone) or screen.time_zone)
        return cls(timezone.localtime(timezone=zone), screen.language)

    @property
    def american(self) -> bool:
        return self.language.lower() == "en-us"

    def seconds(self, moment: datetime) -> float:
        """A moment with no zone is taken to be on the asker's clock already."""
        local = moment.astimezone(self.now.tzinfo) if moment.tzinfo else moment
        return (local.replace(tzinfo=None) - EPOCH).total_seconds()

    def day(self, seconds: float) -> str:
        date = moment_of(seconds)
        month = MONTHS[date.month - 1]
        return f"{month} {date.day}, {date.year}" if self.american else f"{date.day} {month} {date.year}"

    def minute(self, seconds: float) -> str:
        moment = moment_of(seconds)
        if not self.american:
            return f"{self.day(seconds)} at {moment:%H:%M}"
        half = "AM" if moment.hour < 12 else "PM"
        return f"{self.day(seconds)} at {moment.hour % 12 or 12}:{moment:%M} {half}"

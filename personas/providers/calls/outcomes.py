"""How a call to a provider ended, in our own words. A provider's words can quote the key."""

from enum import Enum

from ..table import PROVIDERS


class Outcome(Enum):
    """Each has the status that it gives the key (none leaves the status alone), a sentence and advice."""

    UNTESTED = "untested", "This key has not been tested.", ""
    ACCEPTED = "operational", "{name} accepted the key.", ""
    REACHED = "operational", "{name} is reachable.", ""
    ANSWERED = "operational", "{name} answered the last request.", ""
    REJECTED = (
        "invalid",
        "{name} rejected the key as invalid.",
        "Check that the whole key was copied and has not been revoked, then enter it again.",
    )
    BLOCKED = (
        "invalid",
        "{name} has blocked or disabled the key.",
        "Enable it in your {name} account, or enter a new key.",
    )
    UNREADABLE = (
        "invalid",
        "The {name} key cannot be decrypted, because the site's secret key has changed.",
        "Enter the key again.",
    )
    RESTRICTED = (
        "restricted",
        "{name} knows the key but denied it this request.",
        "Let the key list models and generate text in your {name} account, or enter another key.",
    )
    NO_CREDIT = (
        "out of credit",
        "The {name} account is out of credit or has reached its spending limit.",
        "Add credit or raise the limit in your {name} account, then test the key again.",
    )
    RATE_LIMITED = (
        "rate-limited",
        "{name} is rate-limiting the key.",
        "Wait a minute and test again, or switch the personas to another provider.",
    )
    OVERLOADED = (
        "unreachable",
        "{name} is overloaded or having an outage.",
        "The key may be fine. Try again in a few minutes.",
    )
    TIMED_OUT = "unreachable", "{name} did not answer in time.", "The key may be fine. Try again shortly."
    NO_CONNECTION = (
        "unreachable",
        "The connection to {name} failed.",
        "Check that {name} is up and that this server can reach it, then try again.",
    )
    UNEXPECTED = (
        "unreachable",
        "{name} sent a reply that could not be understood.",
        "Try again. If it lasts, ask the operator to check the address set for {name}.",
    )
    NO_MODEL = "", "{name} does not offer the chosen model.", "Choose another model in Settings."
    REFUSED = (
        "",
        "{name} refused the request.",
        "It may be too long for the model, or the model may not support tools. Try another model.",
    )
    UNFINISHED = "", "{name} did not finish its answer.", "Try again."
    TOO_LONG = "", "The reply was cut off at its length limit.", "Ask for less at a time."
    DECLINED = "", "{name} refused to answer, or its safety filter stopped the reply.", "Try other words."
    WITHDRAWN = "", "Your settings changed, so nothing more was sent to {name}.", "Retry to use the new ones."

    def __init__(self, status: str, sentence: str, advice: str) -> None:
        self.status, self.sentence, self.advice = status, sentence, advice

    @property
    def failed(self) -> bool:
        return bool(self.advice)

    def complaint(self, slug: str) -> str:
        return f"{self.sentence} {self.advice}".format(name=PROVIDERS[slug].name) if self.failed else ""

    @property
    def lasting(self) -> bool:
        """Another call would fail the same way until the user acts."""
        return self.status in ("invalid", "out of credit")

    @property
    def tone(self) -> str:
        if self.failed:
            return "sp-danger" if self.lasting else "sp-warning"
        return "sp-success" if self.status == "operational" else ""

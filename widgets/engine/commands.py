"""Running one action on one widget."""

import logging
import re
import time
import traceback
from collections import Counter
from collections.abc import Mapping

import orjson
from django.core.exceptions import SynchronousOnlyOperation
from django.db import InterfaceError, OperationalError, connection
from django.utils.html import escape
from django.utils.translation import gettext
from pydantic import ValidationError
from pydantic_core import to_json

from samepage_core.errors import NotFound, Refused
from samepage_core.redaction import MASK, redact_text
from samepage_core.schemas import scrubbed
from samepage_core.services.outages import DATABASE_DOWN, LOCKED, is_lock_timeout
from uistate.store.writes import Superseded

from ..actions import Action, Secret, explain, found_in
from ..context import Context
from .broken import MISSING, NOT_YOURS
from .rendering import Rendering, render

# Anything shorter turns up by chance: as a word of its own, and within a word, a number or a date.
SHORTEST_SECRET, SHORTEST_WITHIN_A_WORD = 4, 6

QUICK_SECONDS = 0.05
QUICK_RUNS = 10

# For each action, how many of its latest runs in this process were quick.
_quick_runs: Counter[Action] = Counter()

logger = logging.getLogger(__name__)


class SignedOut(Exception):
    """The tab's user was deactivated or deleted."""


class SecretInStateOrHtml(Exception):
    """An action kept a `Secret` argument."""


def find_action(rendering: Rendering, name: str) -> Action:
    if action := rendering.widget_class.declared.actions.get(name):
        return action
    raise NotFound(f"{rendering.label} has no action named “{redact_text(name)}”.")


def _pattern_of(secret: str) -> re.Pattern[str]:
    """As typed, and as JSON, HTML or a `repr` would spell it."""
    spellings = {secret, orjson.dumps(secret).decode()[1:-1], escape(secret), repr(secret)[1:-1]}
    either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    if len(secret) >= SHORTEST_WITHIN_A_WORD:
        return re.compile(either)
    return re.compile(rf"(?<![\w.:/-])(?:{either})(?![\w:/-]|\.\w)")


def _leaked(secret: re.Pattern[str], before: Rendering, after: Rendering) -> bool:
    def count(rendering: Rendering) -> int:
        return len(secret.findall(f"{rendering.html} {rendering.encoded.decode()}"))

    return count(after) > count(before)


def _masked(text: str, secrets: list[re.Pattern[str]]) -> str:
    for secret in secrets:
        text = secret.sub(MASK, text)
    return redact_text(scrubbed(text))


def _trace(error: Exception, has_secrets: bool) -> str:
    """An error's text may quote any part of a secret, in any spelling."""
    if has_secrets:
        return "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])
    return "".join(traceback.format_exception(error))


def run(before: Rendering, action: Action, args: Mapping[str, object], ctx: Context | None) -> Rendering:
    """The widget after the action. Whatever goes wrong becomes a `Refused` that holds no secret."""
    arguments = action.validate(args)
    given = [secret.strip() for secret in found_in(arguments, Secret)]
    secrets = [_pattern_of(secret) for secret in given if len(secret) >= SHORTEST_SECRET]
    try:
        widget = before.revive()
        if ctx:
            action.method(widget, ctx=ctx, **arguments)
            widget.load(ctx)
            # Before the commit, so that an effect which no reply can carry fails only its own command.
            ctx.effects = orjson.loads(to_json(ctx.effects, fallback=str, inf_nan_mode="null"))
        else:
            action.method(widget, **arguments)
        after = render(before.spec, widget)
        if any(_leaked(secret, before, after) for secret in secrets):
            raise SecretInStateOrHtml()
        return after
    except (OperationalError, InterfaceError):
        raise
    except Refused as refusal:
        raise Refused(_masked(str(refusal), secrets)) from None
    except ValidationError as error:
        raise Refused(_masked(explain(error), secrets)) from None
    except MISSING:
        raise NotFound(gettext(NOT_YOURS)) from None
    except Exception as error:
        trace = _masked(_trace(error, has_secrets=bool(given)), secrets)
        logger.error("An action of %s failed\n%s", before.spec.kind, trace)
        message = gettext("Something went wrong in %(widget)s, so nothing was changed.")
        raise Refused(message % {"widget": before.label}) from None


def has_proved_quick(action: Action) -> bool:
    """Whether it may run on the event loop, where every other socket would wait out a slow run."""
    return _quick_runs[action] >= QUICK_RUNS


def run_timed(before: Rendering, action: Action, args: Mapping[str, object]) -> Rendering:
    """For an action without `ctx`."""
    started = time.perf_counter()
    try:
        after = run(before, action, args, None)
    finally:
        if time.perf_counter() - started > QUICK_SECONDS:
            _quick_runs[action] = -1
    # A refusal proves nothing: it may have come before the slow part.
    _quick_runs[action] += 1
    return after


def _no_query(*args: object) -> None:
    raise SynchronousOnlyOperation("An action that uses the database must take ctx.")


def run_on_trial(before: Rendering, action: Action, args: Mapping[str, object]) -> Rendering:
    """In a thread. A query fails here as it would on the event loop, so a test cannot miss that."""
    with connection.execute_wrapper(_no_query):
        return run_timed(before, action, args)


def reason_for(failure: Exception) -> str:
    """What to tell the user about a failed command. A failure that ends the mount is raised again."""
    if is_lock_timeout(failure):
        return gettext(LOCKED)
    if isinstance(failure, (Superseded, SignedOut, *DATABASE_DOWN)):
        raise failure
    if isinstance(failure, Refused):
        return str(failure)
    logger.error("The result of an action could not be stored", exc_info=failure)
    return gettext("The change could not be saved, so nothing was changed.")

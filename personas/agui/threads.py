"""A client's thread as a room, and its run as a question there."""

from uuid import UUID, uuid5

from ag_ui.core import RunAgentInput
from django.db import transaction
from pydantic import Field, ValidationError

from samepage_core.errors import Refused, TooLarge
from samepage_core.schemas import Camel, Text
from samepage_core.users import User
from widgets.actions import explain

from .. import asking
from ..models import THREAD_ROOM, Message
from ..options import options
from ..replies import briefing
from ..turns import Tool
from . import context, transcript

NAMESPACE = UUID("5a0b1f0e-6c1d-4b55-9d0a-2f6f3c7e8a41")


class Address(Camel):
    """Each may be given in the URL's query, or in `forwardedProps`, which wins."""

    persona: Text = Field("", max_length=30, description="A handle. By default, the room decides.")
    tab: UUID | None = Field(None, description="A tab whose widgets the persona sees, and may act on.")
    room: asking.RoomKey | None = Field(None, description="By default, each thread is a room of its own.")


class Thread:
    def __init__(self, user: User, run: RunAgentInput, query: Address) -> None:
        self.user, self.run = user, run
        forwarded = run.forwarded_props if isinstance(run.forwarded_props, dict) else {}
        own = uuid5(NAMESPACE, run.thread_id)
        try:
            said = transcript.read(run.messages)
            address = Address.model_validate(query.model_dump() | forwarded)
            widgets, bundle = context.read(run)
            bundle = bundle or (None if address.tab else context.bundle_of(widgets))
            self.given = asking.Given(
                tab=address.tab or own,
                ui_context=forwarded.get(context.BUNDLE) or bundle,
                widgets=widgets,
                tools=[Tool.model_validate(tool.model_dump()) for tool in run.tools or []],
                instructions=said.instructions,
                history=said.history,
                steps=said.steps,
            )
        except ValidationError as error:
            raise Refused(explain(error)) from None
        self.question = said.question
        self.persona = address.persona
        self.room = address.room or THREAD_ROOM + own.hex
        most = options().PROMPT_TOKENS // 2
        if briefing.tokens_of([tool.model_dump() for tool in self.given.tools]) > most:
            raise TooLarge(f"The tools' definitions may take at most {most:,} tokens, half of PROMPT_TOKENS.")

    @transaction.atomic
    def ask(self) -> int | None:
        """The id of the pending answer. Tool results continue the answer that asked for them."""
        if self.question is None:
            return None
        answers = Message.objects.filter(user=self.user, room__key=self.room, question__isnull=False)
        last = answers.select_related("question").order_by("-id").first()
        repeated = last and last.question and last.question.text == asking.cleaned(self.question)
        if repeated and self.run.resume and not self.given.steps:
            return None
        if not (last and repeated and self.given.steps):
            return asking.ask(self.user, self.question, self.given, self.room, self.persona).pk
        Message.objects.filter(pk=last.question_id or 0).update(given=self.given.stored())
        asking.retry(self.user.pk, last.pk)
        return last.pk

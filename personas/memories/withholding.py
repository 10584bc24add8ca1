"""Keeping the conversation from carrying a memory where the memory itself may not go."""

from collections.abc import Collection, Iterable

from django.db.models import Q, QuerySet

from samepage_core.english.messages import stems

from ..models import Memory, Message


def repeating(messages: QuerySet[Message], memories: Iterable[Memory]) -> list[int]:
    """The ids of the answers that may repeat one of the memories. A model rewords, so one word is enough."""
    if not (words := stems(" ".join(memory.text for memory in memories))):
        return []
    informed = Q(source__in=["chatContext", "model"]) | Q(status=Message.Status.STOPPED)
    knew_them = messages.filter(informed).exclude(persona__outside=True)
    return [pk for pk, text in knew_them.values_list("pk", "text").iterator() if words & stems(text)]


def exchanges(answer_ids: Collection[int]) -> Q:
    """These answers and their questions."""
    questions = Message.objects.filter(pk__in=answer_ids).values_list("question", flat=True)
    return Q(pk__in=[*answer_ids, *questions])


def withhold(answer_ids: Collection[int]) -> None:
    Message.objects.filter(exchanges(answer_ids)).update(withheld=True)

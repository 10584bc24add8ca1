from django.apps import apps

from rag import answers

from ..turns import Reply, Turn


def _example(turn: Turn) -> str:
    return "".join(f" Try “{question}”" for question in answers.suggest(turn.screen, 1))


def greet(turn: Turn, topic: str) -> Reply | None:
    return Reply(f"Hello! Ask me about anything on your screen.{_example(turn)}", "none")


def thank(turn: Turn, topic: str) -> Reply | None:
    return Reply("Any time.", "none")


def introduce(turn: Turn, topic: str) -> Reply | None:
    finds = "find notes and tools, " if apps.is_installed("widgets.notes") else ""
    return Reply(
        f"I'm {turn.persona.name}. I answer questions about your screen, your other tabs and what happened "
        f"earlier. I can also {finds}remember things, and act once you approve.",
        "app",
    )

from uistate.workers import Queue, task

from . import passages


@task(Queue.STATE)
def embed_passages() -> None:
    passages.embed_pending()

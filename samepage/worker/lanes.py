"""A Celery pool in which a busy queue cannot take another queue's threads."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery.concurrency.thread import TaskPool

from samepage_core.messaging.workers import Queue

# Replies mostly wait on a provider. The others compute, and more threads would only share the same core.
THREADS = {Queue.STATE: 4, Queue.SEARCH: 4, Queue.REPLIES: 24, Queue.BULK: 2}


class Lanes(TaskPool):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lanes = {queue.value: ThreadPoolExecutor(count, queue.value) for queue, count in THREADS.items()}

    def on_apply(self, target: Any, args: Any = None, *rest: Any, **kwargs: Any) -> Any:
        request = args[2]
        # Only the consumer's thread applies tasks, so the choice holds until the task is submitted.
        self.executor = self.lanes.get(request["delivery_info"]["routing_key"], self.lanes[Queue.BULK])
        return super().on_apply(target, args, *rest, **kwargs)

    def on_stop(self) -> None:
        for lane in self.lanes.values():
            lane.shutdown(cancel_futures=True)
        super().on_stop()

import threading

from django.dispatch import Signal

from samepage.worker import clock
from samepage.worker.lanes import THREADS, Lanes
from samepage_core.messaging.workers import Queue


def test_a_full_queue_does_not_hold_up_another():
    pool, release, searched = Lanes(limit=1), threading.Event(), threading.Event()

    def submit(queue, job):
        request = {"delivery_info": {"routing_key": queue.value}}
        pool.on_apply(lambda *args: job(), ("task", "id", request), {}, lambda result: None)

    for queue in (Queue.REPLIES, Queue.BULK):
        for _ in range(2 * THREADS[queue]):
            submit(queue, release.wait)
    submit(Queue.SEARCH, searched.set)
    ran = searched.wait(20)
    release.set()
    pool.on_stop()
    assert ran


def test_periodic_work_runs_once_per_interval_and_survives_a_failing_receiver():
    signal, calls = Signal(), []
    signal.connect(lambda **kwargs: 1 / 0, weak=False)
    signal.connect(lambda **kwargs: calls.append(1), weak=False)
    for _ in range(3):
        clock.send_when_due("test", signal, 60)
    assert calls == [1]

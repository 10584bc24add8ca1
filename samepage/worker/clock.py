"""What every worker does beside its tasks: warm up, report its health, sweep and prune."""

import ctypes
import gc
import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from celery import current_app
from celery.signals import worker_process_init, worker_ready
from celery.worker.consumer import Consumer
from django.db import OperationalError, connections
from django.dispatch import Signal
from redis import RedisError

from rag import embeddings
from samepage_core import upkeep
from samepage_core.database import locks
from samepage_core.messaging.workers import Queue
from samepage_core.services.caching import cache

from ..monitoring import health

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 3
PRUNE_SECONDS = 60 * 60
TRIM_SECONDS = 10


@worker_ready.connect
def start_in_worker(sender: Consumer, **kwargs: object) -> None:
    # These two pools send `worker_process_init`. A parent that has run torch must not fork.
    if type(sender.pool).__module__ not in {"celery.concurrency.prefork", "celery.concurrency.solo"}:
        start()


@worker_process_init.connect
def start_in_child(**kwargs: object) -> None:
    # Celery kills a child that spends over four seconds here.
    threading.Thread(target=start, daemon=True).start()


def start() -> None:
    if set(Queue).isdisjoint(current_app.amqp.queues.consume_from):
        return
    while not warm_up():
        time.sleep(1)
    every(health.BEAT_SECONDS, health.report_worker)
    every(SWEEP_SECONDS, partial(send_when_due, "sweep", upkeep.sweep, SWEEP_SECONDS - 1))
    every(SWEEP_SECONDS, partial(upkeep.expiring.send, None))
    every(60, partial(send_when_due, "prune", upkeep.prune, PRUNE_SECONDS))
    # glibc otherwise keeps the memory that a bulk job has freed.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        every(TRIM_SECONDS, partial(trim, 0))


def warm_up() -> bool:
    try:
        for model in embeddings.indexed_models():
            embeddings.embed(["Ready"], model)
        upkeep.warming.send(None)
        # Otherwise each full collection goes through all of torch's objects, in the middle of some answer.
        gc.freeze()
    except OperationalError:
        logger.warning("The worker waits for the database")
        return False
    except Exception:
        logger.exception("The worker could not warm up")
        raise SystemExit(1) from None
    finally:
        connections.close_all()
    return True


def send_when_due(name: str, signal: Signal, seconds: int) -> None:
    if cache.add(f"samepage.{name}", True, seconds):
        with locks.exclusive(name) as held:
            if held:
                signal.send_robust(None)


def every(seconds: float, job: Callable[[], object]) -> None:
    def repeat() -> None:
        while True:
            try:
                job()
            except (OperationalError, RedisError) as error:
                logger.warning("Periodic work waits for a service: %s", type(error).__name__)
            except Exception:
                logger.exception("Periodic work failed")
            finally:
                connections.close_all()
            time.sleep(seconds)

    threading.Thread(target=repeat, name="samepage-clock", daemon=True).start()

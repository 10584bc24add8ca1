import warnings

from celery.exceptions import SecurityWarning
from django.core.management.base import BaseCommand

from samepage.monitoring.health import worker_name
from samepage.worker.application import celery_app
from samepage.worker.lanes import THREADS, Lanes
from samepage_core.services import wanted


class Command(BaseCommand):
    help = "Run a Celery worker for Samepage's queues, with separate threads for each queue."

    def handle(self, **kwargs: object) -> None:
        # Celery's own connection to the broker would start no embedded service.
        wanted.send(None)
        # Celery warns against running as root, which is a danger with pickled tasks. Ours are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        worker = celery_app().Worker(
            hostname=worker_name(),
            queues=[queue.value for queue in THREADS],
            pool_cls=Lanes,
            concurrency=sum(THREADS.values()),
            # A prefetch limit is shared by all queues, so one queue's backlog would block the others.
            prefetch_multiplier=0,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
            quiet=True,
        )
        worker.start()
        raise SystemExit(worker.exitcode)

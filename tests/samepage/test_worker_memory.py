from types import SimpleNamespace

from cachetools import Cache, TTLCache

from samepage.worker import clock
from samepage_core.messaging.workers import Queue
from samepage_core.services.expiring import Expiring


def test_a_worker_that_never_gets_to_sweep_still_lets_go_of_old_text(monkeypatch):
    now = 0
    kept = Expiring(TTLCache(10, 600, timer=lambda: now))
    kept.put("note", "erased since")
    queues = SimpleNamespace(consume_from=set(Queue))
    monkeypatch.setattr(clock, "current_app", SimpleNamespace(amqp=SimpleNamespace(queues=queues)))
    monkeypatch.setattr(clock, "warm_up", lambda: True)
    monkeypatch.setattr(clock.health, "report_worker", lambda: None)
    monkeypatch.setattr(clock, "send_when_due", lambda name, signal, seconds: None)
    monkeypatch.setattr(clock, "every", lambda seconds, job: job())
    now = 601
    clock.start()
    # A TTLCache's own `len` would expire its entries first.
    assert Cache.__len__(kept.entries) == 0

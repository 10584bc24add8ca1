"""What a web process counts as it runs. The registry is our own, so a host's metrics are left alone."""

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector

registry = CollectorRegistry()
ProcessCollector(registry=registry)

sockets = Gauge("samepage_sockets", "Sockets and streams that are open on this process.", registry=registry)
event_seconds = Histogram(
    "samepage_event_seconds",
    "From a widget command's arrival to its reply, commit included.",
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=registry,
)

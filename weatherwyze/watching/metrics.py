"""Prometheus metrics, worked out at each scrape. Nothing is registered globally."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import Connection

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.verdict import WORST_FIRST
from weatherwyze.notifying import outbox_lag
from weatherwyze.service import Service
from weatherwyze.watching.readiness import read_readiness
from weatherwyze.watching.watch_state import load_watch_state
from weatherwyze.watching.watched import count_by_status

_PREFIX = "weatherwyze_"


@dataclass
class _Scrape(Collector):
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


async def metrics_text(service: Service) -> bytes:
    health = service.checker.sources.health
    requests = {feed: counts.requests for feed, counts in health.items()}
    failures = {feed: counts.failures for feed, counts in health.items()}
    dropped = {feed: counts.dropped for feed, counts in health.items()}
    own = [
        _by("source", requests, "source_requests", "Sent by this process, with retries.", counter=True),
        _by("source", failures, "source_failures", "This process's look-ups that failed.", counter=True),
        _by("source", dropped, "source_dropped", "Impossible reports and damaged files.", counter=True),
    ]
    shared = await service.database.read(_shared_metrics, service.policy.digest, service.clock())
    return generate_latest(_Scrape(own + shared))


def _shared_metrics(connection: Connection, policy_digest: str, now: datetime) -> list[Metric]:
    """The same on every replica."""
    state, ready = load_watch_state(connection), read_readiness(connection, now)
    statuses = dict.fromkeys(WORST_FIRST, 0) | count_by_status(connection, policy_digest, now)
    gaps = {cause.value: state.gaps.get(cause, 0) for cause in Cause}
    failing = {name: int(source.failing_since is not None) for name, source in ready.sources.items()}
    age = ready.loop_age.total_seconds() if ready.loop_age is not None else float("inf")
    lag = outbox_lag(connection, now)
    return [
        _by("status", statuses, "verdicts", "Watched bookings, by the status that they show."),
        _by("cause", gaps, "gaps", "Watched bookings with a blocking gap, at the last pass."),
        _by("source", failing, "source_failing", "1 while a source or the sync is failing."),
        GaugeMetricFamily(_PREFIX + "loop_age_seconds", "Since the last pass over the bookings ended.", age),
        GaugeMetricFamily(_PREFIX + "fetch_queue", "Bookings queued for a fetch.", state.waiting),
        GaugeMetricFamily(_PREFIX + "outbox_lag_seconds", "Age of the oldest message not yet sent.", lag),
    ]


def _by(label: str, values: Mapping[str, int], name: str, meaning: str, *, counter: bool = False) -> Metric:
    family = (CounterMetricFamily if counter else GaugeMetricFamily)(_PREFIX + name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family

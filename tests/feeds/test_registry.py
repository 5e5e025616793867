from dataclasses import replace

import pytest

from tests.support.harness import NOW, running
from weatherwyze.domain.observations import Flash
from weatherwyze.feeds import registry
from weatherwyze.feeds.source import Observer

pytestmark = pytest.mark.anyio


async def test_another_observer_is_one_class_and_one_line(monkeypatch):
    class GroundNetwork(Observer):
        countries, feeds, flashes = ("US",), (), ()

        def is_due(self, need):
            return not self.flashes

        async def fetch(self, need, deadline):
            self.flashes = (Flash(NOW, 3.0, 90.0),)

        def read(self, need, seen):
            return replace(seen, flashes=seen.flashes + self.flashes)

    monkeypatch.setattr(registry, "SOURCES", [*registry.SOURCES, GroundNetwork])
    async with running() as h:
        assert [breach.measure for breach in (await h.verdict(start=NOW)).breaches] == ["lightning"]

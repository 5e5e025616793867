"""Runs a one-off command on invented weather."""

from functools import partial

from typer.testing import CliRunner

from tests.support.harness import SettableClock
from weatherwyze import bootstrap as wiring
from weatherwyze.cli.main import app
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.services import InventedServices
from weatherwyze.demo.weather import World


class Commands:
    def __init__(self, monkeypatch):
        self.clock = SettableClock()
        self.world = World(self.clock, towns=list(TOWNS), us_places=list(US_PLACES))
        self.upstream = InventedServices(self.world)
        invented = partial(wiring.open_checker, clock=self.clock, transport=self.upstream.transport)
        monkeypatch.setattr(wiring, "open_checker", invented)
        monkeypatch.setenv("WEATHERWYZE_REQUESTS_PER_SECOND", "1000000")
        monkeypatch.setenv("COLUMNS", "300")

    def run(self, *arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

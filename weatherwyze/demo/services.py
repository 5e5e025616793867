"""The invented services behind one door, for any host name."""

import threading
from collections import Counter
from collections.abc import Callable

import httpx

from weatherwyze.demo import eccc, geomet, glm, metar, nws
from weatherwyze.demo.weather import World

Tamper = Callable[[httpx.Request, httpx.Response], httpx.Response]
ANSWERS = {
    "nws": nws.answer,
    "eccc": eccc.answer,
    "geomet": geomet.answer,
    "glm": glm.answer,
    "metar": metar.answer,
}


def urls_under(root: str) -> dict[str, str]:
    """Each source's setting, for services that are served at `root`."""
    paths = {"nws": "", "eccc": "", "geomet": "/geomet", **glm.PATHS, "metar": metar.PATH}
    return {f"{name}_url": root + path for name, path in paths.items()}


def classify(request: httpx.Request) -> tuple[str, str]:
    """The source that a request is for, and one of a fixed few kinds."""
    path = request.url.path
    if path == "/geomet":
        return "geomet", "capabilities" if b"getcapabilities" in request.url.query.lower() else "value"
    if path == metar.PATH:
        return "metar", "reports"
    if path.endswith(".nc") or "list-type" in request.url.params:
        return "glm", "file" if path.endswith(".nc") else "listing"
    if path.startswith("/collections/"):
        return "eccc", "alerts" if eccc.ALERTS in path else "towns" if path.endswith("/items") else "page"
    kinds = {"points": "point", "gridpoints": "grid", "alerts": "alerts"}
    return "nws", kinds.get(path.split("/")[1], "other")


class InventedServices:
    """Answers requests from a world. Give `transport` to an httpx client, sync or async.

    To plant a fault, set `tamper`: it may return another response, or raise an httpx error.
    """

    def __init__(self, world: World, tamper: Tamper | None = None) -> None:
        self.world = world
        self.tamper = tamper
        self.requests: Counter[tuple[str, str]] = Counter()  # for forecasts and alerts
        self.observation_requests: Counter[tuple[str, str]] = Counter()
        self.transport = httpx.MockTransport(self.handle)
        self._counting = threading.Lock()

    def handle(self, request: httpx.Request) -> httpx.Response:
        source, kind = classify(request)
        with self._counting:
            (self.observation_requests if source in ("glm", "metar") else self.requests)[source, kind] += 1
        response = ANSWERS[source](self.world, request)
        return self.tamper(request, response) if self.tamper else response

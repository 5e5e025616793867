"""Each limit that the docs state for a command, passed by the least, under a memory cap."""

import zipfile
from functools import partial

import pytest

from tests.robustness import capped
from tests.robustness.capped import MEGABYTE, pad
from tests.support.harness import DETROIT, HOUR
from tests.support.loopback import loopback
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.services import InventedServices
from weatherwyze.demo.weather import World
from weatherwyze.domain.spans import system_clock

ROOF = '[work.roof.limits]\nwind_gust.stop_above = "50 km/h"\n'


@pytest.fixture
def upstream():
    return InventedServices(World(system_clock, towns=list(TOWNS), us_places=list(US_PLACES)))


@pytest.fixture
def run(upstream, tmp_path):
    with loopback(upstream.handle) as sources:
        yield partial(capped.run, folder=tmp_path, sources=sources.url)


def refusal(finished):
    assert finished.returncode == 2 and "Traceback" not in finished.stderr, finished.stderr
    return finished.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ROOF.ljust(MEGABYTE + 1), ["over 1 MB"]),
        ("a." * (MEGABYTE // 2 - 3) + "a = 1", ["nested too deeply"]),
        (
            f'{ROOF}wind_gust.source = "{"x" * 2001}"\nwind_gust.lookback = "1441 min"\n[work.{"x" * 101}]',
            ["Keep it to 2000 characters", "0 min to 24 h", "1 to 100 printable characters"],
        ),
    ],
    ids=["size", "keys", "values"],
)
def test_a_policy_past_a_limit(run, tmp_path, text, words):
    (tmp_path / "policy.toml").write_text(text)
    said = refusal(run("policy", "validate", tmp_path / "policy.toml"))
    assert [each for each in words if each not in said] == []


@pytest.mark.parametrize(
    ("manifest", "body", "file_size", "words"),
    [
        (1, 0, 100 * MEGABYTE + 1, "over the limit of 100 MB"),
        (50 * MEGABYTE + 1, 0, None, "50 MB for evidence.json"),
        (1, 1000 * MEGABYTE, None, "over the limit of 1 GB"),
    ],
    ids=["file", "manifest", "unpacked"],
)
def test_an_evidence_file_past_a_limit(run, tmp_path, manifest, body, file_size, words):
    path = tmp_path / "evidence.zip"
    with path.open("wb") as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            pad(archive, "evidence.json", manifest)
            pad(archive, "bodies/0", body)
        file.truncate(file_size)
    assert words in refusal(run("evidence", "replay", path))


def test_a_request_past_the_rate_is_not_sent(run, upstream):
    start = system_clock() + 2 * HOUR
    finished = run(
        *("check", "--work", "roofing", "--lat", DETROIT[0], "--lon", DETROIT[1]),
        *("--start", start.isoformat(), "--end", (start + HOUR).isoformat()),
        requests_per_second=0.001,
    )
    assert (finished.returncode, upstream.requests.total()) == (12, 1), finished.stderr

"""The parts of `make bench` in which crews are out: a warning, and lightning."""

import asyncio
import random
import time
from contextlib import contextmanager
from datetime import timedelta
from io import BytesIO
from math import inf
from tempfile import TemporaryDirectory

import h5py
import httpx

from tests.benchmarks import scene
from tests.benchmarks.figures import medians, show, show_amount, timed
from tests.benchmarks.installation import installed
from tests.support.captures import CAPTURES
from tests.support.harness import HOUR, MINUTE, NOW, SettableClock, running
from tests.support.loopback import loopback
from weatherwyze.demo import glm
from weatherwyze.demo.weather import Box, InventedAlert, InventedFlash
from weatherwyze.feeds.glm.bucket import FileName
from weatherwyze.feeds.glm.files import read_groups
from weatherwyze.feeds.glm.flashes import Flashes
from weatherwyze.feeds.glm.source import GlmSource
from weatherwyze.feeds.source import NOTHING_SEEN

CREWS, GATEWAY_SECONDS = 500, 0.3
REAL_FILE = CAPTURES / "glm/OR_GLM-L2-LCFA_G19_s20251801200000_e20251801200200_c20251801200212.nc"


@contextmanager
def crews_out(grid, count):
    """A server that watches by itself. Gives the invented services, the crews, and a way to await them."""
    received = []

    def gateway(request):
        received.append((time.perf_counter(), request.url.path.strip("/"), request.content.lower()))
        return httpx.Response(200)

    def all_told(crews, word):
        """When the last of them first got a message with this word."""
        give_up = time.perf_counter() + 90
        while time.perf_counter() < give_up:
            told = {phone: at for at, phone, text in reversed(received.copy()) if word in text}
            if all(crew.phone in told for crew in crews):
                return max(told[crew.phone] for crew in crews)
            time.sleep(0.5)
        return inf

    with installed(grid, count) as installation, loopback(gateway, latency=GATEWAY_SECONDS) as sms:
        crews = installation.send_crews_out(min(CREWS, count))
        installation.upstream.world.merges_quiet_files = False
        installation.upstream.clock.run()
        address = f"json://127.0.0.1:{sms.server_port}/{{to}}"
        with installation.serving(sms_url=address, public_url="http://127.0.0.1") as client:
            assert installation.wait_for_verdicts(client, time.perf_counter()) < inf
            yield installation.upstream, crews, all_told


def warning_to_crews(grid, count):
    with crews_out(grid, count) as (upstream, crews, all_told):
        now, over_the_crews = upstream.clock(), Box(31.9, -104.6, 32.4, -92)
        warning = InventedAlert("storm", "US", "Tornado Warning", over_the_crews, now, now + HOUR, issued=now)
        upstream.add_alert(warning)
        seconds = all_told(crews, b"tornado") - upstream.list_first_sent
    show_amount(f"A warning to {len(crews)} crews, with {count:,} bookings", seconds, "s", 15)


def lightning(grid, count):
    name, content = _lightning_file()
    with TemporaryDirectory() as folder:
        asyncio.run(_matching(name, content, count, f"sqlite:///{folder}/bench.db"))
    _bucket_to_crew(grid, count)
    _stormy_hour(grid, read_groups(content, name).groups, min(CREWS, count))


def _lightning_file():
    if REAL_FILE.exists():
        return FileName.of(f"GLM-L2-LCFA/2025/180/12/{REAL_FILE.name}"), REAL_FILE.read_bytes()
    print("Using an invented lightning file.")
    place, end = random.Random(0).uniform, NOW + glm.FILE_SPAN
    flashes = [InventedFlash(NOW, place(33, 35), place(-100, -96)) for _ in range(5000)]
    return FileName.of(glm.key_of(NOW, end)), glm.lightning_file(NOW, end, flashes)


async def _matching(name, content, count, database_url):
    def theirs():
        with h5py.File(BytesIO(content)) as file:
            return [file[each][()] for each in ("group_lat", "group_lon", "group_time_offset")]

    async with running(SettableClock(name.span.end), database_url=database_url) as harness:
        checker, rounds = harness.service.checker, []
        [source] = (each for each in checker.sources.observers if isinstance(each, GlmSource))
        questions = (harness.question(scene.site(number), name.span.end) for number in range(count))
        needs = [need for question in questions for _, need in checker.needs(question)]
        await source.observe(needs)
        for _ in range(15):
            source.east.flashes, began = Flashes(), time.perf_counter()
            contents = read_groups(content, name)
            groups = source.east.view.near_its_sites(contents.groups)
            source.east.take(name, contents._replace(groups=groups))
            touched, matched = await source.observe(needs), time.perf_counter() - began
            seen = [source.read(needs[place], NOTHING_SEEN) for place in touched]
            rounds.append((matched * 1000, (time.perf_counter() - began) * 1000, timed(theirs) * 1000))
    matched, read, yardstick = medians(rounds)
    show(f"A lightning file against {count:,} sites / h5py", matched, yardstick, "ms", 10)
    show("  with each site's observations made ready to judge", read, yardstick, "ms")
    print(
        f"  {len(contents.groups):,} groups; {sum(bool(each.flashes) for each in seen):,} sites have one near"
    )


def _bucket_to_crew(grid, count):
    with crews_out(grid, count) as (upstream, crews, all_told):
        now, began = upstream.clock(), time.perf_counter()
        upstream.world.flashes.append(InventedFlash(flashed := now + timedelta(seconds=1), *scene.site(0)))
        file_seconds = glm.FILE_SPAN.total_seconds()
        published = began + 1 + file_seconds - flashed.timestamp() % file_seconds
        seconds = all_told(crews[: scene.SITES_PER_CELL], b"lightning") - published
    show_amount(f"A file in the bucket to its crews, with {count:,}", seconds, "s", 20)


def _stormy_hour(grid, groups, count):
    """Every file has the real one's lightning, and a flash over each cell that has crews."""
    cells = map(scene.site, range(0, count, scene.SITES_PER_CELL))
    places = [*groups[["latitude", "longitude"]].tolist(), *cells]
    with installed(grid, count) as installation:
        upstream = installation.upstream
        installation.send_crews_out(count)
        upstream.world.merges_quiet_files = False
        with installation.serving(requests_per_second="1000") as client:
            before = installation.cycle(client)["megabytes"]
            upstream.storm = places
            upstream.requests.clear()
            for _ in range(12):
                upstream.clock.now += 5 * MINUTE
                after = installation.cycle(client)["megabytes"]
    show_amount(f"Memory added by a stormy hour over {count} crews", after - before, "MB", 100)
    print(f"  {upstream.requests['file']} files")

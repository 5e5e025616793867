"""One lightning file, sound or not."""

import random
import zlib
from datetime import UTC, datetime
from io import BytesIO

import h5py
import numpy as np
import pytest

from tests.support.captures import CAPTURES
from tests.support.harness import NOW
from weatherwyze.demo.glm import FILE_SPAN, key_of, lightning_file
from weatherwyze.demo.weather import InventedFlash
from weatherwyze.domain.observations import Flash, telling
from weatherwyze.domain.question import Position
from weatherwyze.feeds.errors import SourceError
from weatherwyze.feeds.glm.bucket import FileName
from weatherwyze.feeds.glm.files import GROUP, read_groups
from weatherwyze.feeds.glm.flashes import Flashes

NAME = FileName.of(key_of(NOW, NOW + FILE_SPAN))
LATE_IN_THE_FILE = NOW + 0.95 * FILE_SPAN  # its packed time is negative if read as signed
SOUND = lightning_file(*NAME.span, [InventedFlash(LATE_IN_THE_FILE, 40.0, -90.0)])


def edited(edit):
    with h5py.File(content := BytesIO(SOUND), "r+") as file:
        del file["group_lat"]
        edit(file)
    return content.getvalue()


def latitudes(**options):
    return edited(lambda file: file.create_dataset("group_lat", **options))


def packed_bomb(file):
    variable = file.create_dataset("group_lat", (1,), "f4", chunks=(1,), compression="gzip")
    variable.id.write_direct_chunk((0,), zlib.compress(bytes(20_000_000)))


def test_times_are_unsigned_and_scaled():
    groups, is_sound = read_groups(SOUND, NAME)
    assert (groups.tolist(), is_sound) == ([(40.0, -90.0, LATE_IN_THE_FILE.timestamp())], True)


def test_a_compressed_file_is_read():
    content = latitudes(data=[41.0], compression="gzip", shuffle=True, fletcher32=True)
    assert read_groups(content, NAME).groups["latitude"].tolist() == [41.0]


def test_the_scale_and_unit_are_the_files_own():
    with h5py.File(content := BytesIO(SOUND), "r+") as file:
        del file["group_time_offset"]
        file["group_time_offset"] = np.array([3000], "i2")
        file["group_time_offset"].attrs.update(scale_factor=2, units=f"milliseconds since {NOW:%F %T}")
    assert read_groups(content.getvalue(), NAME).groups["second"].tolist() == [NOW.timestamp() + 6]


DAMAGE = {
    "empty": (lambda: b"", "unreadable"),
    "cut short": (lambda: SOUND[: len(SOUND) // 2], "truncated"),
    "no latitudes": (lambda: edited(lambda file: None), "lacks"),
    "a link": (lambda: edited(lambda file: file.update(group_lat=h5py.SoftLink("group_lon"))), "lacks"),
    "uneven columns": (lambda: latitudes(data=[1.0, 2.0]), "unreadable"),
    "words": (lambda: latitudes(data=[b"north"]), "list of numbers"),
    "a huge array": (lambda: latitudes(shape=(10**11,), dtype="f4", chunks=(256,)), "over 200000 groups"),
    "never written": (lambda: latitudes(shape=(1,), dtype="f4", chunks=(1,)), "missing"),
    "a packed bomb": (lambda: edited(packed_bomb), "another size"),
}


@pytest.mark.parametrize(("content", "reason"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_refused(content, reason):
    with pytest.raises(SourceError, match=reason):
        read_groups(content(), NAME)


def test_an_impossible_group_hides_no_other_and_the_file_is_not_trusted():
    flashes = [InventedFlash(NOW, 40.0, -90.0), InventedFlash(NOW, 400.0, -90.0)]
    groups, is_sound = read_groups(lightning_file(*NAME.span, flashes), NAME)
    assert (groups["latitude"].tolist(), is_sound) == ([40.0], False)


@pytest.mark.skipif(not CAPTURES.is_dir(), reason="no captured files beside this checkout")
@pytest.mark.parametrize(
    ("satellite", "site", "km", "time"),
    [
        ("G19", (39.31, -94.92), 1.9, datetime(2025, 6, 29, 12, 0, 6, tzinfo=UTC)),
        ("G19", (38.30, -93.30), 2.1, datetime(2025, 6, 29, 12, 0, 13, tzinfo=UTC)),
        ("G19", (41.88, -87.63), 299.7, datetime(2025, 6, 29, 11, 59, 59, tzinfo=UTC)),
        ("G18", (21.31, -157.86), 597.3, datetime(2023, 1, 26, 19, 0, 14, tzinfo=UTC)),
    ],
)
def test_the_nearest_group_of_a_real_file(satellite, site, km, time):
    (path,) = CAPTURES.glob(f"glm/*_{satellite}_*.nc")
    groups, is_sound = read_groups(path.read_bytes(), FileName.of(f"GLM-L2-LCFA/2000/001/00/{path.name}"))
    (flashes := Flashes()).add(groups)
    nearest = flashes.near([(Position(*site), 600)])[0][-1]
    assert (round(nearest.km, 1), nearest.time, is_sound) == (km, time, True)


def test_many_rings_at_once_get_what_a_search_of_every_group_gives(monkeypatch):
    monkeypatch.setattr("weatherwyze.feeds.glm.nearest._MOST_PAIRS_AT_ONCE", 50)
    chance, flashes, everything = random.Random(1), Flashes(), []

    def place():
        return chance.uniform(41, 43), chance.uniform(-84, -82)

    def searched(site, km):
        away = ((second, site.km_to(Position(*at))) for *at, second in everything)
        found = telling(Flash(datetime.fromtimestamp(s, UTC), each, 0) for s, each in away if each <= km)
        return [(flash.time, pytest.approx(flash.km)) for flash in found]

    rings = [(Position(*place()), chance.choice((16, 32))) for _ in range(40)]
    for file in range(4):
        seconds = (1_800_000_000 + 40 * file + chance.randrange(-30, 40) for _ in range(60))
        flashes.add(groups := np.array([(*place(), second) for second in seconds], GROUP))
        everything += groups.tolist()
        asked = rings[:: 1 + file % 2]  # the others miss a file, and catch up with the next
        found = [[(flash.time, flash.km) for flash in near] for near in flashes.near(asked)]
        assert found == [searched(*ring) for ring in asked]
    assert sum(len(near) > 1 for near in found) >= 5

"""Confirming coordinates can turn Not checked into Go, so the record says who did it."""

from dataclasses import replace
from uuid import uuid4

import pytest

from tests.support.harness import DAY, NOW
from tests.support.pages import signed_in, text_of
from weatherwyze.bookings.acts import acts_of
from weatherwyze.bookings.edits import put_bookings, put_work_orders
from weatherwyze.bookings.local_edits import WrongVersion, confirm_coordinates
from weatherwyze.bookings.queries import orders_by_id
from weatherwyze.domain.acts import Act
from weatherwyze.evidence.archive import read_archive
from weatherwyze.evidence.entries import export

pytestmark = pytest.mark.anyio


async def test_it_is_an_act_on_each_open_booking_of_the_work_order(harness_on_each_database, tmp_path):
    harness = harness_on_each_database
    database, job, elsewhere = harness.service.database, harness.book(), harness.book()
    key, yesterday = job.work_order_id, {"start": job.start - DAY, "end": job.end - DAY}
    late = replace(job, id=uuid4(), progress="on_site", **yesterday)
    past, cancelled = replace(job, id=uuid4(), **yesterday), replace(job, id=uuid4(), progress="cancelled")
    await database.write(put_bookings, [late, past, cancelled], NOW)
    for city in ("Detroit", "Dearborn"):
        seen = (await database.read(orders_by_id, [key]))[key]
        await database.write(put_work_orders, [replace(seen.order, city=city)], NOW)
    with pytest.raises(WrongVersion):
        await database.write(confirm_coordinates, key, str(seen.version), "Day desk", NOW)
    seen = (await database.read(orders_by_id, [key]))[key]
    await database.write(confirm_coordinates, key, str(seen.version), "Night desk", NOW)

    act = Act(time=NOW, kind="coordinates_confirmed", by="Night desk")
    found = [await database.read(acts_of, each.id) for each in (job, late, past, cancelled, elsewhere)]
    assert found == [[act], [act], [], [], []]
    async with signed_in(harness) as client:
        page = text_of(await client.get(f"/bookings/{job.id}"))
    assert "Night desk confirmed that the coordinates fit the address" in page
    (file := tmp_path / "evidence.zip").write_bytes(await export(database, NOW, job.id))
    assert read_archive(file)[0].acts == [act]

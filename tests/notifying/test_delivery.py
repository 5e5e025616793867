"""Nothing is lost, doubled or reordered on the way."""

import asyncio
import threading
from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest
from sqlalchemy import update
from sqlalchemy.exc import OperationalError

from tests.support.broken_database import gone
from tests.support.dispatch import SECOND, Dispatch, courier_of, receiving
from tests.support.harness import HOUR, MINUTE, running
from tests.support.loopback import loopback
from weatherwyze.notifying import load_channels
from weatherwyze.notifying.outbox import Told
from weatherwyze.notifying.tables import deliveries

pytestmark = pytest.mark.anyio

STOP = (
    "Job (10 am): Stop, 10 am-12:10 pm: Tornado Warning. "
    "Shelter in a sturdy building now, on the lowest floor and away from windows."
)


async def stop_a_booking(dispatch):
    booking = dispatch.book()
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning")]
    await dispatch.watch()
    return booking


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 (it is set in a server's thread)
            await asyncio.sleep(0.01)


async def test_a_receiver_that_is_down_for_a_while_gets_everything_in_order(dispatch_on_each_database):
    dispatch = dispatch_on_each_database
    dispatch.receiver.down = True
    booking = await stop_a_booking(dispatch)
    dispatch.world.alerts = []
    assert await dispatch.minutes(8, each=5) == []
    assert await dispatch.lag() == 40 * 60 + 10
    assert (await dispatch.history(booking))[0].told == [Told(dispatch.channels[0].label, None, False)]

    dispatch.receiver.down = False
    stop, eased = await dispatch.deliver(after=MINUTE)
    assert stop == ("Stop: 1 booking", f"Delayed; as of Tue Mar 2 8:11 am EST.\n{STOP}")
    assert eased[1].startswith("Delayed; as of Tue Mar 2 8:41 am EST.\nNot an all-clear")
    assert (await dispatch.history(booking))[0].told == [
        Told(dispatch.channels[0].label, dispatch.clock(), True)
    ]
    assert (await dispatch.lag(), await dispatch.deliver(after=HOUR)) == (0, [])


async def test_retries_back_off(dispatch):
    dispatch.receiver.down = True
    await stop_a_booking(dispatch)
    tries = []
    for seconds in (6, 4, 1, 9, 1):
        await dispatch.deliver(after=seconds * SECOND)
        tries.append(dispatch.receiver.refused)
    assert tries == [1, 1, 2, 2, 3]


async def test_a_dead_channel_neither_blocks_nor_doubles_another(harness, receiver, monkeypatch):
    with receiving() as dead:
        monkeypatch.setenv("WEATHERWYZE_NOTIFY_URLS", f"{dead.url}, {receiver.url}")
        dispatch, dead.down = Dispatch(harness, receiver), True
        booking = await stop_a_booking(dispatch)
        assert len(await dispatch.minutes(3)) == 1
        dead.down = False
        assert (await dispatch.minutes(2), len(dead.messages)) == ([], 1)
    assert {told.channel for told in (await dispatch.history(booking))[0].told} == {
        channel.label for channel in dispatch.channels
    }


async def test_a_kill_between_commit_and_send_loses_nothing(database_url, receiver):
    async with running(database_url=database_url) as killed:
        await stop_a_booking(Dispatch(killed, receiver))
    async with running(killed.clock, killed.world, database_url=database_url) as restarted:
        assert await Dispatch(restarted, receiver).minutes(3) == [("Stop: 1 booking", STOP)]


async def test_a_sender_stopped_mid_send_leaves_the_message_for_another(
    dispatch_on_each_database, monkeypatch
):
    dispatch, reached, release = dispatch_on_each_database, threading.Event(), threading.Event()

    def hang(_):
        reached.set()
        release.wait(30)
        return httpx.Response(503)

    await stop_a_booking(dispatch)
    dispatch.clock.advance(10 * SECOND)
    monkeypatch.setattr("weatherwyze.notifying.delivery.POLL_SECONDS", 0.01)
    with loopback(hang) as server:
        monkeypatch.setenv("WEATHERWYZE_NOTIFY_URLS", server.url.replace("http", "json"))
        (hanging,) = load_channels()
        hanging.label = dispatch.channels[0].label
        sender = asyncio.create_task(courier_of(dispatch.service, [hanging]).run())
        await until(reached.is_set)
        sender.cancel()
        await asyncio.wait([sender])
        release.set()
    assert await dispatch.deliver(after=59 * SECOND) == []
    assert await dispatch.deliver(after=SECOND) == [("Stop: 1 booking", STOP)]


async def test_replicas_that_deliver_together_send_it_once(dispatch_on_each_database, database_url):
    dispatch = dispatch_on_each_database
    await stop_a_booking(dispatch)
    dispatch.clock.advance(10 * SECOND)
    async with running(dispatch.clock, database_url=database_url) as other:
        services = [dispatch.service, other.service] * 2
        await asyncio.gather(*(courier_of(service, load_channels()).deliver_due() for service in services))
    assert dispatch.receiver.take() == [("Stop: 1 booking", STOP)]


async def test_a_verdict_is_not_kept_without_its_notice(dispatch_on_each_database, monkeypatch):
    dispatch = dispatch_on_each_database
    with monkeypatch.context() as broken:
        broken.setattr("weatherwyze.checking.changes.add_notices", lambda *_: 1 / 0)
        booking = await stop_a_booking(dispatch)
    assert await dispatch.statuses(booking) == []
    assert await dispatch.minutes() == [("Stop: 1 booking", STOP)]


async def test_with_no_channel_nothing_piles_up(dispatch):
    await stop_a_booking(dispatch)
    dispatch.clock.advance(MINUTE)
    await courier_of(dispatch.service, []).deliver_due()
    assert (await dispatch.lag(), await dispatch.deliver()) == (0, [])


async def test_messages_for_a_channel_that_was_removed_are_dropped_after_an_hour(dispatch_on_each_database):
    dispatch = dispatch_on_each_database
    dispatch.receiver.down = True
    booking = await stop_a_booking(dispatch)
    await dispatch.deliver()
    await dispatch.deliver(after=2 * HOUR)
    dispatch.courier.channels = []
    await dispatch.deliver(after=HOUR)
    assert await dispatch.lag() > 0
    await dispatch.deliver(after=MINUTE)
    assert await dispatch.lag() == 0
    assert (await dispatch.history(booking))[0].told == [Told(dispatch.channels[0].label, None, False)]


async def test_the_demo_tells_nobody(dispatch):
    checker = replace(dispatch.service.checker, invented=True)
    demo = replace(
        dispatch.service, checker=checker, bookings=replace(dispatch.service.bookings, checker=checker)
    )
    dispatch.world.alerts = [dispatch.alert("a", "Tornado Warning")]
    await demo.bookings.current([dispatch.book().id])
    assert await dispatch.deliver() == []


async def test_the_evidence_tells_who_was_named_and_who_only_counted(dispatch):
    dispatch.channels[0].room = 120
    on_site = dispatch.book(progress="on_site")
    others = [dispatch.book(), await stop_a_booking(dispatch)]
    assert await dispatch.minutes() == [
        (
            "Stop: 3 bookings",
            "Job (on site): Stop, Tornado Warning until 12:10 pm. "
            "Shelter in a sturdy building now...\nand 2 more",
        )
    ]
    named = [(await dispatch.history(booking))[0].told[0].named for booking in (on_site, *others)]
    assert named == [True, False, False]


async def test_a_database_that_goes_away_during_a_send_repeats_nothing(
    dispatch_on_each_database, database_url
):
    dispatch, (channel,) = dispatch_on_each_database, dispatch_on_each_database.channels
    booking, send = await stop_a_booking(dispatch), channel.send
    async with running(dispatch.clock, database_url=database_url) as replica:
        other = courier_of(replica.service, load_channels())
        with ExitStack() as outage:

            async def send_as_it_goes(message):
                outage.enter_context(gone(dispatch.service.database, replica.service.database))
                return await send(message)

            channel.send = send_as_it_goes
            with pytest.raises(OperationalError):
                await dispatch.deliver()
            sent_at = dispatch.clock()
            dispatch.clock.advance(5 * MINUTE)
            with pytest.raises(OperationalError):
                await other.deliver_due()
        for courier in (other, dispatch.courier) * 2:
            await courier.deliver_due()
            dispatch.clock.advance(3 * SECOND)
    assert dispatch.receiver.take() == [("Stop: 1 booking", STOP)]
    assert (await dispatch.history(booking))[0].told == [Told(channel.label, sent_at, True)]


@pytest.fixture
async def dead(harness, receiver, monkeypatch):
    """A second address, for which a Stop still waits. The first has had it."""
    with receiving() as second:
        second.down = True
        dispatch = listing(harness, monkeypatch, receiver, second)
        await stop_a_booking(dispatch)
        assert len(await dispatch.deliver()) == 1
        second.down = False
        yield second


def listing(harness, monkeypatch, *receivers):
    monkeypatch.setenv("WEATHERWYZE_NOTIFY_URLS", " ".join(each.url for each in receivers))
    return Dispatch(harness, receivers[0])


async def test_reordered_addresses_keep_their_own_messages(harness, receiver, dead, monkeypatch):
    assert await listing(harness, monkeypatch, dead, receiver).deliver() == [("Stop: 1 booking", STOP)]
    assert receiver.take() == []


async def test_a_mended_address_gets_what_waited_for_the_dead_one(harness, receiver, dead, monkeypatch):
    not_yet_restarted = listing(harness, monkeypatch, dead, receiver)
    with receiving() as mended:
        dispatch = listing(harness, monkeypatch, mended, receiver)
        assert await dispatch.deliver() == [("Stop: 1 booking", STOP)]
    assert (await not_yet_restarted.deliver(), receiver.take(), await dispatch.lag()) == ([], [], 0)


async def test_a_channel_never_inherits_a_message_older_than_one_it_has_had(
    harness, receiver, dead, monkeypatch
):
    dead.down = True
    with receiving() as added:
        dispatch = listing(harness, monkeypatch, added, receiver, dead)
        dispatch.book(name="Later")
        assert [text[:5] for _, text in await dispatch.minutes()] == ["Later"]
        assert await listing(harness, monkeypatch, added, receiver).deliver() == []


async def test_messages_that_were_labelled_by_place_go_to_that_place(harness, receiver, dead, monkeypatch):
    dispatch = listing(harness, monkeypatch, receiver, dead)
    with harness.service.database.writing() as connection:
        for channel, stored in zip(dispatch.channels, ("json", "json-2"), strict=True):
            connection.execute(
                update(deliveries).where(deliveries.c.channel == channel.label).values(channel=stored)
            )
    assert (await dispatch.deliver(), dead.take()) == ([], [("Stop: 1 booking", STOP)])

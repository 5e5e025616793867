"""Silence goes to the supervisor, and then to dispatch."""

import asyncio
import threading

import httpx
import pytest

from tests.support.dispatch import SECOND
from tests.support.harness import CHICAGO, DETROIT, HOUR, MINUTE, NOW, SOON, running
from tests.support.loopback import loopback
from tests.support.pages import signed_in, submit, text_of
from tests.support.phones import CREW, PUBLIC, SUPERVISOR, in_the_field, link_in, switchboard_of
from weatherwyze.answering.answers import told_by_phone, unanswered
from weatherwyze.answering.desk import Desk
from weatherwyze.answering.direct import DirectToCrews
from weatherwyze.answering.escalation import attend_to_calls
from weatherwyze.answering.gateways import Gateway
from weatherwyze.board.not_answered import not_answered
from weatherwyze.checking.rulings import override_stop
from weatherwyze.demo.weather import Conditions, InventedFlash
from weatherwyze.people.callers import Caller

pytestmark = pytest.mark.anyio


async def warned(field, **crew):
    booking = field.on_site(**crew)
    field.world.alerts = [field.alert("a", "Tornado Warning")]
    arrived = await field.weather()
    return booking, arrived


async def test_five_minutes_tell_the_supervisor_and_five_more_dispatch(field_on_each_database):
    field = field_on_each_database
    booking, ((_, asked),) = await warned(field)
    await field.deliver()
    assert await field.texts(289 * SECOND) == []
    arrived = dict(await field.texts())
    assert "Reminder." in arrived[CREW] and link_in(arrived[CREW]) == link_in(asked)
    assert arrived[SUPERVISOR] == (
        f"Call Alder {CREW} now: no answer to a Stop. Tornado Warning. Roof 17. Stop until 12:10 pm "
        f"at least; wait for our message. Details: {PUBLIC}/bookings/{booking.id}"
    )
    assert await field.texts(280 * SECOND) + await field.deliver() == []
    assert await field.texts(10 * SECOND) == []
    ((title, text),) = await field.deliver()
    assert title == "Not answered: 1 booking"
    assert text.startswith(f"Alder, Roof 17 (on site, {CREW}): Call them: no answer since 8:11 am. Stop,")
    assert await field.texts(HOUR) + await field.deliver() == []
    assert await field.silent() == ["Alder"]


async def test_another_process_carries_on_and_two_send_each_message_once(field_on_each_database):
    field = field_on_each_database
    await warned(field)
    settings = field.service.settings.model_dump()
    async with running(field.clock, **settings) as one, running(field.clock, **settings) as other:
        field.clock.advance(5 * MINUTE)
        await asyncio.gather(switchboard_of(one.service).tick(), switchboard_of(other.service).tick())
    assert sorted(number for number, _ in field.phones.messages) == [CREW, SUPERVISOR]


async def test_a_crew_that_is_not_out_is_escalated_only_when_it_sets_out(field):
    booking, arrived = await warned(field, booking={"start": SOON, "progress": "scheduled"})
    assert arrived[0][1].startswith("Do not work from 10 am.")
    assert await field.texts(HOUR) == []
    field.edit(booking, progress="travelling")
    assert set(dict(await field.texts())) == {CREW, SUPERVISOR}


async def test_nobody_is_escalated_at_night_outside_the_daily_hours(field):
    job = {"start": NOW - HOUR, "hours": 48, "progress": "scheduled", "daily_hours": "10:00-18:00"}
    await warned(field, booking=job)
    assert await field.texts(HOUR) == []
    assert SUPERVISOR in dict(await field.texts(HOUR))


async def test_a_worse_hazard_gives_a_silent_crew_no_more_time(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "Severe Thunderstorm Warning")]
    await field.weather()
    field.world.alerts.append(field.alert("b", "Tornado Warning"))
    await field.weather(4 * MINUTE)
    assert "Tornado Warning" in dict(await field.texts(MINUTE))[SUPERVISOR]


async def test_a_worse_hazard_does_not_withdraw_the_supervisors_message(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "Severe Thunderstorm Warning")]
    await field.weather()
    field.clock.advance(5 * MINUTE)
    await attend_to_calls(field.service.database, field.clock, field.service.settings)
    field.world.alerts.append(field.alert("b", "Tornado Warning"))
    assert SUPERVISOR in dict(await field.weather())


async def test_silence_is_escalated_past_the_booked_end(field):
    field.on_site(booking={"start": NOW - 4 * HOUR + 3 * MINUTE, "progress": "scheduled"})
    field.world.weather = lambda *_: Conditions(gust_kmh=70)
    await field.weather()
    assert await field.weather(3 * MINUTE) == []
    assert SUPERVISOR in dict(await field.texts(2 * MINUTE))
    await field.texts(5 * MINUTE)
    assert "We no longer check" in (await field.weather())[0][1]


async def test_the_easing_goes_to_a_number_that_was_corrected_after_the_answer(field):
    field.on_site()
    field.world.alerts = [field.alert("a", "Tornado Warning", end=NOW + 3 * MINUTE)]
    await field.phone("POST", link_in((await field.weather())[0][1]))
    field.crew(phone="+13135550109")
    assert list(dict(await field.weather(3 * MINUTE) + await field.weather(15 * MINUTE))) == ["+13135550109"]


async def test_told_by_phone_answers_for_the_crew(field):
    booking, _ = await warned(field)
    async with field.harness.client() as api:
        call = (await api.get(f"/api/v1/bookings/{booking.id}/verdict")).json()["call"]
        for named, answer in ((call + 1, 409), (call, 204)):
            reply = await api.post(f"/api/v1/bookings/{booking.id}/told-by-phone", json={"call": named})
            assert reply.status_code == answer
        assert (await api.get(f"/api/v1/bookings/{booking.id}/verdict")).json()["acknowledged"]
        act = (await api.get(f"/api/v1/bookings/{booking.id}/history")).json()["acts"][0]
    assert (act["kind"], act["by"]) == ("told_by_phone", "environment")
    assert await field.texts(HOUR) == []


async def test_a_board_that_is_out_of_date_cannot_answer_for_a_worse_hazard(field):
    booking = field.on_site()
    field.world.alerts = [field.alert("a", "Severe Thunderstorm Warning")]
    await field.weather()
    field.world.alerts.append(field.alert("b", "Tornado Warning"))
    await field.weather()
    async with signed_in(field.harness) as client:
        assert (await submit(client, f"/bookings/{booking.id}/told-by-phone", call=1)).status_code == 409
        assert "no answer yet" not in text_of(
            await submit(client, f"/bookings/{booking.id}/told-by-phone", call=2)
        )


async def test_a_bad_number_fails_alone_shows_on_the_board_and_escalates_at_once(field):
    field.phones.bad.add(CREW)
    field.on_site("Birch", phone="+13135550102")
    _, arrived = await warned(field)
    assert sorted(number for number, _ in arrived) == ["+13135550102", SUPERVISOR]
    async with signed_in(field.harness) as client:
        assert f"The message could not be sent. Passed to the supervisor. {CREW}" in text_of(
            await client.get("/")
        )
    field.crew(phone="+13135550109")
    assert [number for number, _ in await field.texts()] == ["+13135550109"]


@pytest.mark.parametrize("supervisor", [None, SUPERVISOR])
async def test_with_no_supervisor_to_reach_either_dispatch_hears_at_once(field, supervisor):
    field.phones.bad |= {CREW, SUPERVISOR}
    await warned(field, supervisor_phone=supervisor)
    await field.texts()
    ((title, _),) = await field.deliver()
    assert "Not answered: 1 booking" in title


async def test_a_gateway_that_comes_back_sends_what_it_refused(field):
    field.phones.bad.add(CREW)
    await warned(field)
    field.phones.bad.clear()
    assert [number for number, _ in await field.texts(5 * SECOND)] == [CREW]


@pytest.mark.parametrize(("is_answered", "sent_to"), [(False, [CREW]), (True, [])])
async def test_a_stop_outlasts_a_long_failure_of_the_gateway_until_it_is_answered(
    field, is_answered, sent_to
):
    field.phones.bad.add(CREW)
    booking, _ = await warned(field)
    for _ in range(20):
        await field.texts(MINUTE)
    if is_answered:
        with field.service.database.writing() as connection:
            ((call, *_),) = unanswered(connection, field.clock())
            told_by_phone(
                connection, booking.id, call.id, "Dispatcher", Desk(field.service.settings, field.clock())
            )
    field.phones.bad.clear()
    assert [number for number, _ in await field.texts(MINUTE)] == sent_to


async def test_a_stop_that_cannot_be_saved_outlasts_a_failure_of_the_gateway(field, monkeypatch):
    monkeypatch.setattr("weatherwyze.answering.direct.monotonic", lambda: field.clock().timestamp())
    await warned(field)
    (silent,) = await field.service.database.read(unanswered, field.clock())
    direct = DirectToCrews(field.service.settings, invented=False)
    direct.add(silent.facts, silent.crew)
    field.phones.bad.add(CREW)
    for second in range(150):
        if second == 30:
            field.phones.bad.clear()
        field.clock.advance(SECOND)
        await direct.send_due()
    ((number, text),) = field.phones.messages
    assert number == CREW
    assert "Tornado Warning" in text


async def test_a_finished_job_is_escalated_to_nobody(field):
    booking, ((_, text),) = await warned(field)
    field.edit(booking, progress="completed")
    assert await field.texts(10 * MINUTE) + await field.silent() == []
    assert (await field.phone("GET", link_in(text))).status_code == 404


async def call_off(field, booking, how):
    if how == "cancelled":
        field.edit(booking, progress="cancelled", crew=None)
    elif how == "reassigned":
        field.edit(booking, crew="Birch")
    elif how == "given away":
        field.edit(booking, progress="scheduled", crew="Birch", start=NOW + 30 * HOUR, end=NOW + 31 * HOUR)
    else:
        async with field.harness.client() as api:
            (await api.delete(f"/api/data/v9.2/bookableresourcebookings({booking.id})")).raise_for_status()


@pytest.mark.parametrize(
    ("how", "said"),
    [("cancelled", "cancelled"), ("removed", "removed"), ("given away", "reassigned"), ("reassigned",) * 2],
)
async def test_calling_off_the_job_of_a_silent_crew_tells_everyone_at_once(field_on_each_database, how, said):
    field = field_on_each_database
    booking, _ = await warned(field)
    await field.deliver()
    await call_off(field, booking, how)
    arrived = dict(await field.texts())
    assert arrived[CREW].startswith("Shelter") and "Tornado Warning" in arrived[CREW]
    assert arrived[CREW].endswith("We no longer check the weather for you at this site. Call dispatch.")
    assert arrived[SUPERVISOR] == (
        f"Call Alder {CREW} now: no answer to a Stop. Tornado Warning. Roof 17. "
        f"Job {said}. We no longer check their weather. Details: {PUBLIC}/"
    )
    ((title, text),) = await field.deliver()
    assert title == "Not answered: 1 booking"
    assert text.startswith(
        f"Alder, Roof 17 (job {said}, {CREW}): Call them: no answer since 8:11 am. "
        "We no longer check their weather. Stop,"
    )
    assert await field.texts(HOUR) == []


@pytest.mark.parametrize("how", ["cancelled", "removed", "reassigned"])
async def test_a_silent_crew_stays_on_the_board_after_its_job_until_it_is_phoned(field_on_each_database, how):
    field = field_on_each_database
    booking, _ = await warned(field)
    await call_off(field, booking, how)
    await field.texts()
    row = f"Job {how}. We no longer check their weather. Passed to dispatch. {CREW} Told by phone"
    async with signed_in(field.harness) as client:
        assert row in text_of(await client.get("/")) and row in text_of(await client.get("/reports"))
        assert (await submit(client, f"/bookings/{booking.id}/told-by-phone", call=1)).status_code == 200
    assert await field.silent() == (["Birch"] if how == "reassigned" else [])


@pytest.mark.parametrize("answers_another", [False, True])
async def test_it_leaves_the_board_after_four_hours_or_on_answering_another_stop(field, answers_another):
    booking, _ = await warned(field)
    await call_off(field, booking, "cancelled")
    await field.texts()
    if answers_another:
        field.on_site()
        await field.phone("POST", link_in((await field.weather())[0][1]))
    else:
        field.clock.advance(4 * HOUR - SECOND)
        assert await field.silent() == ["Alder"]
        field.clock.advance(SECOND)
    assert await field.silent() == []


async def test_the_crews_under_an_alert_have_numbers_but_not_for_a_reader(field):
    field.on_site("Birch", phone=None)
    await warned(field)
    async with signed_in(field.harness) as client:
        listed = text_of(await client.get("/")).partition("Crews under an alert")[2]
    assert f"Alder · roofing On site {CREW}" in listed
    assert f"Birch · roofing On site Supervisor {SUPERVISOR}" in listed
    async with signed_in(field.harness, field.service.keys.add("Wall screen", "reader")) as client:
        page = (await client.get("/")).text
    assert "Crews under an alert" in page and "3135550" not in page


async def test_dispatch_hears_of_both_silent_crews_of_a_job_that_changes_hands(field):
    booking, _ = await warned(field)
    await field.deliver()
    field.crew("Birch", phone="+13135550102", supervisor_phone=None)
    field.phones.bad.add("+13135550102")
    await call_off(field, booking, "reassigned")
    await field.texts()
    ((_, text),) = await field.deliver()
    assert "Alder, Roof 17 (job reassigned" in text and "Birch, Roof 17 (on site" in text


async def stopped_and_lifted(field):
    booking = field.on_site()
    async with field.harness.client() as api:
        stops = f"/api/v1/bookings/{booking.id}/stops"
        stop = (await api.post(stops, json={"reason": "Loose boards"})).json()
        await field.weather()
        await api.delete(f"{stops}/{stop['id']}")
    await field.weather()
    return booking


async def test_a_stop_that_was_lifted_unanswered_is_escalated_as_eased(field):
    await stopped_and_lifted(field)
    await field.deliver()
    eased = "That Stop has since eased, which is no all-clear."
    assert dict(await field.texts(5 * MINUTE))[SUPERVISOR].startswith(
        f"Call Alder {CREW} now: no answer to a Stop. Loose boards (environment). Roof 17. {eased} Details: "
    )
    await field.texts(5 * MINUTE)
    ((_, text),) = await field.deliver()
    assert text.splitlines()[0].endswith(f"8:10 am. {eased} It was for: Loose boards (environment)")


@pytest.mark.parametrize(("place", "is_told"), [(None, False), (CHICAGO, True)])
async def test_a_late_farewell_is_dropped_once_the_job_is_made_again_at_its_site(field, place, is_told):
    booking, ((_, text),) = await warned(field)
    await field.phone("POST", link_in(text))
    field.phones.bad.add(CREW)
    await call_off(field, booking, "removed")
    await field.texts()
    field.phones.bad.clear()
    field.on_site(place=place)
    field.world.alerts.append(field.alert("b", "Tornado Warning", CHICAGO))
    arrived = [text for _, text in await field.weather() + await field.texts(MINUTE)]
    assert sorted("no longer check" in text for text in arrived) == [False, True][: 1 + is_told]


async def test_a_farewell_that_was_on_its_way_is_followed_by_the_new_stop(field, monkeypatch):
    booking, ((_, text),) = await warned(field)
    await field.phone("POST", link_in(text))
    await call_off(field, booking, "removed")
    send, on_its_way, let_through = Gateway.send, asyncio.Event(), asyncio.Event()

    async def slowly(gateway, address, message):
        if "no longer check" in message.lines[0]:
            on_its_way.set()
            await let_through.wait()
        return await send(gateway, address, message)

    monkeypatch.setattr(Gateway, "send", slowly)
    other_replica = asyncio.create_task(switchboard_of(field.service).tick())
    await on_its_way.wait()
    field.on_site()
    ((_, text),) = await field.weather(30 * SECOND)
    await field.phone("POST", link_in(text))
    let_through.set()
    await other_replica
    farewell, last = (text for _, text in await field.texts())
    assert "no longer check" in farewell and "wait for our message" in last


@pytest.mark.parametrize("how", ["cancelled", "removed"])
async def test_a_crew_that_answered_is_not_left_waiting_when_its_job_is_called_off(field, how):
    booking, ((_, text),) = await warned(field)
    await field.phone("POST", link_in(text))
    await call_off(field, booking, how)
    ((number, text),) = await field.texts()
    assert number == CREW and "We no longer check" in text


@pytest.mark.parametrize("later", [5 * HOUR, 48 * HOUR])
async def test_putting_off_the_job_of_a_silent_crew_does_not_end_the_escalation(field, later):
    booking, _ = await warned(field, booking={"progress": "scheduled"})
    await field.deliver()
    field.edit(booking, start=NOW + later, end=NOW + later + HOUR)
    assert await field.weather() == []
    on_top, folded_away = await field.service.database.read(not_answered, field.clock())
    assert ([(each.call.crew, each.out) for each in on_top], folded_away) == ([("Alder", True)], [])
    assert SUPERVISOR in dict(await field.texts(5 * MINUTE))
    await field.texts(5 * MINUTE)
    assert "Not answered: 1 booking" in [title for title, _ in await field.deliver()]


async def test_a_number_that_is_corrected_after_the_job_was_moved_still_gets_the_stop(field):
    booking, _ = await warned(field, booking={"progress": "scheduled"})
    field.edit(booking, start=NOW + 5 * HOUR, end=NOW + 6 * HOUR)
    field.crew(phone="+13135550109")
    assert "Tornado Warning" in dict(await field.texts())["+13135550109"]
    assert SUPERVISOR in dict(await field.texts(5 * MINUTE))


async def test_the_unanswered_list_gives_the_time_of_the_latest_flash(field):
    field.on_site()
    for wait in (MINUTE, 3 * MINUTE):
        field.world.flashes.append(InventedFlash(flashed := field.clock() + wait - 40 * SECOND, *DETROIT))
        await field.weather(wait)
    (silent,) = await field.service.database.read(unanswered, field.clock())
    assert abs(silent.facts.verdict.breaches[0].sighting.at - flashed) < SECOND


async def test_a_stop_passes_cautions_that_hang(receiver):
    release, stop_arrived = threading.Event(), threading.Event()

    def gateway(request):
        if b"Tornado Warning" in request.content:
            stop_arrived.set()
        else:
            release.wait(60)
        return httpx.Response(200)

    with loopback(gateway) as server:
        async with in_the_field(receiver, sms_url=server.url.replace("http", "json") + "/{to}") as field:
            field.switchboard._senders[0].gateway.width = 4
            for number in range(5):
                field.on_site(f"Crew {number}")
            field.world.alerts = [field.alert("a", "Tornado Watch")]
            await field.watch()
            sending = asyncio.create_task(field.switchboard.tick())
            field.on_site(place=(41.88, -87.63))
            field.world.alerts.append(field.alert("b", "Tornado Warning", (41.88, -87.63)))
            await field.watch()
            arrived = await asyncio.to_thread(stop_arrived.wait, 25)
            release.set()
            await sending
    assert arrived


async def test_a_silent_crew_is_not_forgotten_when_its_stop_eases_and_its_job_is_cancelled(field):
    booking = await stopped_and_lifted(field)
    await call_off(field, booking, "cancelled")
    assert SUPERVISOR in dict(await field.texts())
    assert await field.silent() == ["Alder"]


@pytest.mark.parametrize("hours", [3, 30])
async def test_a_silent_crew_is_not_forgotten_when_its_stop_eases_and_its_job_is_moved(field, hours):
    booking, start = await stopped_and_lifted(field), field.clock() + hours * HOUR
    field.edit(booking, progress="scheduled", start=start, end=start + HOUR)
    texts = [*await field.weather(), *await field.weather(5 * MINUTE)]
    assert [to for to, _ in texts] == [SUPERVISOR]
    assert await field.silent() == ["Alder"]


async def test_a_managers_override_of_another_job_does_not_answer_for_a_silent_crew(field):
    field.world.alerts = [field.alert("a", "High Wind Warning")]
    booking = field.on_site()
    await field.weather()
    await call_off(field, booking, "cancelled")
    await field.texts()
    other = field.on_site()
    await field.weather()
    manager, until = Caller("Manager", "admin", "invented"), field.clock() + HOUR
    await override_stop(field.service.bookings, other.id, manager, "A repair", "Two lines", until)
    await field.weather()
    assert await field.silent() == ["Alder"]


async def test_a_supervisor_who_heard_that_a_stop_had_eased_hears_that_it_is_back(field):
    await stopped_and_lifted(field)
    assert "has since eased" in dict(await field.texts(5 * MINUTE))[SUPERVISOR]
    field.world.alerts = [field.alert("b", "Tornado Warning")]
    assert dict(await field.weather())[SUPERVISOR].startswith(
        f"Call Alder {CREW} now: no answer to a Stop. Tornado Warning. Roof 17. Stop until "
    )


async def silent_past_its_hours(field):
    booking = field.on_site(booking={"start": NOW - 4 * HOUR + 3 * MINUTE, "progress": "scheduled"})
    field.world.weather = lambda *_: Conditions(gust_kmh=70)
    await field.weather()
    await field.texts(5 * MINUTE)
    await field.texts(5 * MINUTE)
    ((_, text),) = await field.weather()
    assert "We no longer check" in text
    return booking


@pytest.mark.parametrize("cleared_by", ["phone", "completing the job"])
async def test_a_silent_crew_stays_on_the_board_when_its_hours_are_over(field_on_each_database, cleared_by):
    field = field_on_each_database
    booking = await silent_past_its_hours(field)
    async with signed_in(field.harness) as client:
        assert "Job hours over. We no longer check their weather." in text_of(await client.get("/"))
        if cleared_by == "phone":
            await submit(client, f"/bookings/{booking.id}/told-by-phone", call=1)
        else:
            field.edit(booking, progress="completed")
    assert await field.silent() == []


async def test_a_crew_whose_hours_are_over_is_called_after_one_at_work(field):
    await silent_past_its_hours(field)
    field.on_site("Birch", phone="+13135550102")
    await field.weather()
    assert await field.silent() == ["Birch", "Alder"]

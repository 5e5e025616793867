import asyncio
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import insert
from sqlalchemy.exc import OperationalError

from tests.support.commands import Commands
from tests.support.harness import CHICAGO, DETROIT, NOW, running
from tests.support.pages import mixed_weather
from weatherwyze.bookings.queries import bookings_by_id
from weatherwyze.dataverse.order_details import relabel
from weatherwyze.feeds.deadline import Deadline
from weatherwyze.people.callers import Caller
from weatherwyze.policy import revisions
from weatherwyze.policy.documents import value_at, with_value
from weatherwyze.policy.export import policy_values
from weatherwyze.policy.load import validate_policy
from weatherwyze.policy.revisions import all_revisions, shipped_policy
from weatherwyze.revising import signing
from weatherwyze.revising.editing import change_draft, read_draft
from weatherwyze.revising.signing import OutOfDate, review, sign
from weatherwyze.watching import Watcher

pytestmark = pytest.mark.anyio

NORTH, SOUTH = Caller("North officer", "admin", "north"), Caller("South officer", "admin", "south")
GUSTS = ("work", "roofing", "limits", "wind_gust")
CRANE = ("work", "crane", "limits", "wind_gust", "source")
STRICT, LOOSE = {"stop_above": "5 mph"}, {"stop_above": "50 mph"}  # fair weather has gusts of 11 mph


async def edit(service, path, value, caller=NORTH):
    await change_draft(service, caller, lambda d: d.edited(d.values, with_value(d.values, path, value)))


async def signed(service, path, value, caller=NORTH):
    await edit(service, path, value, caller)
    return await sign(service, caller, "Tighter", (await review(service, caller)).seen)


def stored(service, booking):
    with service.database.reading() as connection:
        return bookings_by_id(connection, [booking.id])[booking.id]


def shown(service, booking):
    return stored(service, booking).stored_verdict.shown_status(service.policy.digest, service.clock())


async def test_signing_voids_only_the_bookings_whose_limits_change(harness_on_each_database):
    harness, service = harness_on_each_database, harness_on_each_database.service
    roof, trench = harness.book(), harness.book(work="excavation")
    await Watcher(service).cycle()
    before = stored(service, trench)
    revision = await signed(service, GUSTS, STRICT)
    assert revision[:4] == (1, "North officer", NOW, "Tighter")
    assert (shown(service, roof), shown(service, trench)) == ("unknown", "go")
    assert stored(service, trench).question_version == before.question_version
    assert (await read_draft(service, NORTH)).is_empty
    await Watcher(service).cycle()
    assert (shown(service, roof), shown(service, trench)) == ("stop", "go")


async def test_a_limit_for_canada_leaves_a_us_booking_alone(harness):
    harness.book()
    await edit(harness.service, ("work", "roofing", "limits", "humidex", "stop_above"), "43 degC")
    assert (await review(harness.service, NORTH)).effects.affected == 0


async def test_the_preview_lists_looser_ones_first_and_asks_no_source(harness, monkeypatch):
    harness.world.weather, service = mixed_weather, harness.service
    lift, roof = harness.book(DETROIT, work="aerial_lift"), harness.book(CHICAGO)
    harness.book(DETROIT), harness.book(CHICAGO, work="crane")
    await Watcher(service).cycle()
    await edit(service, ("work", "aerial_lift", "limits", "wind_gust"), STRICT)
    await edit(service, GUSTS, LOOSE)
    monkeypatch.setattr(harness.upstream.transport, "handler", pytest.fail)
    effects = (await review(service, NORTH)).effects
    assert [(c.stored.booking.id, c.shift, c.before, c.after.status) for c in effects.changes] == [
        (roof.id, "looser", "stop", "caution"),  # the drive has a caution of its own
        (lift.id, "stricter", "go", "stop"),
    ]
    assert (effects.affected, shown(service, roof)) == (3, "stop")


async def test_a_booking_whose_forecast_was_never_needed_is_listed_as_pending(harness):
    harness.book(work="Gutter swap")
    await Watcher(harness.service).cycle()
    await edit(harness.service, ("work", "roofing", "aliases"), ["Gutter swap"])
    assert [change.shift for change in (await review(harness.service, NORTH)).effects.changes] == ["pending"]


async def test_a_replica_that_is_behind_neither_shows_nor_saves_an_old_go(harness):
    roof, trench = harness.book(), harness.book(work="excavation")
    await Watcher(harness.service).cycle()
    async with running(harness.clock, harness.world) as other:
        behind = other.service
        await signed(harness.service, GUSTS, STRICT)
        assert shown(behind, roof) == "unknown"
        outcome = await behind.bookings.check(stored(behind, roof), Deadline())
        assert outcome.checked.verdict.status == "go"
        assert await behind.bookings.keep([outcome]) == set()
        assert behind.policy.digest == harness.service.policy.digest
        assert (shown(behind, roof), shown(behind, trench)) == ("unknown", "go")


async def test_a_check_in_flight_is_not_saved_under_the_new_policy(harness, monkeypatch):
    service, roof = harness.service, harness.book()
    fetch = service.checker.sources.fetch

    async def sign_meanwhile(*arguments):
        monkeypatch.setattr(service.checker.sources, "fetch", fetch)
        await signed(service, GUSTS, STRICT)
        await fetch(*arguments)

    monkeypatch.setattr(service.checker.sources, "fetch", sign_meanwhile)
    await service.bookings.current([roof.id])
    assert shown(service, roof) == "stop"


async def test_the_last_policy_read_stands_while_the_database_is_down(harness, monkeypatch):
    async def down(*_):
        raise OperationalError(None, None, Exception("down"))

    await signed(harness.service, GUSTS, STRICT)
    with monkeypatch.context() as patch:
        patch.setattr(harness.service.database, "read", down)
        await harness.service.catch_up_on_policy()
    assert (await harness.verdict()).status == "stop"


async def test_of_two_signatures_at_once_one_waits_and_loses_nothing(harness_on_each_database):
    service = harness_on_each_database.service
    await edit(service, GUSTS, STRICT, NORTH)
    await edit(service, CRANE, "Load chart", SOUTH)
    seen = {caller: (await review(service, caller)).seen for caller in (NORTH, SOUTH)}
    results = await asyncio.gather(*(sign(service, c, "Why", seen[c]) for c in seen), return_exceptions=True)
    [(late, refusal)] = [pair for pair in zip(seen, results, strict=True) if isinstance(pair[1], OutOfDate)]
    assert refusal.what == "policy"
    await sign(service, late, "Why", (await review(service, late)).seen)
    values = policy_values(service.policy)
    assert (value_at(values, GUSTS), value_at(values, CRANE)) == (STRICT, "Load chart")


async def test_a_go_is_not_carried_over_for_an_account_that_is_renamed_while_its_limits_are_signed(
    harness, monkeypatch
):
    async def renamed_after_the_review(service, caller):
        found, order = await review(service, caller), stored(service, job).order
        renamed = [replace(order, account_name="Mill")]
        await service.database.write(relabel, renamed, {order.id: order}, service.policy, NOW)
        return found

    service, job, other = harness.service, harness.book(), harness.book()
    await Watcher(service).cycle()
    monkeypatch.setattr(signing, "review", renamed_after_the_review)
    await signed(service, ("customer", "Mill", "limits", "wind_gust"), STRICT)
    assert (shown(service, job), shown(service, other)) == ("unknown", "go")
    await Watcher(service).cycle()
    assert (shown(service, job), shown(service, other)) == ("stop", "go")


async def test_a_draft_cannot_undo_a_signature_unasked(harness):
    service, stop = harness.service, (*GUSTS, "stop_above")
    await edit(service, stop, "40 mph", SOUTH)
    await signed(service, stop, "30 mph")
    await edit(service, CRANE, "Load chart", SOUTH)  # the conflict outlasts another edit
    _, draft, effects = found = await review(service, SOUTH)
    assert (value_at(draft.values, stop), draft.conflicts, effects) == ("30 mph", [(stop, "40 mph")], None)
    with pytest.raises(OutOfDate, match="draft"):
        await sign(service, SOUTH, "Why", found.seen)


async def test_a_preview_is_out_of_date_once_its_draft_changes_or_another_booking_gets_looser(harness):
    harness.world.weather, service = mixed_weather, harness.service
    await edit(service, GUSTS, LOOSE)
    seen = (await review(service, NORTH)).seen
    harness.book(CHICAGO)
    await Watcher(service).cycle()
    with pytest.raises(OutOfDate, match="bookings"):
        await sign(service, NORTH, "Why", seen)
    seen = (await review(service, NORTH)).seen
    await edit(service, CRANE, "Load chart")
    with pytest.raises(OutOfDate, match="draft"):
        await sign(service, NORTH, "Why", seen)
    assert await service.database.read(all_revisions) == []


async def test_a_later_release_changes_only_an_unedited_policy(harness, monkeypatch):
    async def after_an_upgrade():
        with monkeypatch.context() as patch:
            patch.setattr(revisions, "shipped_policy", lambda: later)
            async with running() as restarted:
                return restarted.service.policy

    shipped = policy_values(shipped_policy())
    later = validate_policy(with_value(shipped, GUSTS, STRICT))
    assert await after_an_upgrade() == later
    await signed(harness.service, CRANE, "Load chart")
    assert await after_an_upgrade() == harness.service.policy
    await signed(harness.service, CRANE, value_at(shipped, CRANE))
    assert await after_an_upgrade() == later


async def test_a_revision_of_the_first_format_opens(harness):
    path = Path(__file__).parents[2] / "fixtures" / "stored" / "revision-1.json"
    row = revisions.Revision(1, "North officer", NOW, "Plates", "0123456789abcdef", False)._asdict()
    await harness.service.database.write(
        lambda connection: connection.execute(insert(revisions.revisions), row | {"policy": path.read_text()})
    )
    await harness.service.catch_up_on_policy()
    policy = harness.service.policy
    assert policy.find_equipment("boom 12").limits[0].thresholds[0].written == 12.5
    assert value_at(policy_values(policy), GUSTS) == STRICT
    assert (await harness.verdict()).status == "stop"
    assert (await read_draft(harness.service, NORTH)).policy


async def test_commands_use_the_signed_policy_and_need_no_database(monkeypatch, tmp_path):
    commands = Commands(monkeypatch)

    async def run(*arguments):
        return await asyncio.to_thread(commands.run, *arguments)

    check = ("check", "--lat", DETROIT[0], "--lon", DETROIT[1], "--work", "roofing")
    assert (await run(*check)).exit_code == 0
    assert not (tmp_path / "weatherwyze.db").exists()
    async with running() as harness:
        await signed(harness.service, GUSTS, STRICT)
    assert (await run(*check)).exit_code == 11
    assert "Revision 1, signed by North officer" in (await run("policy", "show", "roofing")).output
    assert '"5 mph"' in (await run("policy", "export")).output
    assert '"5 mph"' not in (await run("policy", "export", "--shipped")).output

    (tmp_path / "damaged.db").write_text("This is no database. " * 100)
    monkeypatch.setenv("WEATHERWYZE_DATABASE_URL", f"sqlite:///{tmp_path}/damaged.db")
    refused = await run(*check)
    assert refused.exit_code == 2
    assert "may hold a signed policy" in refused.stderr

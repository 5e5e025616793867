"""What a tile should hold, whether that is worth an update, and the note of what was written."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from weatherwyze.bookings.verdicts import VERDICT_JSON
from weatherwyze.dataverse.batch import Update
from weatherwyze.dataverse.queries import BOOKINGS
from weatherwyze.dataverse.synced import update_rows
from weatherwyze.dataverse.tiles import LIVE, OUTLOOKS, DueTile
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.spans import MINUTE
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Language
from weatherwyze.evidence.substance import differs
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.text.quantities import Units
from weatherwyze.text.tile import outlook_tile, watched_tile, withdrawn_tile

_UNDONE_WAIT = MINUTE
# A Stop holds until it is replaced. Its hazard's end may roll on, and a flow must not see it lapse.
_NEVER = "2200-01-01T00:00:00Z"


class Tile(NamedTuple):
    due: DueTile
    status: str
    text: str
    verdict: Verdict | None = None

    @property
    def update(self) -> Update:
        until = _NEVER if self.status == "stop" else None
        values = {"wwz_status": self.status, "wwz_summary": self.text, "wwz_validuntil": until}
        return Update(f"{BOOKINGS}({self.due.id})", self.due.etag, values)


def tile_for(due: DueTile, now: datetime, language: Language, units: Units | None) -> Tile:
    verdict = due.stored_verdict.last_verdict()
    if not (due.wanted and verdict):
        return Tile(due, "unknown", withdrawn_tile(language))
    verdict = replace(verdict, rulings=verdict.rulings.at(now))
    zone = zone_named(verdict.site.time_zone)
    if due.wanted in OUTLOOKS.values():
        return Tile(due, due.wanted, outlook_tile(verdict, zone, language, units), verdict)
    return Tile(due, due.wanted, watched_tile(verdict, zone, language, units, due.unanswered), verdict)


def is_news(tile: Tile) -> bool:
    """An update can fail an optimization run or cost a technician an edit, so new words alone get none."""
    written = tile.due.written
    if not (tile.verdict and written.written_verdict and written.written_edition is not None):
        return True
    if (tile.status, tile.due.unanswered) != (written.tile_status, written.written_unanswered):
        return True
    before = VERDICT_JSON.validate_json(written.written_verdict)
    if written.written_job == tile.due.job:  # a crew that sets out changes the fingerprint, and no limit
        before = replace(before, fingerprint=tile.verdict.fingerprint)
    return tile.text != written.tile_text and differs(_bare(before), _bare(tile.verdict))


def _bare(verdict: Verdict) -> Verdict:
    """Without the note that a site is never observed, which a verdict gains as its job draws near."""
    standing = (Cause.NOT_WATCHED, Cause.SWITCHED_OFF)
    return replace(verdict, gaps=tuple(g for g in verdict.gaps if g.blocking or g.cause not in standing))


def record_unchanged(connection: Connection, unchanged: Sequence[Tile]) -> None:
    update_rows(connection, [_source(tile) for tile in unchanged])


def record_written(connection: Connection, written: Sequence[Tile], now: datetime) -> None:
    """Each must be read back before it is written again.

    Taking the new etag from the write's reply would save that read, but the etag could already
    belong to somebody's next edit, on which a Go would then land.
    """
    awaited = {"etag": None, "prompted_at": now, "retry_at": now + _UNDONE_WAIT, "written_at": now}
    update_rows(connection, [_source(tile) | _content(tile) | awaited for tile in written])


def _source(tile: Tile) -> dict[str, object]:
    due, verdict = tile.due, tile.verdict
    ruled_until = None
    if verdict:
        person_stopped = due.stored_verdict.shown_until if verdict.rulings.stops else None
        ruled_until = min(verdict.rulings.ends, default=person_stopped)
    return {
        "key": due.id,
        "written_edition": due.edition,
        "written_job": due.job,
        "written_summary": due.stored_verdict.summary if verdict else None,
        "ruled_until": ruled_until,
    }


def _content(tile: Tile) -> dict[str, object]:
    verdict = tile.verdict
    return {
        "tile_status": tile.status,
        "tile_text": tile.text,
        "written_unanswered": tile.due.unanswered,
        "written_zone": verdict.site.time_zone if verdict and tile.status in LIVE.values() else None,
        "written_verdict": verdict and VERDICT_JSON.dump_json(replace(verdict, hazards=())).decode(),
    }

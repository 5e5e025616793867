"""Judges an evidence file again, from the file alone."""

from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json

from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Phrase
from weatherwyze.evidence.archive import EvidenceError, ExportedEntry, Manifest, read_archive
from weatherwyze.evidence.record import Record


class Replayed(NamedTuple):
    entry: ExportedEntry
    differences: list[str]


def replay(path: Path) -> list[Replayed]:
    manifest, intact = read_archive(path)
    try:
        return [Replayed(e, list(_differences(e.record, manifest, intact))) for e in manifest.entries]
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise EvidenceError(f"{path} is damaged: its inputs cannot be judged ({error!r})") from None


def _differences(record: Record, manifest: Manifest, intact: set[str]) -> Iterator[str]:
    for url, digest in record.sources:
        if digest not in intact:
            yield f"the reply from {url} is missing or altered ({digest})"
    again = record.judged_again(manifest.policies[record.policy_digest])
    original = record.verdict
    if record.format < 3:  # its fingerprint was of the whole policy
        again = _without_sources(replace(again, fingerprint=original.fingerprint))
    if record.format == 1:
        original, again = _as_in_format_1(original), _as_in_format_1(again)
    for field in fields(again):
        stored, replayed = getattr(original, field.name), getattr(again, field.name)
        if stored != replayed:
            yield f"{field.name}: stored {to_json(stored).decode()}, replayed {to_json(replayed).decode()}"


def _without_sources(verdict: Verdict) -> Verdict:
    """The first two formats did not say where a finding came from."""
    return replace(
        verdict,
        breaches=tuple(breach._replace(source=None) for breach in verdict.breaches),
        alerts=tuple(alert._replace(held=False, issued=None) for alert in verdict.alerts),
        hazards=tuple(
            at._replace(readings=tuple(each._replace(origin=None) for each in at.readings))
            for at in verdict.hazards
        ),
    )


def _as_in_format_1(verdict: Verdict) -> Verdict:
    """Without a hazard's own end and a Stop's advice. That format lacks them, and they judge nothing."""
    return replace(
        verdict,
        breaches=tuple(breach._replace(whole=None, open_ended=False) for breach in verdict.breaches),
        alerts=tuple(a._replace(advice=Phrase()) if a.level == "stop" else a for a in verdict.alerts),
        hazards=(),
    )

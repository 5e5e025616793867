"""The evidence file: a ZIP of evidence.json and the sources' own replies, which any unzip tool opens."""

import hashlib
import io
import zlib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel, Field, ValidationError

from weatherwyze.domain.acts import Act
from weatherwyze.domain.policy import Policy
from weatherwyze.evidence.record import Record
from weatherwyze.notifying.outbox import Told

MEDIA_TYPE = "application/zip"
MANIFEST, BODIES = "evidence.json", "bodies/"
LARGEST_FILE, LARGEST_MANIFEST, LARGEST_UNPACKED = 100_000_000, 50_000_000, 1_000_000_000


class EvidenceError(Exception):
    """There is no such evidence, or its file cannot be read. The message names the cause."""


class ExportedEntry(BaseModel):
    id: int
    told: list[Told]
    record: Record


class Manifest(BaseModel):
    format: Literal[1, 2, 3]
    exported: datetime
    entries: Annotated[list[ExportedEntry], Field(min_length=1, fail_fast=True)]  # oldest first
    policies: dict[str, Policy]
    acts: list[Act] = []  # oldest first


def file_name(booking_id: UUID, entry_id: int | None = None) -> str:
    return f"evidence-{booking_id}{'' if entry_id is None else f'-{entry_id}'}.zip"


def write_archive(manifest: Manifest, bodies: Iterable[tuple[str, bytes]]) -> bytes:
    buffer, made = io.BytesIO(), manifest.exported.timetuple()[:6]
    with ZipFile(buffer, "w") as archive:
        archive.writestr(ZipInfo(MANIFEST, made), manifest.model_dump_json(), ZIP_DEFLATED)
        for digest, content in bodies:
            archive.writestr(ZipInfo(BODIES + digest, made), content, ZIP_DEFLATED)
    return buffer.getvalue()


def read_archive(path: Path) -> tuple[Manifest, set[str]]:
    """The manifest, and the digests of the bodies that are there and unaltered."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise EvidenceError(f"{path} is over the limit of 100 MB; export one entry at a time")
        with ZipFile(path) as archive:
            _refuse_the_oversized(archive, path)
            with archive.open(MANIFEST) as file:
                manifest = Manifest.model_validate_json(file.read(LARGEST_MANIFEST))
            return manifest, {name.removeprefix(BODIES) for name in _intact_bodies(archive)}
    except OSError as error:
        raise EvidenceError(f"cannot read {path}: {error.strerror or error}") from None
    except ValidationError as error:
        raise EvidenceError(f"{path} {_fault(error)}") from None
    except (BadZipFile, KeyError, EOFError, RuntimeError, ValueError, zlib.error) as error:
        raise EvidenceError(f"{path} is damaged, or is no evidence file: {error}") from None


def _refuse_the_oversized(archive: ZipFile, path: Path) -> None:
    members = archive.infolist()
    # Only these two are unpacked a piece at a time, and no further than the size that they declare.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise BadZipFile("it uses another kind of compression")
    unpacked = sum(member.file_size for member in members)
    if archive.getinfo(MANIFEST).file_size > LARGEST_MANIFEST or unpacked > LARGEST_UNPACKED:
        raise EvidenceError(
            f"{path} unpacks to over the limit of 1 GB, or 50 MB for {MANIFEST}; export one entry at a time"
        )


def _intact_bodies(archive: ZipFile) -> Iterable[str]:
    for name in set(archive.namelist()) - {MANIFEST}:
        digest = hashlib.sha256()
        with archive.open(name) as file:
            while piece := file.read(1 << 20):
                digest.update(piece)
        if name == BODIES + digest.hexdigest():
            yield name


def _fault(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["loc"][-1:] == ("format",) and first["type"] == "literal_error":
        return "is in a format that this version does not know; upgrade WeatherWyze"
    return f"is damaged at {'.'.join(map(str, (MANIFEST, *first['loc'])))[:200]}: {first['msg']}"

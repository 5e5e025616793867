import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from weatherwyze.evidence.record import Record
from weatherwyze.reports.entries import Said

STORED = sorted((Path(__file__).parents[2] / "fixtures" / "stored").glob("*/database.sql"))


@pytest.mark.parametrize("dump", STORED, ids=lambda path: path.parent.name)
def test_reports_read_each_releases_entries_as_the_evidence_does(dump):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(dump.read_text(encoding="utf-8"))
        entries = [packed for (packed,) in database.execute("SELECT packed FROM history")]
    assert entries
    for packed in entries:
        assert dict(Said.unpack(packed)).items() <= dict(Record.unpack(packed)).items()

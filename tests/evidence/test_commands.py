"""weatherwyze evidence export, replay and prune."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from uuid import uuid4
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
from typer.testing import CliRunner

from tests.evidence.make_stored import ROOF, STORED
from tests.support.harness import NOW
from weatherwyze import __version__
from weatherwyze.cli.main import app

EXPORT = STORED / __version__ / "evidence.zip"


def run(*arguments, answer=None):
    return CliRunner().invoke(app, ["evidence", *map(str, arguments)], answer, catch_exceptions=False)


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("weatherwyze.domain.spans.system_clock", lambda: NOW + timedelta(days=90))
    with closing(sqlite3.connect(tmp_path / "weatherwyze.db")) as connection:
        connection.executescript((STORED / __version__ / "database.sql").read_text(encoding="utf-8"))


def altered(tmp_path, change=lambda manifest: None, body=lambda content: content, compression=ZIP_DEFLATED):
    path = tmp_path / "altered.zip"
    with ZipFile(EXPORT) as original, ZipFile(path, "w", compression) as copy:
        manifest = json.loads(original.read("evidence.json"))
        change(manifest)
        copy.writestr("evidence.json", json.dumps(manifest))
        for name in original.namelist()[1:]:
            copy.writestr(name, body(original.read(name)))
    return path


def test_an_export_replays_with_no_database_and_under_its_own_policy(database, tmp_path, monkeypatch):
    assert run("export", ROOF).output == f"Wrote evidence-{ROOF}.zip\n"
    monkeypatch.setenv("WEATHERWYZE_DATABASE_URL", "not a database")
    monkeypatch.setenv("WEATHERWYZE_POLICY", str(tmp_path / "missing.toml"))
    result = run("replay", f"evidence-{ROOF}.zip")
    assert (result.exit_code, result.output.splitlines()[-1]) == (0, "3 of 3 replayed to the same verdict.")


def test_an_export_never_overwrites(database, tmp_path):
    (tmp_path / "mine.zip").write_text("mine")
    result = run("export", ROOF, "-o", "mine.zip")
    assert (result.exit_code, "was left as it is" in result.output) == (2, True)
    assert (tmp_path / "mine.zip").read_text() == "mine"


def test_an_export_of_nothing_writes_nothing(database, tmp_path):
    for arguments in ([uuid4()], [ROOF, "--entry", 10**30], [ROOF, "-o", "no/such/folder.zip"]):
        assert run("export", *arguments).exit_code == 2
    assert not list(tmp_path.glob("*.zip"))


def test_an_altered_verdict_is_reported(tmp_path):
    result = run(
        "replay", altered(tmp_path, lambda m: m["entries"][2]["record"]["verdict"].update(status="go"))
    )
    assert result.exit_code == 1
    assert '  status: stored "go", replayed "stop"\n2 of 3 replayed' in result.output


def test_the_files_own_policy_is_the_one_applied(tmp_path):
    def drop_the_limits(manifest):
        (policy,) = manifest["policies"].values()
        policy["works"]["roofing"]["limits"] = []

    assert (
        'status: stored "caution", replayed "go"' in run("replay", altered(tmp_path, drop_the_limits)).output
    )


def test_an_altered_body_is_reported(tmp_path):
    result = run("replay", altered(tmp_path, body=lambda content: content.replace(b"High Wind", b"Low Wind")))
    assert (result.exit_code, result.output.count("is missing or altered")) == (1, 1)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda m: m.update(format=4), "upgrade WeatherWyze"),
        (lambda m: m.update(entries=[]), "is damaged at evidence.json.entries"),
        (lambda m: m.update(policies={}), "its inputs cannot be judged"),
        (lambda m: m["entries"][0]["record"].pop("alerts"), "entries.0.record.alerts"),
        (lambda m: m["entries"][0]["record"].update(confirmed="2027-03-02T10:00:00"), "cannot be judged"),
        (lambda m: m.update(padding=" " * 50_000_000), "over the limit"),
    ],
)
def test_a_damaged_manifest_gets_a_message(tmp_path, change, said):
    result = run("replay", altered(tmp_path, change))
    assert (result.exit_code, said in result.output) == (2, True)


def test_a_file_that_is_no_evidence_gets_a_message(tmp_path):
    content = EXPORT.read_bytes()
    files = {"empty": b"", "cut": content[:-100], "holed": content[:200] + bytes(100) + content[300:]}
    for name, damaged in files.items():
        (tmp_path / name).write_bytes(damaged)
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(100_000_001)
    for name in (*files, "huge", "missing", ".", altered(tmp_path, compression=ZIP_BZIP2)):
        result = run("replay", tmp_path / name)
        assert (result.exit_code, result.output.startswith("Error: ")) == (2, True), name


def test_pruning_asks_first_and_refuses_the_future(database):
    assert run("prune", "--before", "2027-03-03", answer="n\n").exit_code == 1
    assert run("prune", "--before", "2099-01-01", "--yes").exit_code == 2
    assert run("prune", "--before", "2027-03-02").output == "Deleted 0 history entries and 0 source bodies.\n"
    assert run("prune", "--before", "2027-03-03", "--yes").exit_code == 0
    run("export", ROOF, "-o", "left.zip")  # the entry whose message is still owed
    assert run("replay", "left.zip").output.endswith("1 of 1 replayed to the same verdict.\n")


def test_old_evidence_opens_and_replay_says_that_a_rule_has_changed():
    result = run("replay", STORED / "0.1.0" / "evidence.zip")
    assert (result.exit_code, result.output.splitlines()[-1]) == (1, "1 of 3 replayed to the same verdict.")
    assert "It was judged by version 0.1.0" in result.output and "The rules have changed" in result.output

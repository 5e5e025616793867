import pytest
from structlog.testing import capture_logs
from typer.testing import CliRunner

from weatherwyze.cli.policy import app
from weatherwyze.cli.serve import serve
from weatherwyze.policy.load import load_policy
from weatherwyze.policy.protections import lacking


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], env={"COLUMNS": "100"})


def words(result):
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


@pytest.fixture
def own_policy(tmp_path, monkeypatch):
    path = tmp_path / "ours.toml"
    path.write_text('[work."[/red]sign".limits.wind_gust]\nstop_above = "50 kph"\nsource = "[bold]Plate"')
    monkeypatch.setenv("WEATHERWYZE_POLICY", str(path))
    return path


def test_the_bare_command_shows_every_kind():
    text = words(run())
    assert all(f"{name} (exposure:" in text for name in load_policy(None).works)


def test_one_kind_is_shown_with_basis_and_source():
    text = words(run("show", "roof repair"))
    assert "wind_gust above 26 mph above 35 mph practice [1]" in text
    assert "[1] Roofing trade guidance" in text
    assert "crane" not in text


def test_one_kind_is_shown_with_the_limits_of_the_drive_and_whose_each_is(own_policy):
    own_policy.write_text("""
        [work.mast]
        height = "90 ft"
        limits.wind_gust.stop_above = "30 mph"
        limits.humidex = { stop_above = "45 C", country = "CA" }
        [work.driving]
        exposure = "driving"
        limits.wind_gust.stop_above = "60 mph"
        limits.sleet.caution_above = "54 %"
    """)
    text = words(run("show", "mast"))
    assert "the wind estimated at 90 ft" in text
    assert "wind_gust above 30 mph not stated mast" in text
    assert "humidex above 45 degC not stated mast (CA only)" in text
    assert "sleet above 54 % not stated driving" in text
    assert "60 mph" not in text  # the mast's own limit is stricter
    assert "The limits of driving also apply" in words(run())


def test_validate_lists_what_a_file_lacks(own_policy, monkeypatch, tmp_path):
    assert "- limits on what has fallen (icy_surface, snowy_surface), for [/red]sign" in words(
        run("validate", own_policy)
    )
    assert "also apply" not in words(run())  # it has no drive
    monkeypatch.delenv("WEATHERWYZE_POLICY")
    run("export", tmp_path / "new.toml")
    assert "lacks" not in words(run("validate", tmp_path / "new.toml"))


def test_the_service_logs_what_its_file_lacks(own_policy, monkeypatch, tmp_path):
    def stop(service, listener):
        listener.close()
        service.database.close()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("weatherwyze.cli.server.run_server", stop)
    with capture_logs() as logs:
        serve(port=0)
    logged = [(log["log_level"], log["lacks"]) for log in logs if log["event"] == "policy_lacks_a_protection"]
    assert logged == [("warning", protection) for protection in lacking(load_policy(own_policy))]
    assert len(logged) == 5


def test_the_alert_table():
    assert "Wind Advisory stop caution caution note" in words(run("--alerts"))
    assert "Dense Fog Advisory stop" in words(run("show", "crane", "--alerts"))
    assert "Blizzard Warning stop" in words(run("show", "indoor", "--alerts"))
    assert run("--alerts", "show", "crane").exit_code == 2


def test_unknown_work_lists_the_kinds():
    result = run("show", "diving")
    assert result.exit_code == 2
    assert "'diving'" in result.stderr
    assert "roofing" in result.stderr


def test_the_configured_policy_is_shown_and_its_text_is_not_markup(own_policy):
    text = words(run())
    assert "[/red]sign" in text
    assert "above 50 km/h not stated [1]" in text
    assert "[bold]Plate" in text


def test_an_export_validates_to_the_same_digest(own_policy, tmp_path):
    copy = tmp_path / "copy.toml"
    words(run("export", copy))
    assert load_policy(own_policy).digest in words(run("validate", copy))
    assert run("export").stdout_bytes == copy.read_bytes()


def test_an_export_never_overwrites(own_policy):
    before = own_policy.read_bytes()
    result = run("export", own_policy)
    assert (result.exit_code, own_policy.read_bytes()) == (2, before)
    assert "already exists" in result.stderr


def test_an_export_to_a_missing_folder_names_the_cause(tmp_path):
    result = run("export", tmp_path / "absent" / "copy.toml")
    assert result.exit_code == 2
    assert "cannot be written" in result.stderr


def test_a_bad_policy_exits_with_2_and_names_the_key(own_policy):
    own_policy.write_text("[work.roof.limits]\nwind_gust = { stop_above = 35 }")
    for result in (run("validate", own_policy), run(), run("export")):
        assert (result.exit_code, result.stdout) == (2, "")
        assert "work.roof.limits.wind_gust.stop_above: 35 has no unit" in result.stderr

import random
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.loopback import loopback
from weatherwyze.demo import eccc
from weatherwyze.demo.weather import Conditions, fair_weather

ROOT = Path(__file__).parents[2]


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # bound and not listening, so nobody else can take it
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_every_check_passes_against_sound_services(live, services):
    run = live()
    assert run.with_outcome("failed") == {}
    assert run.with_outcome("skipped") == {}
    assert run.status == 0
    assert run.with_outcome("passed")["the city list is whole"] == "844 matched, 844 returned"
    assert f"{len(run.rows)} passed, 0 failed, 0 with nothing to look at" in run.output
    sent = services.requests.total() + services.observation_requests.total()
    assert f"{sent} requests of at most 600" in run.output
    assert sent < 520  # which leaves room for retries


def test_a_quiet_day_is_counted_apart_from_the_passes(live, services):
    services.world.weather = fair_weather
    services.world.alerts = []
    run = live("-k", "found_again or thunder_is_in_percent or alert_times or montreal")
    assert run.status == 0
    assert list(run.with_outcome("passed")) == ["downtown montreal is montreal"]
    assert "1 passed, 0 failed, 7 with nothing to look at" in run.output
    assert "skipped" not in run.output


def test_thunder_in_every_hour_leaves_no_silence_to_look_at(live, services):
    services.world.weather = lambda *_: Conditions(thunder_percent=60)
    assert list(live("-k", "unworded_thunder").with_outcome("skipped")) == ["unworded thunder is unlikely"]


def test_an_order_that_changes_between_requests_is_no_fault(live, services):
    shuffler = random.Random(1)

    def tamper(request, response):
        query = request.url.params
        if "sortby" in query:
            return response
        whole = httpx.Request("GET", request.url.copy_merge_params({"limit": 10_000, "offset": 0}))
        rows = eccc.answer(services.world, whole).json()["features"]
        shuffler.shuffle(rows)
        page = rows[int(query.get("offset", 0)) :][: int(query["limit"])]
        return httpx.Response(200, json=response.json() | {"features": page})

    services.tamper = tamper
    run = live("-k", "small_pages")
    assert list(run.with_outcome("passed").values()) == [
        "the same 844 ids, in pages of 282",
        "the same 3 ids, in pages of 1",
    ]


def test_an_alert_that_flickers_out_once_is_no_fault(live, services):
    services.tamper = lambda request, response: (
        httpx.Response(200, json={"features": []}) if services.requests.total() == 1 else response
    )
    run = live("-k", "filter_drops")
    assert list(run.with_outcome("passed").values()) == ["all 4 alerts of the unfiltered list"]


def test_a_closed_port_fails_every_check_with_no_contact(point_at, closed_port):
    point_at(f"http://{closed_port}")
    command = [sys.executable, "-m", "pytest", "live_checks", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    for source in ("NWS", "ECCC", "GEOMET", "GLM_EAST", "GLM_WEST", "METAR"):
        assert f"no contact with {source} at {closed_port}" in done.stdout
    assert done.stdout.count("no contact with") == done.stdout.count("FAILED")
    assert "\n0 passed, " in done.stdout
    assert " 0 with nothing to look at" in done.stdout
    assert "\n16 requests of" in done.stdout  # three attempts at each source, and one for the stations
    assert "Error" not in done.stdout + done.stderr


def test_one_unreachable_source_does_not_hide_the_others(live, closed_port):
    run = live("-k", "montreal or nws_answers_for and Detroit", nws=f"http://{closed_port}")
    assert run.with_outcome("failed") == {"nws answers for: Detroit": f"no contact with NWS at {closed_port}"}
    assert list(run.with_outcome("passed")) == ["downtown montreal is montreal"]


def test_a_refusal_is_named_and_not_repeated(live, services):
    services.tamper = lambda request, response: httpx.Response(403)
    run = live("-k", "list_is_not_empty or filter_drops")
    assert list(run.with_outcome("failed").values()) == ["/alerts/active answered 403"] * 2
    assert services.requests.total() == 1


def test_a_run_stops_at_its_bound_and_fails(live, services, monkeypatch):
    monkeypatch.setattr("live_checks.traffic.MOST_REQUESTS", 5)
    run = live("-k", "far_from_any_town")
    assert services.requests.total() == 5
    assert run.status == 1
    assert "stays within its bound" in run.with_outcome("failed")


def test_a_run_that_is_out_of_time_sends_nothing_more_and_fails(live, services, monkeypatch):
    monkeypatch.setattr("live_checks.traffic.MOST_MINUTES", 0)
    run = live("-k", "montreal")
    assert (run.status, services.requests.total()) == (1, 0)
    assert run.with_outcome("failed")["downtown montreal is montreal"] == "the run has used its 0 minutes"


def test_replies_are_saved_without_a_proxy_password(live, services, tmp_path):
    with loopback(services.handle) as proxy:
        address = proxy.url.replace("//", "//crew:hunter2@")
        run = live("-k", "list_is_not_empty", f"--save-replies={tmp_path / 'saved'}", nws=address)
    [folder] = (tmp_path / "saved").iterdir()
    saved = {file.name: file.read_text() for file in folder.iterdir()}
    assert saved["index.tsv"] == f"001-NWS.txt\t200\t{proxy.url}/alerts/active?status=actual\n"
    assert "Red Flag Warning" in saved["001-NWS.txt"]
    assert "4 live alerts" in saved["results.txt"]
    assert "hunter2" not in "".join(saved.values()) + run.output


def test_a_bad_setting_is_named(live):
    run = live("-k", "montreal", nws="not an address")
    assert run.with_outcome("failed")["downtown montreal is montreal"].startswith("WEATHERWYZE_NWS_URL: ")


def test_plain_tests_get_rows_too(live, tmp_path):
    plain = tmp_path / "test_plain.py"
    plain.write_text("def test_plain_sum():\n    assert 1 + 1 == 3\ndef test_plain_key():\n    {}['[b]']\n")
    run = live(str(plain), "-k", "test_plain")
    assert run.with_outcome("failed") == {"plain sum": "assert (1 + 1) == 3", "plain key": "KeyError: '[b]'"}
    assert "KeyError: '[b]'" in run.output

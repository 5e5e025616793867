"""A board that is always grey gets ignored: the shipped policy must answer on real NWS grids."""

import json
from datetime import datetime, timedelta

import pytest

from tests.support.captures import CAPTURES
from tests.support.judging import SITE, verdict
from weatherwyze.domain.forecast import Forecast, Origin
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import HOUR, Span
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.nws.grid import parse_grid
from weatherwyze.policy.load import load_policy

GRIDS = sorted((CAPTURES / "nws").glob("*/grid.json"))


@pytest.mark.skipif(not GRIDS, reason="no captured grids beside the project")
def test_under_2_percent_of_windows_in_the_first_72_hours_are_unknown():
    policy, statuses = load_policy(None), {}
    for path in GRIDS:
        now = datetime.fromisoformat(json.loads(path.read_bytes())["properties"]["updateTime"]) + HOUR / 2
        grid = parse_grid(Reply("", path.read_bytes(), timedelta()), now)
        forecast = Forecast(Origin("NWS", "forecaster", "", grid.issued, now), grid.values)
        for work in map(policy.work_for, policy.works):
            windows = (Span(now + lead * HOUR, now + (lead + 4) * HOUR) for lead in range(69))
            found = (
                verdict(forecast, asked=Question(SITE, window, work, policy), now=now) for window in windows
            )
            statuses.setdefault(work.name, []).extend(one.status for one in found)
    assert {name for name, found in statuses.items() if found.count("unknown") >= 0.02 * len(found)} == set()

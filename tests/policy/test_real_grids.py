"""A board that is always grey gets ignored: the shipped policy must answer on real NWS grids."""

import json
from datetime import datetime, timedelta

import pytest

from tests.support.captures import CAPTURES
from tests.support.judging import SITE, verdict
from weatherwyze.domain.forecast import Forecast, Origin
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.question import Question
from weatherwyze.domain.spans import HOUR, Span
from weatherwyze.feeds.fetch import Reply
from weatherwyze.feeds.nws.grid import parse_grid
from weatherwyze.policy.load import load_policy

GRIDS = sorted((CAPTURES / "nws").glob("*/grid.json"))


def _all(grid, measure, span, test):
    readings = grid.values[measure].touching(span)
    covered = not span.without([reading.span for reading in readings])
    return covered and all(test(reading.low) for reading in readings)


@pytest.mark.skipif(not GRIDS, reason="no captured grids beside the project")
@pytest.mark.slow
def test_every_mild_calm_and_dry_window_is_a_go_and_none_within_72_hours_is_grey():
    policy, fair, wrong = load_policy(None), 0, []
    for path in GRIDS:
        now = datetime.fromisoformat(json.loads(path.read_bytes())["properties"]["updateTime"]) + HOUR / 2
        grid = parse_grid(Reply("", path.read_bytes(), timedelta()), now)
        forecast = Forecast(Origin("NWS", "forecaster", "", grid.issued, now), grid.values)
        for lead in range(164):
            window = Span(now + lead * HOUR, now + (lead + 4) * HOUR)
            is_fair = (
                _all(grid, Measure.TEMPERATURE, window, lambda degrees: 5 <= degrees <= 27)
                and _all(grid, Measure.WIND_GUST, window, lambda kmh: kmh <= 28)
                and _all(grid, Measure.PRECIPITATION, window, lambda percent: percent < 15)
                and _all(grid, Measure.THUNDER, window, lambda percent: percent < 15)
            )
            fair += is_fair
            for work in map(policy.work_for, policy.works) if is_fair or lead < 69 else ():
                found = verdict(forecast, asked=Question(SITE, window, work, policy), now=now)
                if found.status != "go" if is_fair else found.status == "unknown":
                    wrong.append(
                        (
                            path.parent.name,
                            lead,
                            work.name,
                            found.status,
                            [b.measure.value for b in found.breaches],
                        )
                    )
    assert fair == 52
    assert wrong == []

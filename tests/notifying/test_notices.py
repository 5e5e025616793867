"""A notice stores facts, and is worded when it is sent."""

from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.findings import Breach, Gap
from weatherwyze.domain.limits import Threshold
from weatherwyze.domain.measures import Measure
from weatherwyze.notifying.tables import notices
from weatherwyze.text.messages import Reader
from weatherwyze.text.notices import NOTICE_JSON

pytestmark = pytest.mark.anyio


async def stored_stop(dispatch, **alert):
    dispatch.book()
    dispatch.world.alerts = [dispatch.alert("a", "High Wind Warning", **alert)]
    await dispatch.watch()
    with dispatch.service.database.reading() as connection:
        return connection.scalars(select(notices.c.content)).one()


@pytest.mark.parametrize(
    ("language", "units", "title", "gusts"),
    [
        ("en", None, "Stop: 1 booking", "gusts of 60 mph"),
        ("en", "metric", "Stop: 1 booking", "gusts of 97 km/h"),
        ("fr", "us", "Arrêt : 1 réservation", "rafales de 60 mi/h"),
    ],
)
async def test_it_is_sent_in_the_language_and_units_then_in_use(dispatch, language, units, title, gusts):
    await stored_stop(dispatch, text="West winds with gusts up to 60 mph expected.")
    dispatch.courier = replace(dispatch.courier, reader=Reader(language, units))
    [(sent_title, text)] = await dispatch.deliver()
    assert sent_title == title
    assert gusts in text


async def test_it_stores_neither_a_sentence_nor_the_alerts_full_text(dispatch):
    stored = await stored_stop(dispatch, text="Damaging winds. " * 500)
    assert "High Wind Warning" in stored
    assert "Damaging winds" not in stored and "10 am" not in stored


@pytest.mark.filterwarnings("error")
async def test_each_kind_of_finding_is_read_back_as_it_was(dispatch):
    notice = NOTICE_JSON.validate_json(await stored_stop(dispatch))
    window, limit = notice.verdict.window, Threshold("stop", "above", 50.0, 50.0, "km/h")
    breach = Breach(Measure.WIND_GUST, "stop", limit, 70.0, window, lookback=timedelta(hours=1))
    for first in (notice.verdict.alerts[0], breach, Gap(Measure.WIND_GUST, Cause.STALE, window), None):
        read = NOTICE_JSON.validate_json(NOTICE_JSON.dump_json(replace(notice, first=first)))
        assert (type(read.first), read.first) == (type(first), first)

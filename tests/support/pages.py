"""Reads and fills in the pages without a browser."""

import html
import re
from contextlib import asynccontextmanager
from dataclasses import replace

from tests.support.harness import CHICAGO, DETROIT, KEY, TORONTO
from weatherwyze.demo.weather import Box, Conditions
from weatherwyze.people.sessions import form_token
from weatherwyze.web.visit import SESSION_COOKIE

GUSTY = Box.around(*CHICAGO)  # a Stop for roofing
BREEZY = Box.around(44.98, -93.27)  # a Caution
PLACES = {"stop": CHICAGO, "caution": (44.98, -93.27), "go": DETROIT, "canada": TORONTO}
CSV_HEADER = "Name,Start Time,End Time,Latitude,Longitude,Work\n"


def mixed_weather(latitude, longitude, hour):
    gust = 66 if GUSTY.holds(latitude, longitude) else 48 if BREEZY.holds(latitude, longitude) else 18
    return replace(Conditions(), gust_kmh=gust)


@asynccontextmanager
async def signed_in(harness, key=KEY, app=None):
    async with harness.client(app or harness.web, key=None) as client:
        assert (await client.post("/sign-in", data={"key": key})).status_code == 303
        yield client


async def submit(client, address, files=None, **fields):
    token = form_token(client.cookies[SESSION_COOKIE])
    return await client.post(
        address, data={"form_token": token, **fields}, files=files, follow_redirects=True
    )


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def counts_of(response):
    return {
        name: int(count)
        for name, count in re.findall(r'id="count-(\w+)"[^>]* data-count="(\d+)"', response.text)
    }


def rows_of(response):
    """Each row's name and status, in order."""
    rows = re.findall(
        r'<li class="row" data-status="(\w+)".*?class="name"[^>]*>([^<]*)<', response.text, re.S
    )
    return [(html.unescape(name), status) for status, name in rows]

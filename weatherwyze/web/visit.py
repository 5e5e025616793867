"""One request for a page: who is reading, in which language and units, and how to answer."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from weatherwyze.domain.presence import presence
from weatherwyze.domain.standing import shown_until
from weatherwyze.domain.verdict import Verdict
from weatherwyze.domain.words import Language
from weatherwyze.feeds.registry import SOURCES
from weatherwyze.geo.time_zones import zone_named
from weatherwyze.people.callers import Caller
from weatherwyze.people.crews import Crew
from weatherwyze.people.sessions import form_token
from weatherwyze.service import Service
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.quantities import Units
from weatherwyze.text.speaker import Speaker, speaker_for
from weatherwyze.web import labels
from weatherwyze.web.settings import WebSettings

SESSION_COOKIE = "wwz_session"
LANGUAGE_COOKIE = "wwz_language"
UNITS_COOKIE = "wwz_units"
ZONE_COOKIE = "wwz_zone"  # set by the browser

_PREFERENCE_SECONDS = 365 * 24 * 3600
# Between a figure and its unit, and before a French colon.
_NO_BREAK = re.compile(r"(?<=\d) (?=[%°]|(?:[ap]m|h|mph|km|mi|[cm]?m|in|po|ft|pi)\b)|(?<=\d h) (?=\d)| (?=:)")
_UNITS: dict[str, Units | None] = {"us": "us", "metric": "metric", "site": None}
# Browsers read "//host" and "/\host" as another site, and drop tabs and line breaks first.
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")
_THOUSANDS = Translatable(",", "thousands separator on a page")


def epoch(moment: datetime) -> int:
    """Rounded down, so that nothing is shown past its time."""
    return int(moment.timestamp())


_TEMPLATES = Environment(
    loader=PackageLoader("weatherwyze.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(labels=labels, phrases=phrases, presence=presence)
_TEMPLATES.filters["epoch"] = epoch
_TEMPLATES.globals["weather_sources"] = SOURCES
_TEMPLATES.filters["shown_until"] = shown_until
_TEMPLATES.filters["unbroken"] = lambda text: _NO_BREAK.sub("\u00a0", text)
_TEMPLATES.filters["initial"] = lambda text: text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Visit:
    request: Request
    crew: Crew | None = None  # on its own page, whose language and units it sets

    @cached_property
    def service(self) -> Service:
        service: Service = self.request.app.state.service
        return service

    @property
    def settings(self) -> WebSettings:
        settings: WebSettings = self.request.app.state.settings
        return settings

    @property
    def caller(self) -> Caller | None:
        caller: Caller | None = self.request.scope.get("user")
        return caller

    @property
    def may_change(self) -> bool:
        return self.caller is not None and self.caller.may_act_as("dispatcher")

    @property
    def session_token(self) -> str:
        return self.request.cookies.get(SESSION_COOKIE, "")

    @cached_property
    def form_token(self) -> str:
        return form_token(self.session_token)

    @cached_property
    def language(self) -> Language:
        if self.crew and self.crew.language:
            return self.crew.language
        if chosen := self.request.cookies.get(LANGUAGE_COOKIE):
            return "fr" if chosen == "fr" else "en"
        french_browser = self.request.headers.get("accept-language", "").lower().startswith("fr")
        return "fr" if french_browser else self.service.settings.language

    @cached_property
    def units(self) -> Units | None:
        """None means each site's own."""
        if self.crew and self.crew.units:
            return self.crew.units
        return _UNITS.get(self.request.cookies.get(UNITS_COOKIE, ""), self.service.settings.units)

    @cached_property
    def zone(self) -> tzinfo:
        """The reader's. Times of a booking are always in its site's."""
        with suppress(ValueError):
            return zone_named(self.request.cookies.get(ZONE_COOKIE, ""))
        return UTC

    @property
    def is_htmx(self) -> bool:
        return "hx-request" in self.request.headers

    @property
    def came_from(self) -> str:
        return own_page(re.sub(r"^https?://[^/]*", "", self.request.headers.get("referer", "")))

    def say(self, words: Translatable, **blanks: object) -> str:
        return words.say(self.language).format(**blanks)

    def gettext(self, english: str, **blanks: object) -> str:
        """`_` in a template. Give it literal text, or `make catalogue` cannot find it."""
        return self.say(Translatable(english), **blanks)

    def number(self, count: int) -> str:
        return f"{count:,}".replace(",", self.say(_THOUSANDS))

    def speaker(self, verdict: Verdict) -> Speaker:
        return speaker_for(verdict, self.language, self.units)

    def here(self, **changes: object) -> str:
        """This page's address, with some of its query changed. An empty value is left out."""
        query = urlencode({k: v for k, v in {**self.request.query_params, **changes}.items() if v})
        return self.request.url.path + (f"?{query}" if query else "")

    def remember(self, response: Response, cookie: str, value: str) -> None:
        response.set_cookie(cookie, value, _PREFERENCE_SECONDS, httponly=True)

    def page(self, template: str, status_code: int = 200, **context: object) -> HTMLResponse:
        text = _TEMPLATES.get_template(template).render(
            visit=self, _=self.gettext, say=self.say, now=self.service.clock(), **context
        )
        return HTMLResponse(text, status_code)


def own_page(address: str) -> str:
    return address if _OWN_PAGE.fullmatch(address) else "/"


def see(address: str) -> RedirectResponse:
    return RedirectResponse(address, 303)


async def _visit(request: Request) -> Visit:
    return Visit(request)


Visiting = Annotated[Visit, Depends(_visit)]

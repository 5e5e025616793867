"""Whether the link in a crew's message would lead to the service."""

from collections.abc import AsyncIterator

import httpx

from weatherwyze.doctor.examination import Examination, Finding
from weatherwyze.settings import Settings
from weatherwyze.web.settings import LOOPBACK

_SUBJECT = "Public address"
_ADVICE = "Set WEATHERWYZE_PUBLIC_URL to the https address at which crews' phones reach the service."
_ALIEN = "is not WeatherWyze's"
_SECONDS = 10


def examine_public_address(settings: Settings) -> Examination:
    return Examination(_SUBJECT, _findings(settings), _ADVICE)


async def _findings(settings: Settings) -> AsyncIterator[Finding]:
    if not (url := settings.public_url):
        yield Finding(
            _SUBJECT, "warning", "none is in effect, so crews get no link to answer a Stop", _ADVICE
        )
    elif problem := await _problem_at(settings.link("/healthz")):
        # No failure: the service may not have been started, or its proxy may face only outward.
        advice = "If the service is running, check WEATHERWYZE_PUBLIC_URL and the proxy, from a phone too."
        yield Finding(_SUBJECT, "warning", f"/healthz at {url.host} {problem}", advice)
    elif (url.host or "").strip("[]") in LOOPBACK:
        yield Finding(_SUBJECT, "warning", f"{url.host} answers, but no phone can reach it", _ADVICE)
    elif url.scheme != "https":
        yield Finding(_SUBJECT, "warning", f"{url.host} answers, but its links are not encrypted", _ADVICE)
    else:
        yield Finding(_SUBJECT, "ok", f"the service answers at {url.host}")


async def _problem_at(address: str) -> str | None:
    try:
        async with httpx.AsyncClient(timeout=_SECONDS) as client:
            reply = await client.get(address)
        return None if reply.raise_for_status().json() == {"status": "ok"} else _ALIEN
    except httpx.HTTPStatusError as error:
        return f"answered {error.response.status_code}"
    except httpx.HTTPError as error:
        return f"gave no answer ({type(error).__name__})"
    except ValueError:
        return _ALIEN

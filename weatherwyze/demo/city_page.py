"""The forecast page of one Canadian town."""

from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from weatherwyze.demo import indices
from weatherwyze.demo.weather import HOUR, LIKELY, Conditions, InventedAlert, Town, World, zulu

ISSUE_HOURS = (5, 11, 16)  # local time
PERIODS, PERIODS_WITH_WIND = 12, 3
GUST_STATED_FROM_KMH = 20  # above the sustained wind
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
FRENCH_WEEKDAYS = ("lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche")


class Sky(NamedTuple):
    english: str
    french: str
    icon: int


def both(english: object, french: object = None) -> dict[str, object]:
    return {"en": english, "fr": english if french is None else french}


def _figure(value: float, units: str) -> dict[str, object]:
    return {"unitType": both("metric"), "units": both(units), "value": both(round(value))}


def _chance_of(sky: Sky) -> Sky:
    return Sky(f"Chance of {sky.english.lower()}", f"Possibilité de {sky.french.lower()}", sky.icon)


def _sky(hours: list[Conditions]) -> Sky:
    """The worst of these hours in words. A chance under 30 % goes unsaid; "risk" means 30 to 40 %."""
    if any(hour.thunder_percent is None or hour.freezing_rain_percent is None for hour in hours):
        return Sky("Not available", "Non disponible", 29)
    thunder = max(hour.thunder_percent or 0 for hour in hours)
    freezing = max(hour.freezing_rain_percent or 0 for hour in hours)
    heavy = " at times heavy" if any(hour.heavy for hour in hours) else ""
    skies = (
        (freezing > 40, Sky("Freezing rain", "Pluie verglaçante", 14)),
        (thunder > 40, Sky("Thunderstorms", "Orages", 19)),
        (30 <= freezing <= 40, Sky("Risk of freezing rain", "Risque de pluie verglaçante", 14)),
        (30 <= thunder <= 40, Sky("Risk of thunderstorms", "Risque d'orages", 19)),
        *(
            (percent >= 30, sky if percent >= LIKELY else _chance_of(sky))
            for percent, sky in (
                (max(hour.sleet_percent for hour in hours), Sky("Ice pellets", "Grésil", 27)),
                (max(hour.hail_percent for hour in hours), Sky("Hail", "Grêle", 27)),
                (max(hour.snow_percent for hour in hours), Sky(f"Snow{heavy}", "Neige", 17)),
                (max(hour.rain_percent for hour in hours), Sky(f"Rain{heavy}", "Pluie", 12)),
            )
        ),
        (any(hour.freezing_fog for hour in hours), Sky("Ice fog", "Brouillard glacé", 24)),
        (
            any(hour.visibility_m is not None and hour.visibility_m < 1000 for hour in hours),
            Sky("Fog", "Brouillard", 24),
        ),
    )
    said = [sky for applies, sky in skies if applies] or [Sky("Partly cloudy", "Partiellement nuageux", 2)]
    return Sky(". ".join(sky.english for sky in said), ". ".join(sky.french for sky in said), said[0].icon)


def _wind(hour: Conditions) -> dict[str, object]:
    if hour.wind_kmh is None:
        return {}
    wind: dict[str, object] = {"speed": _figure(hour.wind_kmh, "km/h")}
    if hour.wind_kmh == 0:
        wind["speed"] = _figure(0, "km/h") | {"value": both("Calm", "Calme")}
    if hour.gust_kmh is not None and hour.gust_kmh >= hour.wind_kmh + GUST_STATED_FROM_KMH:
        wind["gust"] = _figure(hour.gust_kmh, "km/h")
    return wind


def _hourly_row(time: datetime, hour: Conditions) -> dict[str, object]:
    sky = _sky([hour])
    row: dict[str, object] = {
        "timestamp": zulu(time),
        "condition": both(sky.english, sky.french),
        "iconCode": {"format": "png", "value": sky.icon},
        "lop": {"units": both("%"), "value": both(round(hour.precipitation_percent))},
        "wind": _wind(hour),
    }
    if hour.temperature_c is not None:
        row["temperature"] = _figure(hour.temperature_c, "C")
    for name, index in (
        ("windChill", indices.wind_chill(hour, up_to_c=0)),
        ("humidex", indices.humidex(hour)),
    ):
        if index is not None:
            row[name] = {"unitType": both("metric"), "value": both(round(index))}
    return row


def _period(start: datetime, hours: list[Conditions], *, with_wind: bool) -> dict[str, object]:
    is_day, sky = start.hour == 6, _sky(hours)
    english, french = WEEKDAYS[start.weekday()], FRENCH_WEEKDAYS[start.weekday()]
    name = both(english, french) if is_day else both(f"{english} night", f"{french} soir et nuit")
    period: dict[str, object] = {
        "period": {"textForecastName": name, "value": name},
        "abbreviatedForecast": {"icon": {"format": "gif", "value": sky.icon}, "textSummary": both(*sky[:2])},
        "cloudPrecip": both(f"{sky.english}.", f"{sky.french}."),
        "textSummary": both(f"{sky.english}.", f"{sky.french}."),
    }
    if temperatures := [hour.temperature_c for hour in hours if hour.temperature_c is not None]:
        kind, extreme = ("high", max(temperatures)) if is_day else ("low", min(temperatures))
        period["temperatures"] = {"temperature": [_figure(extreme, "C") | {"class": both(kind)}]}
    if with_wind and (wind := _wind(max(hours, key=lambda hour: hour.gust_kmh or hour.wind_kmh or 0))):
        period["winds"] = {"periods": [{"rank": both("major"), "gust": _figure(0, "km/h")} | wind]}
    return period


def _forecast_group(world: World, town: Town) -> dict[str, object]:
    zone, issued = ZoneInfo(town.time_zone), world.forecast_hour()
    while issued.astimezone(zone).hour not in ISSUE_HOURS:
        issued -= HOUR
    local = issued.astimezone(zone)
    first = local.replace(hour=18 if local.hour == ISSUE_HOURS[-1] else 6)
    periods = []
    for number in range(PERIODS):
        start = first + 12 * number * HOUR
        times = (start.astimezone(UTC).replace(minute=0) + offset * HOUR for offset in range(12))
        hours = [world.weather(town.latitude, town.longitude, time) for time in times]
        periods.append(_period(start, hours, with_wind=number < PERIODS_WITH_WIND))
    return {"timestamp": both(zulu(issued)), "forecasts": periods}


def _warning(alert: InventedAlert, now: datetime) -> dict[str, object]:
    hazard, _, kind = alert.event.rpartition(" ")
    title = f"{alert.colour} {kind} - {hazard}" if alert.colour else alert.event
    ended = alert.message_type == "Cancel"
    sent, expires = alert.bulletin(now)
    return {
        "type": both("ended" if ended else kind.lower()),
        "description": both(
            f"{title} ended".upper() if ended else title.upper(), (alert.french_event or title).upper()
        ),
        "alertColourLevel": both(alert.colour),
        "eventIssue": both(zulu(sent)),
        "expiryTime": both(zulu(expires)),
    }


def page_forecast(world: World, town: Town) -> dict[str, object]:
    """24 hourly rows from the next hour, day and night periods, and the warnings in effect."""
    now, updated = world.clock(), world.forecast_hour()
    times = [updated + offset * HOUR for offset in range(1, 25)]
    rows = [_hourly_row(time, world.weather(town.latitude, town.longitude, time)) for time in times]
    alerts = [alert for alert in world.listed_alerts("CA") if alert.area.holds(town.latitude, town.longitude)]
    alerts += [alert for alert in town.page_warnings if alert.is_listed(now)]
    sky = _sky([world.weather(town.latitude, town.longitude, updated)])
    # A station reports what is there, and never a chance.
    seen = [part for part in sky.english.split(". ") if not part.startswith(("Risk", "Chance"))]
    return {
        "lastUpdated": zulu(updated),
        "currentConditions": {"timestamp": both(zulu(updated)), "condition": both((seen or ["Cloudy"])[0])},
        "forecastGroup": _forecast_group(world, town),
        "hourlyForecastGroup": {"timestamp": both(zulu(updated)), "hourlyForecasts": rows},
        "warnings": [_warning(alert, now) for alert in alerts],
    }

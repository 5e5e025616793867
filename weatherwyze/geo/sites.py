"""Finds the service location, and says how far it can be trusted."""

from functools import lru_cache
from unicodedata import normalize

from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.question import BadQuestion, LocatedBy, Position, Site
from weatherwyze.geo.countries import country_at
from weatherwyze.geo.postal_codes import find_postal_code
from weatherwyze.geo.time_zones import time_zone_at

NOWHERE = Site(None, "", "UTC", "nothing", doubt=Cause.NO_LOCATION)
ELSEWHERE_KM = 25.0

# Letters only. Any other country's five digits would be read as a ZIP code.
_CANADA = frozenset({"ca", "can", "canada"})
_OUR_COUNTRIES = _CANADA.union(
    ("", "us", "usa", "america", "unitedstates", "unitedstatesofamerica", "estadosunidos"),
    ("etatsunis", "etatsunisdamerique", "pr", "pri", "puertorico", "gu", "gum", "guam"),
    ("vi", "vir", "usvi", "virginislands", "usvirginislands", "as", "asm", "americansamoa"),
    ("mp", "mnp", "northernmarianaislands"),
)


def find_site(
    latitude: float | None,
    longitude: float | None,
    postal_code: str | None = None,
    country: str | None = None,
) -> Site:
    """The country matters only to a postal code."""
    if (latitude is None) != (longitude is None):
        raise BadQuestion("give both latitude and longitude, or neither")
    if latitude is not None and not -90 <= latitude <= 90:
        raise BadQuestion(f"latitude {latitude} is not between -90 and 90")
    if longitude is not None and not -180 <= longitude <= 180:
        raise BadQuestion(f"longitude {longitude} is not between -180 and 180")
    if latitude is None and not (postal_code or "").strip():
        raise BadQuestion("give a latitude and longitude, or a postal code")
    site, coded = _site_at(latitude, longitude, "coordinates"), _site_of_code(postal_code, country)
    return _with_second_place(site, coded) if site else coded or NOWHERE


def site_of_booking(booking: Booking, order: WorkOrder | None) -> Site:
    found = _site_of_order(order) if order else None
    if found and found.position:
        if order and _left_behind(found, order):
            return found._replace(doubt=found.doubt or Cause.OLD_COORDINATES)
        return found
    if own := _site_at(booking.latitude, booking.longitude, "booking"):
        return own._replace(doubt=own.doubt or Cause.BOOKING_POSITION)
    return found or NOWHERE


def _left_behind(site: Site, order: WorkOrder) -> bool:
    """Whether the site's coordinates may be those of the order's former address."""
    if site.located_by == "postal_code":
        return False
    if order.street_or_city_changed:
        return True
    coded = _site_of_code(order.postal_code, order.country) if order.readdressed else None
    return coded is not None and _apart(site, coded)


def _with_second_place(site: Site, coded: Site | None) -> Site:
    # Doubting the site would be simpler, and would grey good coordinates in a large rural ZIP code.
    if coded and coded.position and _apart(site, coded):
        # A wide ZIP code clears nothing alone, yet may be the true site, so its gaps count.
        second_place = coded._replace(doubt=None) if coded.country == "US" else coded
        return site._replace(postal_code=coded.postal_code, second_place=second_place)
    return site


def _apart(one: Site, other: Site) -> bool:
    """A site with no position could be anywhere."""
    return not (one.position and other.position) or one.position.km_to(other.position) > ELSEWHERE_KM


def _site_of_order(order: WorkOrder) -> Site | None:
    records: tuple[tuple[LocatedBy, float | None, float | None, str | None], ...] = (
        ("work_order", order.latitude, order.longitude, order.postal_code),
        (
            "functional_location",
            order.location_latitude,
            order.location_longitude,
            order.location_postal_code,
        ),
        ("service_account", order.account_latitude, order.account_longitude, order.account_postal_code),
    )
    by_code: Site | None = None
    for located_by, latitude, longitude, postal_code in records:
        site = _site_at(latitude, longitude, located_by)
        if located_by == "service_account" and not by_code and _has_an_address(order):
            # An address copied from the account would have brought its coordinates or its postal code
            # along. Trusting the account anyway would grey fewer jobs, and clear some at the head office.
            site = site or _site_of_code(postal_code, order.country)
            return site and site._replace(doubt=site.doubt or Cause.NO_LOCATION)
        if site and site.position:
            # Coordinates usually beat a postal code, but an account's may be its head office:
            # they do not speak for a job whose own address is in another town.
            if by_code and _apart(by_code, site) and not _same_code(by_code, postal_code):
                return (
                    by_code
                    if by_code.position
                    else site._replace(doubt=by_code.doubt, postal_code=by_code.postal_code)
                )
            return _with_second_place(site, _site_of_code(postal_code, order.country))
        by_code = by_code or _site_of_code(postal_code, order.country)
    return by_code


def _has_an_address(order: WorkOrder) -> bool:
    return any(text and text.strip() for text in (order.address1, order.city))


def _same_code(site: Site, text: str | None) -> bool:
    other = _site_of_code(text, None)
    return other is not None and other.postal_code == site.postal_code


@lru_cache(maxsize=150_000)
def _site_at(latitude: float | None, longitude: float | None, located_by: LocatedBy) -> Site | None:
    # A failed geocode leaves 0,0.
    if latitude is None or longitude is None or latitude == longitude == 0:
        return None
    if not (-90 <= latitude <= 90 and -180 <= longitude <= 180):
        return None
    country = country_at(latitude, longitude)
    doubt = None if country else Cause.OUTSIDE_COVERAGE
    position = Position(float(latitude), float(longitude))
    return Site(position, country, time_zone_at(latitude, longitude).key, located_by, doubt=doubt)


@lru_cache(maxsize=150_000)
def _site_of_code(text: str | None, country: str | None) -> Site | None:
    if not text or not text.strip():
        return None
    letters = "".join(filter(str.isalpha, normalize("NFKD", country or "").lower()))
    place = find_postal_code(text)
    if place is None or letters not in _OUR_COUNTRIES:
        doubt = Cause.UNKNOWN_POSTAL_CODE if letters in _OUR_COUNTRIES else Cause.OUTSIDE_COVERAGE
        return NOWHERE._replace(postal_code=text.strip(), doubt=doubt)
    if place.country == "US" and letters in _CANADA:
        return NOWHERE._replace(postal_code=place.code, doubt=Cause.UNKNOWN_POSTAL_CODE)
    return Site(
        Position(place.latitude, place.longitude),
        place.country,
        time_zone_at(place.latitude, place.longitude).key,
        "postal_code",
        place.code,
        None if place.precise else Cause.VAGUE_POSTAL_CODE,
    )

from uuid import uuid4

import pytest

from tests.support.harness import CHICAGO, DETROIT, HOUR, MONTREAL, SOON, TORONTO
from weatherwyze.domain.booking import Booking, WorkOrder
from weatherwyze.domain.causes import Cause
from weatherwyze.domain.question import BadQuestion, Position
from weatherwyze.geo.sites import find_site, site_of_booking

FAILED_GEOCODE = (0, 0)


def site_of(order=(), location=(), account=(), booking=(), **fields):
    for prefix, pair in (("", order), ("location_", location), ("account_", account)):
        fields |= dict(zip((f"{prefix}latitude", f"{prefix}longitude"), pair, strict=False))
    own = dict(zip(("latitude", "longitude"), booking, strict=False))
    return site_of_booking(Booking(uuid4(), SOON, SOON + HOUR, **own), WorkOrder(uuid4(), **fields))


@pytest.mark.parametrize("missing", [(), FAILED_GEOCODE, (42.0,), (142.0, -83.0)])
def test_the_order_of_locations(missing):
    pairs = [DETROIT, CHICAGO, MONTREAL, TORONTO]
    sites = [site_of(*[missing] * lost, *pairs[lost:]) for lost in range(5)]
    assert [(site.located_by, site.position, site.doubt) for site in sites] == [
        ("work_order", DETROIT, None),
        ("functional_location", CHICAGO, None),
        ("service_account", MONTREAL, None),
        ("booking", TORONTO, Cause.BOOKING_POSITION),
        ("nothing", None, Cause.NO_LOCATION),
    ]


def test_the_order_of_postal_codes():
    codes = {"postal_code": "48226", "location_postal_code": "60601", "account_postal_code": "m5v3l9"}
    sites = [site_of(booking=MONTREAL, **dict(list(codes.items())[lost:])) for lost in range(3)]
    assert [(site.postal_code, site.time_zone) for site in sites] == [
        ("48226", "America/Detroit"),
        ("60601", "America/Chicago"),
        ("M5V 3L9", "America/Toronto"),
    ]
    assert {(site.located_by, site.doubt, site.reach_km) for site in sites} == {("postal_code", None, 10)}


def test_a_records_coordinates_beat_its_own_postal_code_and_country():
    site = site_of(DETROIT, postal_code="M5V 3L9", country="Canada")
    assert (site.position, site.country, site.reach_km) == (DETROIT, "US", 0)


def test_an_account_in_the_jobs_town_places_it_and_a_head_office_does_not():
    assert site_of(account=DETROIT, postal_code="48226").located_by == "service_account"
    elsewhere = site_of(account=CHICAGO, postal_code="48226", account_postal_code="60601")
    assert elsewhere.located_by == "postal_code" and elsewhere.position.km_to(Position(*DETROIT)) < 10


def test_an_account_cannot_clear_a_job_whose_own_postal_code_is_unknown():
    site = site_of(account=CHICAGO, postal_code="00000")
    assert (site.position, site.doubt) == (CHICAGO, Cause.UNKNOWN_POSTAL_CODE)


@pytest.mark.parametrize("own", [{"city": "Detroit"}, {"address1": "1 Main St"}])
@pytest.mark.parametrize("account", [{"account": CHICAGO}, {"account_postal_code": "60601"}])
def test_an_account_cannot_clear_a_job_whose_own_address_cannot_be_placed(own, account):
    site = site_of(**own, **account)
    assert site.position.km_to(Position(*CHICAGO)) < 10
    assert site.doubt is Cause.NO_LOCATION
    assert site_of(location=DETROIT, **own, **account).doubt is None
    assert site_of(postal_code="60601", **own, **account).doubt is None
    assert site_of(city=" ", **account).doubt is None


def test_a_booking_needs_no_work_order_to_be_placed_in_doubt():
    booking = Booking(uuid4(), SOON, SOON + HOUR, latitude=DETROIT[0], longitude=DETROIT[1])
    assert site_of_booking(booking, None).doubt is Cause.BOOKING_POSITION


@pytest.mark.parametrize(
    ("code", "country", "found_in", "doubt"),
    [
        ("48226-1234", "U.S.A.", "US", None),
        ("48226", "États-Unis", "US", None),
        ("n9a1a5", None, "CA", None),
        ("N9A", "CA", "CA", Cause.VAGUE_POSTAL_CODE),
        ("X0A 0H0", "Canada", "CA", Cause.VAGUE_POSTAL_CODE),
        ("48226", "Canada", "", Cause.UNKNOWN_POSTAL_CODE),
        ("00000", None, "", Cause.UNKNOWN_POSTAL_CODE),
        ("75001", "France", "", Cause.OUTSIDE_COVERAGE),  # also a ZIP code in Texas
    ],
)
def test_a_postal_code_stands_in_for_a_failed_geocode(code, country, found_in, doubt):
    site = find_site(*FAILED_GEOCODE, code, country)
    assert (site.country, site.doubt) == (found_in, doubt)


def test_a_lost_minus_sign_is_not_rescued_by_the_postal_code():
    assert find_site(42.36, 83.07, "48226").doubt is Cause.OUTSIDE_COVERAGE


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ((42.36, None, "48226"), "both"),
        ((91, 0), "latitude 91"),
        ((float("nan"), 0), "latitude nan"),
        ((0, -181), "longitude -181"),
        ((None, None, " "), "or a postal code"),
    ],
)
def test_a_check_with_no_usable_place_is_refused(given, cause):
    with pytest.raises(BadQuestion, match=cause):
        find_site(*given)


@pytest.mark.parametrize(
    ("code", "doubt"), [("X0A 0H0", Cause.OLD_COORDINATES), ("N9A", Cause.OLD_COORDINATES), ("M5V", None)]
)
def test_a_move_to_a_far_rural_or_partial_code_leaves_the_coordinates_in_doubt(code, doubt):
    assert site_of(TORONTO, postal_code=code, readdressed=True).doubt is doubt


@pytest.mark.parametrize(("readdressed", "doubt"), [(True, Cause.OLD_COORDINATES), (False, None)])
def test_a_move_to_a_code_that_cannot_be_placed_leaves_the_coordinates_in_doubt(readdressed, doubt):
    assert site_of(TORONTO, postal_code="00000", readdressed=readdressed).doubt is doubt


@pytest.mark.parametrize(
    ("old", "new", "readdressed"),
    [("48226", "48226-1234", False), ("m5v3l9", "M5V 3L9", False), ("M5V 3L9", "M5V 3L8", True)],
)
def test_the_same_postal_code_written_another_way_is_no_new_address(old, new, readdressed):
    before, after = (WorkOrder(uuid4(), latitude=45.0, longitude=-80.0, postal_code=c) for c in (old, new))
    assert after.succeeding(before).readdressed is readdressed


def test_a_far_postal_code_is_a_second_place_for_every_kind_of_record():
    for site in (
        find_site(*DETROIT, "60601"),
        site_of(DETROIT, postal_code="60601"),
        site_of(location=DETROIT, location_postal_code="60601"),
        site_of(account=DETROIT, account_postal_code="60601"),
        site_of(account=DETROIT, postal_code="60601", account_postal_code="60601"),
    ):
        assert (site.position, site.postal_code, site.doubt) == (DETROIT, "60601", None)
        assert site.second_place == find_site(None, None, "60601")


@pytest.mark.parametrize(("code", "country"), [("48226", None), ("00000", None), ("75001", "France")])
def test_a_code_that_is_near_or_cannot_be_placed_is_no_second_place(code, country):
    assert find_site(*DETROIT, code, country) == find_site(*DETROIT)


def test_a_wide_zip_code_gives_no_go_alone_and_counts_in_full_as_a_second_place():
    assert find_site(None, None, "82301").doubt is Cause.VAGUE_POSTAL_CODE
    assert find_site(39.74, -104.99, "82301").second_place.doubt is None


def test_a_vague_code_is_a_doubtful_second_place_and_leaves_the_coordinates_trusted():
    site = site_of(TORONTO, postal_code="X0A 0H0")
    assert (site.doubt, site.second_place.doubt) == (None, Cause.VAGUE_POSTAL_CODE)


def test_a_new_street_puts_coordinates_in_doubt_and_not_a_postal_code():
    assert site_of(DETROIT, street_or_city_changed=True).doubt is Cause.OLD_COORDINATES
    assert site_of(account=CHICAGO, postal_code="48226", street_or_city_changed=True).doubt is None

from urllib.parse import quote

import apprise
import pytest

from weatherwyze.people.crew_details import BadDetail, read_detail


@pytest.mark.parametrize(
    ("field", "typed", "stored"),
    [
        ("phone", "(313) 555-0101", "+13135550101"),
        ("phone", "1.313.555.0101", "+13135550101"),
        ("phone", "\u202a+1\u00a0313\u2011555\u20110101\u202c", "+13135550101"),
        ("phone", "+44 20 7946 0001", "+442079460001"),
        ("phone", " ", None),
        ("email", "North crew <North@example.com>", "North@example.com"),
        ("language", "Français (Canada)", "fr"),
        ("language", "en-US", "en"),
        ("units", "Métriques", "metric"),
        ("units", "US", "us"),
        ("name", " Équipe\n Nord/Est ", "Équipe Nord/Est"),
    ],
)
def test_details_are_taken_as_people_type_them(field, typed, stored):
    assert read_detail(field, typed) == stored


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("phone", "555-0101"),
        ("phone", "313-555-0101 x12"),
        ("phone", "313-555-0101, 313-555-0102"),
        ("phone", "+1 313 555 0101 12"),
        ("phone", "3.13556E+09"),
        ("phone", "٣١٣٥٥٥٠١٠١"),
        ("email", "a@example.com,b@example.com"),
        ("email", "a@example.com <b@example.com>"),
        ("email", "a@example.com&bcc=b"),
        ("email", "a%2Cb@example.com"),
        ("email", "a@example"),
        ("email", "o'neil@example.com"),
        ("language", "en fr"),
        ("name", ""),
        ("name", "a\0"),
        ("territory", "a" * 201),
    ],
)
def test_anything_but_one_clear_value_is_refused(field, typed):
    with pytest.raises(BadDetail):
        read_detail(field, typed)


@pytest.mark.parametrize("typed", ["n.crew-1@my-firm.example.com", "crews+north_2@mail.example.co.uk"])
def test_apprise_reads_an_accepted_address_as_that_one_recipient(typed):
    to = quote(read_detail("email", typed), safe="")
    mail = apprise.Apprise.instantiate(f"mailto://127.0.0.1?from=board@example.com&to={to}")
    assert [address for _, address in mail.targets] == [typed]

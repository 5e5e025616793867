import pytest

from weatherwyze.people.person import person_from
from weatherwyze.settings import SettingsError
from weatherwyze.web.settings import WebSettings

TOKEN = {"iss": "https://id.example.com", "sub": "s1"}


def test_a_person_is_their_tenant_and_object_or_else_their_issuer_and_subject():
    def digest(**claims):
        return person_from(TOKEN | claims).digest

    assert digest(tid="t", oid="o") == digest(tid="t", oid="o", sub="s2", name="Renamed")
    assert digest() == digest(email="north@example.com", oid="o")
    others = [{}, {"sub": "s2"}, {"iss": "https://b"}, {"tid": "t", "oid": "o"}, {"tid": "u", "oid": "o"}]
    assert len({digest(**claims) for claims in others}) == 5


@pytest.mark.parametrize(
    ("roles", "role"),
    [(["Admin", "reader"], "admin"), ("dispatcher", "dispatcher"), (["not-admin"], None), (None, None)],
)
def test_the_highest_known_role_counts(roles, role):
    assert person_from(TOKEN | {"roles": roles}).role == role


def test_a_name_is_one_printable_line():
    assert person_from(TOKEN | {"name": "North\nsupervisor\0"}).name == "North supervisor"
    assert person_from(TOKEN | {"name": " ", "preferred_username": "n@example.com"}).name == "n@example.com"


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("PUBLIC_URL", "", "also needs WEATHERWYZE_PUBLIC_URL"),
        ("PUBLIC_URL", "http://weather.example.com", "needs an https:// WEATHERWYZE_PUBLIC_URL"),
        ("OIDC_ISSUER", "http://id.example.com", "https://"),
        ("OIDC_ISSUER", "https://id.example.com/common/v2.0", "your own tenant"),
    ],
)
def test_an_unsafe_or_partial_set_up_is_refused(monkeypatch, name, value, said):
    good = {"OIDC_ISSUER": TOKEN["iss"], "OIDC_CLIENT_ID": "a", "OIDC_CLIENT_SECRET": "hush"}
    for each, given in (good | {"PUBLIC_URL": "https://weather.example.com", name: value}).items():
        monkeypatch.setenv(f"WEATHERWYZE_{each}", given)
    with pytest.raises(SettingsError, match=said) as refusal:
        WebSettings.load()
    assert "hush" not in str(refusal.value)

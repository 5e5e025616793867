"""What gives way in an SMS whose names are long."""

import re
import tomllib
from dataclasses import replace
from importlib.resources import files

import pytest

from tests.answering.decisions.given import NOTICE, OVERRIDE, VERDICT, minute
from weatherwyze.domain.findings import AlertFinding
from weatherwyze.domain.rulings import Rulings
from weatherwyze.domain.spans import Span
from weatherwyze.domain.words import Phrase
from weatherwyze.text.crew_messages import crew_message, with_link
from weatherwyze.text.messages import cut
from weatherwyze.text.speaker import speaker_for

HOST = "https://meteo.toitures-saint-laurent.example.com"
LINKS = {"supervisor": f"{HOST}/bookings/{NOTICE.booking_id}", "last_stop": "", "release": ""}
SHIPPED = (files("weatherwyze.policy") / "shipped" / "alerts.toml").read_text("utf-8")
ADVICE = [
    Phrase(*(tomllib.loads(lines)[key] for key in ("stop_advice", "stop_advice_fr")))
    for lines in re.findall(r"^stop_advice = .*\n.*", SHIPPED, re.M)
]
HOURS = Span(minute(0), minute(45))
EVENT = Phrase("Severe Thunderstorm Warning", "avertissement d’orages violents")
ALERT = AlertFinding("a", "ECCC", EVENT, "stop", HOURS, HOURS, Phrase(), ADVICE[0])
LONG = replace(
    NOTICE,
    name="Remplacement de la membrane de toiture, pavillon des sciences",
    place="12450, boulevard Henri-Bourassa Est, Saint-Jean-sur-Richelieu",
    crew="Équipe de couvreurs Rive-Sud numéro 12",
    phone="+15145550101",
    first=ALERT,
    until=minute(1500),
)


def sms(notice, purpose, language):
    """The text, and the parts that it was made from."""
    speaker = speaker_for(notice.verdict, language, None)
    speaker.is_read_later = True
    worded = crew_message(speaker, notice, purpose)
    (text,) = with_link(worded, link_for(purpose), as_sms=True).lines
    return text, worded


def link_for(purpose):
    return LINKS.get(purpose, f"{HOST}/c/{'0' * 32}")


def plain(text):
    return " ".join(text.split()).replace("’", "'")


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize(
    ("purpose", "since_asked"),
    [
        *((purpose, None) for purpose in ("ask", "remind", "release", "last_stop", "ease")),
        *(("supervisor", since) for since in (None, "eased", "reassigned")),
    ],
)
def test_no_cut_takes_the_instruction_the_end_the_link_or_part_of_a_word(purpose, since_asked, language):
    assert len(ADVICE) > 15
    for advice in ADVICE:
        notice = replace(LONG, first=ALERT._replace(advice=advice), since_asked=since_asked)
        text, worded = sms(notice, purpose, language)
        assert len(text) <= 320
        assert text.startswith(plain(worded.action)) and plain(worded.until) in text
        assert text.endswith(link_for(purpose) or worded.without_link)
        assert plain(worded.hazard).lower()[:13] in text.lower()
        words = set(re.findall(r"\w+", f"{LONG.name} {LONG.place} {worded.hazard}"))
        assert set(re.findall(r"(\w+)\.\.\.", text)) <= words


@pytest.mark.parametrize(
    ("controls", "said"),
    [
        ("Tied off", "Work only with these controls: Tied off."),
        ("Tied off at all times, " * 9 + "and no work at the edge", "Read all its controls before you work."),
    ],
)
def test_an_overrides_controls_are_given_whole_or_not_at_all(controls, said):
    verdict = replace(VERDICT, rulings=Rulings(override=OVERRIDE._replace(controls=controls)))
    text, _ = sms(replace(LONG, verdict=verdict), "override", "en")
    assert f"{said} Severe Thunderstorm Warning. Remplacement" in text


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("Exactly twenty chars", "Exactly twenty chars"),
        ("Toiture, pavillons A et B", "Toiture..."),
        ("Saint-Jean-sur-Richelieu", "Saint-Jean-sur..."),
        ("Rafales de 110\u00a0km/h au sol", "Rafales de..."),
        ("x" * 21, "x" * 17 + "..."),
    ],
)
def test_a_cut_falls_between_words(text, short):
    assert cut(text, 20) == short

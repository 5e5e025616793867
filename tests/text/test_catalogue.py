"""The catalogue holds the French of every sentence, and nothing else."""

import ast
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from jinja2 import Environment, nodes

from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.times import calendar_day, clock_time, hour_label

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "weatherwyze"


def entries(path):
    with path.open("rb") as file:
        return {Translatable(entry.id, entry.context): entry for entry in read_po(file) if entry.id}


FRENCH = entries(PACKAGE / "text" / "fr.po")


@pytest.mark.slow
def test_it_has_exactly_the_sentences_of_the_source_and_templates(tmp_path):
    extract = [sys.executable, "-m", "babel.messages.frontend", "-q", "extract", "-F", "pyproject.toml"]
    subprocess.run([*extract, "-o", tmp_path / "used.pot", "weatherwyze"], cwd=ROOT, check=True)
    assert entries(tmp_path / "used.pot").keys() == FRENCH.keys(), "run make catalogue"


def test_every_sentence_is_translated_with_the_same_blanks():
    def blanks(text):
        return sorted(blank for _, blank, _, _ in Formatter().parse(text) if blank is not None)

    for words, entry in FRENCH.items():
        assert entry.string and not entry.fuzzy, words
        assert (words.say("en"), words.say("fr")) == (entry.id, entry.string)
        assert blanks(entry.id) == blanks(entry.string), words


def test_no_sentence_says_safe():
    for entry in FRENCH.values():
        assert not re.search(r"\bsafe|sécur|\bsûr", f"{entry.id} {entry.string}", re.IGNORECASE)


def test_no_french_is_written_into_a_phrase():
    written = [
        f"{path.name}:{call.lineno}"
        for path in PACKAGE.rglob("*.py")
        if "Phrase(" in (source := path.read_text(encoding="utf-8"))
        for call in ast.walk(ast.parse(source))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "Phrase"
        if any(isinstance(french, ast.Constant) for french in call.args[1:])
    ]
    assert written == [], "use Translatable"


@pytest.mark.parametrize("path", sorted(PACKAGE.glob("**/templates/**/*.html")), ids=lambda path: path.name)
def test_a_template_has_no_words_outside_the_catalogue(path):
    classes = r"{% block layout %}.*?{% endblock %}"
    template = Environment().parse(re.sub(classes, "", path.read_text(encoding="utf-8")))
    html = " ".join(part.data for part in template.find_all(nodes.TemplateData))
    labels = re.findall(r'\s(?:alt|aria-label|placeholder|title)="([^"]*)"', html)
    text = re.sub(r'<code>.*?</code>|<[^>]*>|&\w+;|[\w-]+="[^"]*"|\bautofocus\b', " ", html)
    assert set(re.findall(r"[^\W\d]{2,}", " ".join([text, *labels]))) <= {"WeatherWyze", "Dynamics"}


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "Fri Jan 1|Mon Feb 1|Mon Mar 1|Thu Apr 1|Sat May 1|Tue Jun 1"),
        ("en", "Thu Jul 1|Sun Aug 1|Wed Sep 1|Fri Oct 1|Mon Nov 1|Wed Dec 1"),
        ("fr", "ven. 1 janv.|lun. 1 févr.|lun. 1 mars|jeu. 1 avr.|sam. 1 mai|mar. 1 juin"),
        ("fr", "jeu. 1 juill.|dim. 1 août|mer. 1 sept.|ven. 1 oct.|lun. 1 nov.|mer. 1 déc."),
    ],
)
def test_babel_names_the_days_and_months_as_expected(language, expected):
    firsts = (datetime(2027, month, 1, tzinfo=UTC) for month in range(1, 13))
    assert expected in "|".join(calendar_day(first, language) for first in firsts)


@pytest.mark.parametrize(
    ("hour", "minute", "expected"),
    [
        (0, 0, ["12 am", "12a", "0 h", "0"]),
        (9, 5, ["9:05 am", "9a", "9 h 05", "9"]),
        (12, 0, ["12 pm", "12p", "12 h", "12"]),
        (23, 30, ["11:30 pm", "11p", "23 h 30", "23"]),
    ],
)
def test_times_of_day(hour, minute, expected):
    local = datetime(2027, 1, 1, hour, minute, tzinfo=UTC)
    assert [say(local, language) for language in ("en", "fr") for say in (clock_time, hour_label)] == expected

"""Words a policy's keys and values for one reader."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from babel.numbers import get_decimal_symbol

from weatherwyze.domain.limits import RANK
from weatherwyze.domain.measures import LIMITABLE
from weatherwyze.domain.words import folded
from weatherwyze.policy.alert_table import EXPOSURES
from weatherwyze.policy.documents import Document, value_at
from weatherwyze.policy.problems import KeyPath
from weatherwyze.policy.values import DIRECTIONS, THRESHOLDS
from weatherwyze.text import phrases
from weatherwyze.text.catalogue import LOCALES
from weatherwyze.text.times import calendar_day, clock_time, zone_abbreviation
from weatherwyze.web import labels, policy_labels
from weatherwyze.web.visit import Visit

_QUANTITIES = {
    *THRESHOLDS,
    *DIRECTIONS,
    "height",
    "lookback",
    "rest",
    "stop_within",
    "caution_within",
    "wait",
}
_DEGREES = {"degF": "°F", "degC": "°C"}


@dataclass(frozen=True)
class Words:
    visit: Visit
    document: Document
    older: Document | None = None  # it names what the document no longer has

    def name(self, section: str, name: str) -> str:
        """Of a kind of work, a machine, a customer or an alert."""
        entry = value_at(self.document, (section, name)) or value_at(self.older, (section, name))
        keys = ("label_fr", "name_fr", "label") if self.visit.language == "fr" else ("label",)
        text = next(filter(None, (value_at(entry, (key,)) for key in keys)), name)
        return _initial(text) if section == "work" else text

    def entries(self, section: str) -> list[tuple[str, str]]:
        """Each key with its name, in the reader's alphabetical order."""
        named = ((key, self.name(section, key)) for key in self.document.get(section, ()))
        return sorted(named, key=lambda entry: folded(entry[1]).replace("é", "e"))

    def alerts(self) -> list[tuple[str, str]]:
        """The worst first."""
        rules = self.document["alerts"]
        return sorted(
            self.entries("alerts"),
            key=lambda entry: [-RANK[rules[entry[0]].get(column, "stop")] for column in EXPOSURES],
        )

    def measures(self) -> list[tuple[str, str]]:
        return [(measure.value, self.measure(measure)) for measure in LIMITABLE]

    def measure(self, measure: str) -> str:
        return _initial(self.visit.say(phrases.SUBJECT[measure])) if measure in phrases.SUBJECT else measure

    def key(self, key: str) -> str:
        return self.visit.say(policy_labels.KEY[key]) if key in policy_labels.KEY else key

    def place(self, path: KeyPath) -> list[str]:
        """From the whole to the part, as in Roofing, Gusts, Stop above."""
        match path:
            case ("work", name, "alerts", alert):
                return [self.name("work", name), self.name("alerts", alert)]
            case (section, name, "limits", measure, "steps", number, *keys):
                step = self.visit.gettext("Step {number}", number=int(number) + 1)
                return [self.name(section, name), self.measure(measure), step, *map(self.key, keys)]
            case (section, name, "limits", measure, *keys):
                return [self.name(section, name), self.measure(measure), *map(self.key, keys)]
            case ("work" | "equipment" | "customer" | "alerts" as section, name, *keys):
                return [self.name(section, name), *map(self.key, keys)]
            case (section, *keys) if section in policy_labels.SECTION:
                return [self.visit.say(policy_labels.SECTION[section]), *map(self.key, keys)]
        return list(path)

    def value(self, path: KeyPath, value: Any) -> str:
        key = key_at(path)
        if isinstance(value, dict):
            return self._limit(path, value) if len(path) == 4 else self.visit.gettext("In the policy")
        if key == "optional":
            return self.visit.gettext("Yes") if value else self.visit.gettext("No")
        if not value:
            unset = policy_labels.UNSET.get(key)
            return self.visit.say(unset) if unset else self.visit.gettext("Not set")
        if isinstance(value, list):
            return "; ".join(self.step(path, each) if key == "steps" else each for each in value)
        if key in _QUANTITIES:
            return self.quantity(value, path)
        if key == "default_work":
            return self.name("work", value)
        chosen = policy_labels.CHOICES.get(key, {}).get(value)
        return self.visit.say(chosen) if chosen else str(value)

    def quantity(self, written: str, path: KeyPath = ()) -> str:
        """In the unit that the policy wrote, since that is the figure on the plate."""
        number, _, unit = written.partition(" ")
        number = number.replace(".", get_decimal_symbol(LOCALES[self.visit.language]))
        is_index = path[3:4] == ("humidex",) and unit == "degC"
        return number if is_index else f"{number}\u00a0{self.unit(unit)}"

    def unit(self, unit: str) -> str:
        return (
            self.visit.say(policy_labels.UNIT[unit])
            if unit in policy_labels.UNIT
            else _DEGREES.get(unit, unit)
        )

    def edges(self, path: KeyPath, table: Document, prefix: str = "") -> str:
        """As in "above 35 mph". `prefix` picks a limit's level."""
        return ", ".join(
            self.visit.say(labels.DIRECTION[direction], value=self.quantity(table[prefix + direction], path))
            for direction in DIRECTIONS
            if prefix + direction in table
        )

    def step(self, path: KeyPath, step: Document) -> str:
        rest = step.get("rest") and self.visit.gettext(
            "Rest {time} in each hour.", time=self.quantity(step["rest"])
        )
        basis = f"({self.value(('basis',), step['basis'])})" if "basis" in step else ""
        asked = " ".join(filter(None, (rest, self.advice(step), basis)))
        return _initial(self.edges(path, step)) + self.visit.say(phrases.COLON) + asked

    def advice(self, table: Document, key: str = "advice") -> str:
        """Or any other text that a policy writes in both languages."""
        return str((self.visit.language == "fr" and table.get(f"{key}_fr")) or table.get(key, ""))

    def moment(self, moment: datetime) -> str:
        local, language = moment.astimezone(self.visit.zone), self.visit.language
        day = f"{calendar_day(local, language)} {local.year}"
        return f"{day}, {clock_time(local, language)} {zone_abbreviation(local, language)}"

    def _limit(self, path: KeyPath, limit: Document) -> str:
        parts = [f"{self.key(key)} {self.quantity(limit[key], path)}" for key in THRESHOLDS if key in limit]
        parts += [self.visit.gettext("optional")] if limit.get("optional") else []
        parts += [self.value(("country",), limit["country"])] if "country" in limit else []
        return "; ".join(parts)


def key_at(path: KeyPath) -> str:
    """The kind of value that a path holds. Empty where it ends in a name that a person chose."""
    match path:
        case ("work", _, "alerts", _):
            return "level"
        case ("work" | "equipment" | "customer" | "alerts", _) | ():
            return ""
    return path[-1]


def _initial(text: str) -> str:
    return text[:1].upper() + text[1:]

"""When in its day or night ECCC's text puts a hazard. Hours count from the midnight that starts the day."""

import re
from typing import NamedTuple

Hours = tuple[int, int]

DAYTIME, NIGHT = (6, 18), (18, 30)
MARGIN_HOURS = 1
# The clock times are those of ECCC's guide to its marine forecasts, except that "after midnight" lasts
# until morning. The first that matches counts.
_PARTS = {
    "(?:before|towards?|near|by) (?:morning|dawn)|late overnight": (27, 30),
    "overnight|after midnight": (24, 30),
    "(?:near |around )?midnight": (23, 25),
    "(?:near |around )?(?:noon|midday)": (11, 13),
    "late in the day": (15, 24),
    **{
        f"{when}(?:in the |this )?{name}": (start + first, start + last)
        for name, start in (("morning", 6), ("afternoon", 12), ("evening", 18))
        for when, first, last in (("early ", 0, 3), ("late ", 3, 6), ("", 0, 6))
    },
}
_HOURS = list(_PARTS.values())
_PART = re.compile(r"\b(?:" + "|".join(f"({words})" for words in _PARTS) + r")\b")
# A day's text can run on to midnight, and a night's can begin at its issue in the late afternoon.
_REACH = {DAYTIME: (6, 24), NIGHT: (15, 30)}
_JOINT = re.compile(
    r"\b((?:then )?changing to|then to|then|followed by|becoming|except|(?<!mixed )with|and(?= fog| risk))\b"
)
_CHANGES = ("changing to", "then changing to", "then to")
_SEQUELS = (*_CHANGES, "then", "followed by", "becoming")
_BEGINS, _ENDS = {"beginning", "developing", "starting"}, {"ending", "dissipating", "until"}
_ASIDE = re.compile("at times|mixed with|and (local )?blowing")
# Any other word after a hazard may change what the time means, as "easing" would.
_UNDERSTOOD = re.compile(
    "and|or|again|a|few|periods|of|local|light|heavy|wet|severe|at|times|mixed|with|freezing|blowing|rain|"
    "drizzle|showers?|snow|flurries|squalls|ice|pellets|hail|thunder(?:storm|shower)s?|fog|patches|conditions|"
    + "|".join(sorted(_BEGINS | _ENDS))
)


class Clause(NamedTuple):
    text: str
    joint: str = ""  # the words that join it to the clause before
    before: str = ""  # that clause
    changes_to: str = ""  # the clause after, if this one changes to it
    follows_a_change: bool = False  # so a time in it says when it begins


def clauses(sentence: str) -> list[Clause]:
    pieces = ["", "", *_JOINT.split(sentence), "", ""]
    found: list[Clause] = []
    for i in range(2, len(pieces) - 2, 2):
        joint, changes_to = pieces[i - 1], pieces[i + 2] if pieces[i + 1] in _CHANGES else ""
        follows = joint in _SEQUELS or (joint == "with" and bool(found) and found[-1].follows_a_change)
        found.append(Clause(pieces[i], joint, pieces[i - 2], changes_to, follows))
    return found


class _Time(NamedTuple):
    hours: Hours
    verb: str  # the last of _BEGINS or _ENDS before it, if any


def hours_of(clause: Clause, position: int, period: Hours) -> Hours:
    """The hours of the hazard whose name ends at `position`. The whole period, unless the words are clear."""
    rest = clause.text[position:]
    times = _times(rest)
    if not all(map(_UNDERSTOOD.fullmatch, _PART.sub("", rest).replace(",", " ").split())):
        return period
    if times and not times[0].verb:
        if clause.follows_a_change:
            times = [time._replace(verb=time.verb or "beginning") for time in times]
        elif _ASIDE.search(rest):  # in "snow at times heavy near noon", only the heavy snow is timed
            times = []
    if not times and clause.joint == "then":  # it cannot begin before what it follows
        times = [time._replace(verb="beginning") for time in _times(clause.before)[:1]]
    if clause.changes_to:
        change = _times(clause.changes_to)[:1]
        if change and not change[0].verb:
            times = [*times, change[0]._replace(verb="ending")]
        elif times:
            times = [*times, _Time(period, "ending")]
    reach = _REACH[period]
    if not times or not all(reach[0] <= start and end <= reach[1] for (start, end), _ in times):
        return period
    first, last = min(time.hours[0] for time in times), max(time.hours[1] for time in times)
    earliest, latest = min(first, period[0]), max(last, period[1])
    return (
        earliest if times[0].verb in _ENDS else max(earliest, first - MARGIN_HOURS),
        latest if times[-1].verb in _BEGINS else min(latest, last + MARGIN_HOURS),
    )


def has_time(clause: Clause) -> bool:
    return bool(_PART.search(clause.text))


def _times(text: str) -> list[_Time]:
    found = []
    for part in _PART.finditer(text):
        verbs = [word for word in text[: part.start()].split() if word in _BEGINS or word in _ENDS]
        found.append(_Time(_HOURS[(part.lastindex or 1) - 1], verbs[-1] if verbs else ""))
    return found

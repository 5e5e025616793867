"""The crews: how each can be reached, and what it does with a message."""

from itertools import product
from typing import NamedTuple

BAD = "+1999"  # the gateway refuses numbers that begin so


class Crew(NamedTuple):
    name: str
    habit: str
    phone: str | None
    supervisor_phone: str | None

    @property
    def can_be_texted(self):
        return bool(self.phone) and not self.phone.startswith(BAD)


def _number(kind, line):
    return {"no number": None, "bad number": f"{BAD}555{line:04}"}.get(kind, f"+1313555{line:04}")


# A crew that is "phoned" ignores its messages, and picks up when a dispatcher calls.
_HABITS = ("silent", "answers", "answers", "silent", "answers", "phoned", "bad number", "no number")
_SUPERVISORS = ("good number", "bad number", "good number", "no number")
CREWS = tuple(
    Crew(f"Crew {n}", habit, _number(habit, 100 + n), _number(supervisor, 150 + n))
    for n, (supervisor, habit) in enumerate(product(_SUPERVISORS, _HABITS))
)
BY_NAME = {crew.name: crew for crew in CREWS}
BY_PHONE = {crew.phone: crew for crew in CREWS if crew.phone}

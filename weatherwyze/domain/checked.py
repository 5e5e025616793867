"""A verdict together with its inputs, for the evidence and the notices."""

from typing import NamedTuple

from weatherwyze.domain.body import Body
from weatherwyze.domain.judge import Weather
from weatherwyze.domain.question import Question
from weatherwyze.domain.verdict import Verdict


class Checked(NamedTuple):
    """A verdict with all that it was made from: `judge` gives it again from these."""

    verdict: Verdict
    question: Question
    weather: Weather
    earlier: Verdict | None
    bodies: tuple[Body, ...]
    due: bool = False  # a fetch could bring something newer, alert lists aside

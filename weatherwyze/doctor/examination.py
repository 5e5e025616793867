"""Runs the examinations side by side, so that one which fails or hangs hides no other."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from threading import Thread
from typing import Literal, NamedTuple

from weatherwyze.feeds.deadline import Deadline
from weatherwyze.settings import SettingsError

Outcome = Literal["ok", "warning", "failed", "not set up"]

SECONDS = 25.0  # for all of them together


class Finding(NamedTuple):
    subject: str
    outcome: Outcome
    detail: str
    advice: str = ""


class Examination(Thread):
    """It has a thread and an event loop to itself, so `findings` may block."""

    def __init__(self, subject: str, findings: AsyncIterator[Finding], advice: str) -> None:
        """`advice` is for when it hangs, or fails in a way that it did not foresee."""
        super().__init__(daemon=True)
        self._subject, self._findings, self._advice = subject, findings, advice
        self._found: list[Finding] = []
        self._has_ended = False  # its thread may live on, waiting for a request that was given up

    def run(self) -> None:
        asyncio.run(self._collect())

    def found_by(self, deadline: Deadline) -> list[Finding]:
        self.join(deadline.left)
        if self._has_ended:
            return self._found
        return [*self._found, self._failure(f"no answer within {SECONDS:.0f} s")]

    async def _collect(self) -> None:
        try:
            async for finding in self._findings:
                self._found.append(finding)
        except SettingsError as error:
            self._found.append(Finding(self._subject, "failed", str(error)))
        except Exception as error:  # only its type is shown, since its text may quote a secret
            self._found.append(self._failure(f"it could not be tried ({type(error).__name__})"))
        self._has_ended = True

    def _failure(self, detail: str) -> Finding:
        return Finding(self._subject, "failed", detail, self._advice)


def findings_of(examinations: Sequence[Examination]) -> Iterator[Finding]:
    deadline = Deadline(SECONDS)
    for examination in examinations:
        examination.start()
    for examination in examinations:
        yield from examination.found_by(deadline)


def already(*findings: Finding) -> Examination:
    """For what is known without trying anything."""

    async def known() -> AsyncIterator[Finding]:
        for finding in findings:
            yield finding

    return Examination(findings[0].subject, known(), "")

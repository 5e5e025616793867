"""Tells crews of a Stop from memory, for when no call can be saved. With no call, there is no link."""

import asyncio
from time import monotonic
from typing import NamedTuple

import structlog

from weatherwyze.answering.gateways import Gateway, load_gateways
from weatherwyze.answering.sender import MOST_ATTEMPTS, speaker_to
from weatherwyze.notifying.delivery import backoff
from weatherwyze.people.crews import Crew
from weatherwyze.settings import Settings
from weatherwyze.text.crew_messages import crew_message, with_link
from weatherwyze.text.messages import Message
from weatherwyze.text.notices import BookingNotice

log = structlog.get_logger(__name__)


class _Waiting(NamedTuple):
    gateway: Gateway
    address: str
    message: Message
    attempts: int = 0
    due: float = 0  # by the monotonic clock


class DirectToCrews:
    def __init__(self, settings: Settings, *, invented: bool) -> None:
        self._settings, self.gateways = settings, load_gateways(settings, invented=invented)
        self._waiting: list[_Waiting] = []

    def add(self, notice: BookingNotice, crew: Crew) -> None:
        worded = crew_message(speaker_to(crew, notice, self._settings), notice, "ask")
        for gateway in self.gateways:
            as_sms = gateway.medium == "sms"
            if address := crew.phone if as_sms else crew.email:
                self._waiting.append(_Waiting(gateway, address, with_link(worded, "", as_sms=as_sms)))

    async def send_due(self) -> None:
        """A refused message is tried for some minutes. No answer or easing could withdraw it."""
        now = monotonic()
        due = [each for each in self._waiting if each.due <= now]
        self._waiting = [each for each in self._waiting if each.due > now]
        taken = await asyncio.gather(*(each.gateway.send(each.address, each.message) for each in due))
        if failed := [each for each, sent in zip(due, taken, strict=True) if not sent]:
            log.warning("crew_messages_not_taken", count=len(failed))
            self._waiting += [
                each._replace(attempts=attempts, due=monotonic() + backoff(attempts).total_seconds())
                for each in failed
                if (attempts := each.attempts + 1) < MOST_ATTEMPTS
            ]

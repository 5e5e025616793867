"""Whether a Stop would reach anybody. apprise cannot try an address without sending, so that is asked for."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

from weatherwyze.answering.gateways import Medium, load_gateways, media_in_use
from weatherwyze.doctor.environment import usable, variable
from weatherwyze.doctor.examination import Examination, Finding, already
from weatherwyze.notifying.channels import Channel, NotifySettings, read_channels
from weatherwyze.people.crew_details import crew_from
from weatherwyze.settings import Settings, SettingsError
from weatherwyze.text.messages import trial_message

_GATEWAYS: dict[Medium, tuple[str, str]] = {
    "sms": ("SMS gateway", "NUMBER"),
    "email": ("E-mail gateway", "ADDRESS"),
}
_UNSENT = "its address is well formed, but nothing was sent"


class Recipient(NamedTuple):
    medium: Medium
    address: str

    @classmethod
    def read(cls, typed: str) -> "Recipient":
        """Raises ValueError for what a crew could not have as its phone or e-mail address."""
        crew = crew_from({"name": "Test", "email" if "@" in typed else "phone": typed})
        if not (address := crew.email or crew.phone):
            raise ValueError("give a phone number or an e-mail address")
        return cls("email" if crew.email else "sms", address)


def examine_channels(settings: Settings, *, send: bool) -> list[Examination]:
    channels, problems = read_channels(usable(NotifySettings))
    examinations = [already(Finding("Channels", "failed", problem)) for problem in problems]
    examinations += [_channel(channel, settings, send=send) for channel in channels]
    if not problems and all(channel.territory for channel in channels):
        outside = " outside the territories that have one" if channels else ""
        detail = f"dispatch has no channel, so it is sent no Stop{outside}"
        advice = "Set WEATHERWYZE_NOTIFY_URLS to one or more apprise addresses."
        examinations.append(already(Finding("Channels", "warning", detail, advice)))
    return examinations


def _channel(channel: Channel, settings: Settings, *, send: bool) -> Examination:
    subject = f"Channel {channel.label}" + (f", for {channel.territory}" if channel.territory else "")
    if not send:
        return already(Finding(subject, "warning", _UNSENT, "Add --send to send it a test message."))
    setting = variable("territory_urls" if channel.territory else "notify_urls")
    return _sending(subject, partial(channel.send, trial_message(settings.language)), setting)


def examine_gateways(settings: Settings, recipients: Sequence[Recipient]) -> list[Examination]:
    examinations = []
    for medium in _GATEWAYS:
        examinations += _gateway(medium, settings, [to.address for to in recipients if to.medium == medium])
    if not media_in_use(settings):
        detail = "there is none, so no crew or supervisor is sent a Stop"
        advice = "Set WEATHERWYZE_SMS_URL or WEATHERWYZE_EMAIL_URL to an apprise address with {to} in it."
        examinations.append(already(Finding("Gateways", "warning", detail, advice)))
    return examinations


def _gateway(medium: Medium, settings: Settings, addresses: Sequence[str]) -> list[Examination]:
    (subject, placeholder), setting = _GATEWAYS[medium], variable(f"{medium}_url")
    alone = settings.model_copy(update={f"{other}_url": None for other in _GATEWAYS if other != medium})
    try:
        gateways = load_gateways(alone)
    except SettingsError as error:
        return [already(Finding(subject, "failed", str(error)))]
    if not gateways:
        return [already(Finding(subject, "failed" if addresses else "not set up", f"{setting} is not set"))]
    if not addresses:
        return [already(Finding(subject, "warning", _UNSENT, f"Add --to {placeholder}, with your own."))]
    send, message = gateways[0].send, trial_message(settings.language)
    return [_sending(f"{subject}, to {to}", partial(send, to, message), setting) for to in addresses]


def _sending(subject: str, send: Callable[[], Awaitable[bool]], setting: str) -> Examination:
    advice = f"Check its address and credentials in {setting}, and that this machine can reach it."

    async def findings() -> AsyncIterator[Finding]:
        if await send():
            yield Finding(subject, "ok", "it took a test message; see that it arrived")
        else:
            yield Finding(subject, "failed", "it refused the test message or did not answer", advice)

    return Examination(subject, findings(), advice)

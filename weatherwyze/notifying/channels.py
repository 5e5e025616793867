"""Dispatch's channels, and each territory's, reached through apprise."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Annotated

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType
from apprise.utils.parse import parse_urls
from pydantic import Json, SecretStr
from pydantic_settings import NoDecode

from weatherwyze.domain.words import folded
from weatherwyze.settings import FromEnvironment, SettingsError
from weatherwyze.text.messages import Message

TIMEOUT_SECONDS = 30
# A send that was given up keeps its thread until it ends, and a Stop must still find one.
THREADS_PER_SEND = 4
_TYPES = {"stop": NotifyType.FAILURE, "warning": NotifyType.WARNING, "news": NotifyType.INFO}


class NotifySettings(FromEnvironment):
    notify_urls: SecretStr = SecretStr("")
    territory_urls: Annotated[Json[dict[str, SecretStr]] | None, NoDecode] = None


class Channel:
    def __init__(
        self, service: NotifyBase, label: str, label_by_place: str, territory: str | None = None
    ) -> None:
        self.label = label
        self.label_by_place = label_by_place  # as version 0.1.0 stored it: "slack", "slack-2"
        self.territory = territory  # folded; None for a channel that gets everything
        self.room: int = service.body_maxlen  # in characters, for the title and the body together
        self._service = service
        # Its own, so that a channel that hangs takes no thread from the database or another channel.
        # It sends two at once: a Stop does not wait for a slow Caution.
        self._threads = ThreadPoolExecutor(2 * THREADS_PER_SEND, f"notify-{label}")

    async def send(self, message: Message) -> bool:
        """Whether the service took it."""
        return await send_in(self._threads, lambda: notify(self._service, message))


def service_at(url: str) -> NotifyBase | None:
    """None for an address that apprise cannot use."""
    # Given a deadline of its own, apprise would put every send through one pool of about six threads.
    service = Apprise.instantiate(url, asset=AppriseAsset(service_timeout=0))
    return service if isinstance(service, NotifyBase) and service.enabled else None


async def send_in(threads: ThreadPoolExecutor, send: Callable[[], bool]) -> bool:
    """Whether the message was taken in time."""
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            return await asyncio.get_running_loop().run_in_executor(threads, send)
    except TimeoutError:
        return False


def notify(service: NotifyBase, message: Message) -> bool:
    # With apprise's own 4 seconds, a slow service takes each message and is sent it again.
    service.socket_connect_timeout = service.socket_read_timeout = TIMEOUT_SECONDS
    # Markdown runs single lines together.
    line_end = "\n\n" if service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN else "\n"
    # Declared as text, it is escaped for every service that reads markup.
    result = Apprise(service).notify(
        line_end.join(message.lines),
        message.title,
        _TYPES[message.tone],
        body_format=NotifyFormat.TEXT,
    )
    return bool(result)


def load_channels() -> list[Channel]:
    """Raises SettingsError for an address that apprise cannot use, without quoting it."""
    channels, problems = read_channels(NotifySettings.load())
    if problems:
        raise SettingsError("\n".join(problems))
    return channels


def read_channels(settings: NotifySettings) -> tuple[list[Channel], list[str]]:
    """Those that apprise can use, and what is wrong with each of the others."""
    channels, problems = _channels_of(settings.notify_urls, "WEATHERWYZE_NOTIFY_URLS", None)
    for name, urls in (settings.territory_urls or {}).items():
        setting = f"WEATHERWYZE_TERRITORY_URLS, for {name}"
        own, wrong = _channels_of(urls, setting, folded(name))
        channels += own
        problems += wrong if own or wrong else [f"{setting}: there is no apprise address."]
    return channels, problems


def _channels_of(listed: SecretStr, setting: str, territory: str | None) -> tuple[list[Channel], list[str]]:
    urls: list[str] = parse_urls(listed.get_secret_value())  # type: ignore[no-untyped-call]
    services: dict[str, tuple[NotifyBase, str]] = {}
    by_place: dict[str, str] = {}
    kinds, problems = Counter[str](), []
    for position, url in enumerate(urls, 1):
        if (service := service_at(url)) is None:
            problems.append(
                f"{setting}: address {position} of {len(urls)} is of no use to apprise. "
                "Check its scheme and its parts; for Teams, paste the workflow's whole URL."
            )
            continue
        kind = type(service).__name__.removeprefix("Notify").lower()
        kinds[kind] += 1
        masked: str = service.url(privacy=True)  # type: ignore[no-untyped-call]
        services[url] = service, f"{kind}-{_digest(masked + (territory or ''))}"
        by_place.setdefault(url, kind if kinds[kind] == 1 else f"{kind}-{kinds[kind]}")
    channels = []
    for url, (service, label) in services.items():
        # Addresses that differ only in a secret are numbered in alphabetical order.
        twins = sum(other < url and theirs == label for other, (_, theirs) in services.items())
        channels.append(
            Channel(service, f"{label}-{twins + 1}" if twins else label, by_place[url], territory)
        )
    return channels, problems


@cache
def _digest(masked_address: str) -> str:
    """apprise has masked the secrets that it knows of. A path may hold another, so this is slow and short."""
    return hashlib.scrypt(masked_address.encode(), salt=b"weatherwyze", n=2**14, r=8, p=1, dklen=4).hex()


def kind_of(label: str) -> str:
    return label.partition("-")[0]

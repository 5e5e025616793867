"""The channels of WEATHERWYZE_NOTIFY_URLS, reached through apprise."""

import asyncio
import hashlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from apprise import Apprise, NotifyBase, NotifyFormat, NotifyType
from apprise.utils.parse import parse_urls
from pydantic import SecretStr

from weatherwyze.settings import FromEnvironment, SettingsError
from weatherwyze.text.messages import Message

TIMEOUT_SECONDS = 30
_TYPES = {"stop": NotifyType.FAILURE, "warning": NotifyType.WARNING, "news": NotifyType.INFO}


class NotifySettings(FromEnvironment):
    notify_urls: SecretStr = SecretStr("")


class Channel:
    def __init__(self, service: NotifyBase, label: str, label_by_place: str) -> None:
        self.label = label
        self.label_by_place = label_by_place  # as version 0.1.0 stored it: "slack", "slack-2"
        # With apprise's own 4 seconds, a slow service takes each message and is sent it again.
        service.socket_connect_timeout = service.socket_read_timeout = TIMEOUT_SECONDS
        self.room: int = service.body_maxlen  # in characters, for the title and the body together
        self._apprise = Apprise(service)
        # Markdown runs single lines together.
        self._line_end = (
            "\n\n" if service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN else "\n"
        )
        # Its own, so that a channel that hangs takes no thread from the database or another channel.
        self._thread = ThreadPoolExecutor(1, f"notify-{label}")

    async def send(self, message: Message) -> bool:
        """Whether the service took it."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._send, message)

    def _send(self, message: Message) -> bool:
        # Declared as text, it is escaped for every service that reads markup.
        result = self._apprise.notify(
            self._line_end.join(message.lines),
            message.title,
            _TYPES[message.tone],
            body_format=NotifyFormat.TEXT,
            timeout=TIMEOUT_SECONDS,
        )
        return bool(result)


def load_channels() -> list[Channel]:
    """Raises SettingsError for an address that apprise cannot use, without quoting it."""
    listed = NotifySettings.load().notify_urls.get_secret_value()
    urls: list[str] = parse_urls(listed)  # type: ignore[no-untyped-call]
    services: dict[str, tuple[NotifyBase, str]] = {}
    by_place: dict[str, str] = {}
    kinds = Counter[str]()
    for position, url in enumerate(urls, 1):
        service = Apprise.instantiate(url)
        if not isinstance(service, NotifyBase) or not service.enabled:
            raise SettingsError(
                f"WEATHERWYZE_NOTIFY_URLS: address {position} of {len(urls)} is of no use to apprise. "
                "Check its scheme and its parts; for Teams, paste the workflow's whole URL."
            )
        kind = type(service).__name__.removeprefix("Notify").lower()
        kinds[kind] += 1
        masked: str = service.url(privacy=True)  # type: ignore[no-untyped-call]
        services[url] = service, f"{kind}-{_digest(masked)}"
        by_place.setdefault(url, kind if kinds[kind] == 1 else f"{kind}-{kinds[kind]}")
    channels = []
    for url, (service, label) in services.items():
        # Addresses that differ only in a secret are numbered in alphabetical order.
        twins = sum(other < url and theirs == label for other, (_, theirs) in services.items())
        channels.append(Channel(service, f"{label}-{twins + 1}" if twins else label, by_place[url]))
    return channels


@cache
def _digest(masked_address: str) -> str:
    """apprise has masked the secrets that it knows of. A path may hold another, so this is slow and short."""
    return hashlib.scrypt(masked_address.encode(), salt=b"weatherwyze", n=2**14, r=8, p=1, dklen=4).hex()


def kind_of(label: str) -> str:
    return label.partition("-")[0]

"""The channels of WEATHERWYZE_NOTIFY_URLS, reached through apprise."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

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
    def __init__(self, label: str, service: NotifyBase) -> None:
        self.label = label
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
    channels, seen = [], Counter[str]()
    urls = parse_urls(NotifySettings.load().notify_urls.get_secret_value())  # type: ignore[no-untyped-call]
    for position, url in enumerate(urls, 1):
        service = Apprise.instantiate(url)
        if not isinstance(service, NotifyBase) or not service.enabled:
            raise SettingsError(
                f"WEATHERWYZE_NOTIFY_URLS: address {position} of {len(urls)} is of no use to apprise. "
                "Check its scheme and its parts; Teams is workflows://."
            )
        # A digest of the address would tell channels apart better, but a password could be guessed
        # from it, and mending a dead address would strand the messages that wait for it.
        kind = type(service).__name__.removeprefix("Notify").lower()
        seen[kind] += 1
        channels.append(Channel(kind if seen[kind] == 1 else f"{kind}-{seen[kind]}", service))
    return channels

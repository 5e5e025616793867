"""The SMS and e-mail gateways of the settings, reached through apprise."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal
from urllib.parse import quote

from apprise import NotifyBase
from apprise.common import OverflowMode

from weatherwyze.notifying.channels import THREADS_PER_SEND, notify, send_in, service_at
from weatherwyze.settings import Settings, SettingsError
from weatherwyze.text.messages import Message

Medium = Literal["sms", "email"]

# Sends at once. Twilio allows 100, and mail servers far fewer.
_WIDTH: dict[Medium, int] = {"sms": 64, "email": 16}
_EXAMPLE: dict[Medium, str] = {"sms": "+13135550100", "email": "crew@example.com"}
_RECIPIENT = "{to}"


def media_in_use(settings: Settings) -> dict[Medium, str]:
    """Each with its apprise address."""
    given = (settings.sms_url, settings.email_url)
    return {medium: url.get_secret_value() for medium, url in zip(_WIDTH, given, strict=True) if url}


class Gateway:
    def __init__(self, medium: Medium, url: str) -> None:
        self.medium, self.width, self._url = medium, _WIDTH[medium], url
        # Its own, so that a mail server that hangs takes no thread from the SMS.
        self._threads = ThreadPoolExecutor(self.width * THREADS_PER_SEND, f"gateway-{medium}")

    async def send(self, address: str, message: Message) -> bool:
        """Whether the gateway took it."""
        return await send_in(self._threads, lambda: self._send(address, message))

    def _send(self, address: str, message: Message) -> bool:
        service = self.service_for(address)
        return service is not None and notify(service, message)

    def service_for(self, address: str) -> NotifyBase | None:
        service = service_at(self._url.replace(_RECIPIENT, quote(address, safe="")))
        if service is None:
            return None
        service.overflow_mode = OverflowMode.UPSTREAM  # a cut or a split would break the link
        # apprise drops a recipient that it cannot read, and then writes to the sender as if all were well.
        targets = getattr(service, "targets", None)
        wanted = address.casefold() if self.medium == "email" else address[-10:]
        return service if targets is None or wanted in str(targets).casefold() else None


class InventedGateway(Gateway):
    """The demo's, which sends nothing. Its page reads the messages from the booking's acts."""

    async def send(self, address: str, message: Message) -> bool:
        return True


def load_gateways(settings: Settings, *, invented: bool = False) -> list[Gateway]:
    """Raises SettingsError for an address that apprise cannot use, without quoting it."""
    if invented:
        return [InventedGateway(medium, "") for medium in media_in_use(settings)]
    gateways = []
    for medium, url in media_in_use(settings).items():
        gateways.append(gateway := Gateway(medium, url))
        if _RECIPIENT not in url or not gateway.service_for(_EXAMPLE[medium]):
            raise SettingsError(
                f"WEATHERWYZE_{medium.upper()}_URL must be one apprise address, with {_RECIPIENT} where the "
                "recipient goes. Check its scheme and its parts."
            )
    return gateways

"""weatherwyze notify"""

import asyncio
from collections.abc import Awaitable
from typing import Annotated

import typer

from weatherwyze.cli.terminal import fail, refusing

app = typer.Typer(help="Try the notification channels and gateways.", no_args_is_help=True)


@app.command()
def test(
    to: Annotated[
        str | None, typer.Option(help="A phone or an e-mail address, to try its gateway instead.")
    ] = None,
) -> None:
    """Send a test message to each of dispatch's channels, in order. Exits 1 if any fails."""
    with refusing(ValueError):
        sends = _to_a_person(to) if to else _to_the_channels()

    async def send_all() -> list[bool]:
        return await asyncio.gather(*sends.values())

    taken = asyncio.run(send_all())
    for label, sent in zip(sends, taken, strict=True):
        typer.echo(f"{label}: {'sent' if sent else 'FAILED: it refused the message or did not answer'}")
    if not all(taken):
        raise typer.Exit(1)


def _to_the_channels() -> dict[str, Awaitable[bool]]:
    from weatherwyze.notifying import load_channels
    from weatherwyze.settings import Settings
    from weatherwyze.text.messages import trial_message

    channels, message = load_channels(), trial_message(Settings.load().language)
    if not channels:
        raise fail("WEATHERWYZE_NOTIFY_URLS is not set. Give it one or more apprise addresses.")
    return {channel.label: channel.send(message) for channel in channels}


def _to_a_person(to: str) -> dict[str, Awaitable[bool]]:
    from weatherwyze.answering.gateways import load_gateways
    from weatherwyze.doctor.messages import Recipient
    from weatherwyze.settings import Settings
    from weatherwyze.text.messages import trial_message

    settings, (medium, address) = Settings.load(), Recipient.read(to)
    for gateway in load_gateways(settings):
        if gateway.medium == medium:
            return {medium: gateway.send(address, trial_message(settings.language))}
    raise fail(f"WEATHERWYZE_{medium.upper()}_URL is not set. Give it an apprise address with {{to}} in it.")

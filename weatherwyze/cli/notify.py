"""weatherwyze notify"""

import asyncio

import typer

from weatherwyze.cli.terminal import fail, refusing

app = typer.Typer(help="Try the notification channels.", no_args_is_help=True)


@app.command()
def test() -> None:
    """Send a test message to each channel in WEATHERWYZE_NOTIFY_URLS, in order. Exits 1 if any fails."""
    from weatherwyze.notifying import load_channels
    from weatherwyze.settings import Settings
    from weatherwyze.text.messages import trial_message

    with refusing():
        channels, message = load_channels(), trial_message(Settings.load().language)
    if not channels:
        raise fail("WEATHERWYZE_NOTIFY_URLS is not set. Give it one or more apprise addresses.")

    async def send_all() -> list[bool]:
        return await asyncio.gather(*(channel.send(message) for channel in channels))

    taken = asyncio.run(send_all())
    for channel, sent in zip(channels, taken, strict=True):
        typer.echo(
            f"{channel.label}: {'sent' if sent else 'FAILED: it refused the message or did not answer'}"
        )
    if not all(taken):
        raise typer.Exit(1)

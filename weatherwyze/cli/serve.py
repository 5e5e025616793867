"""weatherwyze serve"""

from typing import Annotated

import typer

from weatherwyze.cli.terminal import console, refusing

Port = Annotated[int, typer.Option(min=0, max=65535)]


def serve(
    port: Port = 8000,
    host: Annotated[str, typer.Option(help="Use 0.0.0.0 only behind a TLS proxy.")] = "127.0.0.1",
) -> None:
    """Start the service: the REST API, the board, and the watch over every booking."""
    import structlog

    from weatherwyze.bootstrap import open_checker, open_service
    from weatherwyze.cli.server import listen, run_server
    from weatherwyze.db.database import DatabaseError
    from weatherwyze.policy.load import load_policy
    from weatherwyze.policy.protections import lacking
    from weatherwyze.settings import Settings
    from weatherwyze.watching.background import check_background_settings
    from weatherwyze.web.settings import WebSettings

    with refusing(DatabaseError):
        settings = Settings.load()
        check_background_settings()
        WebSettings.load()
        # The service takes up the signed revision itself, once it has migrated the database.
        service = open_service(settings, open_checker(settings, policy=load_policy(settings.policy)))
    for protection in lacking(service.policy) if settings.policy else ():
        structlog.get_logger().warning("policy_lacks_a_protection", lacks=protection)
    listener = listen(host, port)
    out = console()
    if key := service.keys.ensure_one():
        out.print(
            f"No key was configured, so here is an admin key. It is shown only once:\n\n  {key}\n",
            soft_wrap=True,
        )
    if not settings.contact:
        out.print(
            "Set WEATHERWYZE_CONTACT to your e-mail address: the weather services ask for one.",
            soft_wrap=True,
        )
    out.print(
        f"WeatherWyze is at http://{host}:{listener.getsockname()[1]}/ (API docs at /docs)", soft_wrap=True
    )
    run_server(service, listener)

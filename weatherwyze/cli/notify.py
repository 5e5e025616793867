"""weatherwyze notify"""

import typer

app = typer.Typer(help="Try the notification channels.", no_args_is_help=True)

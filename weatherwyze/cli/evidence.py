"""weatherwyze evidence"""

import typer

app = typer.Typer(help="Export, replay and prune the evidence.", no_args_is_help=True)

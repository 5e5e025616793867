"""weatherwyze dataverse"""

import typer

app = typer.Typer(help="Connect a Dynamics 365 tenant.", no_args_is_help=True)

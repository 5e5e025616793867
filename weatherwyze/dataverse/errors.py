"""What can go wrong between WeatherWyze and a tenant."""


class DataverseError(Exception):
    """The message names the cause, and holds no secret."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # of the HTTP reply, when there was one


def cause_of(error: Exception) -> str:
    """Fit to store: any other error's message might hold anything."""
    return str(error) if isinstance(error, DataverseError) else "an internal error; see the log"

"""What can go wrong between WeatherWyze and a tenant."""


class DataverseError(Exception):
    """The message names the cause, and holds no secret."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # of the HTTP reply, when there was one

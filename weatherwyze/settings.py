"""Settings, from WEATHERWYZE_* environment variables."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, SecretStr, UrlConstraints, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

PREFIX = "WEATHERWYZE_"


class SettingsError(ValueError):
    """The message names the variable, and never its value."""


class FromEnvironment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    @classmethod
    def load(cls, **instead: Any) -> Self:
        """`instead` are values that replace the environment's."""
        try:
            return cls(**instead)
        except ValidationError as error:
            problems = (
                f"{PREFIX}{str(e['loc'][0]).upper()}: {e['msg']}" if e["loc"] else e["msg"]
                for e in error.errors()
            )
            raise SettingsError("\n".join(problems)) from None


def _default_database() -> SecretStr:
    return SecretStr(f"sqlite:///{user_data_path('weatherwyze', appauthor=False) / 'weatherwyze.db'}")


class Settings(FromEnvironment):
    api_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    database_url: SecretStr = Field(default_factory=_default_database)
    policy: Path | None = None
    # It goes into a header, so it is printable ASCII.
    contact: str = Field("", pattern=r"^[ -~]*$", max_length=200)
    # Of stored summaries, messages and tiles. Units are the site's unless set.
    language: Literal["en", "fr"] = "en"
    units: Literal["us", "metric"] | None = None
    # Where people reach the service. The limit leaves an SMS room for more than its link.
    public_url: Annotated[HttpUrl, UrlConstraints(max_length=100)] | None = None
    # apprise addresses, with {to} for one person's number or address.
    sms_url: SecretStr | None = None
    email_url: SecretStr | None = None
    escalate_after: float = Field(300, gt=0, le=1800)  # seconds
    nws_url: HttpUrl = HttpUrl("https://api.weather.gov")
    eccc_url: HttpUrl = HttpUrl("https://api.weather.gc.ca")
    geomet_url: HttpUrl = HttpUrl("https://geo.weather.gc.ca/geomet")
    glm_east_url: HttpUrl = HttpUrl("https://noaa-goes19.s3.amazonaws.com")
    glm_west_url: HttpUrl = HttpUrl("https://noaa-goes18.s3.amazonaws.com")
    metar_url: HttpUrl = HttpUrl("https://aviationweather.gov/data/cache/metars.cache.xml.gz")
    lightning: bool = True  # the satellites' files are large for a metered connection
    requests_per_second: Annotated[float, Field(gt=0)] | None = None
    eccc_requests_per_day: int = Field(86_000, ge=0)

    def link(self, path: str) -> str:
        """Empty when no public address is set."""
        return str(self.public_url).rstrip("/") + path if self.public_url else ""

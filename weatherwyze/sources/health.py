"""How each source has been answering, for readiness, metrics and banners."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Feed(StrEnum):
    NWS_ALERTS = "nws_alerts"
    NWS_FORECASTS = "nws_forecasts"
    ECCC_ALERTS = "eccc_alerts"
    ECCC_CITIES = "eccc_cities"
    ECCC_MODELS = "eccc_models"


@dataclass(slots=True)
class Health:
    requests: int = 0  # sent, retries included
    failures: int = 0  # look-ups that gave nothing usable, after their retries
    last_success: datetime | None = None
    failing_since: datetime | None = None  # the first failure since the last success
    last_failure: datetime | None = None
    last_error: str = ""

    def succeeded(self, now: datetime) -> None:
        self.last_success, self.failing_since = now, None

    def failed(self, now: datetime, error: str) -> None:
        self.failures += 1
        self.failing_since = self.failing_since or now
        self.last_failure, self.last_error = now, error

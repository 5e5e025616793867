"""The fields by which a request fits the limits to its job."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from weatherwyze.checking.tailoring import LONGEST_NAME, Tailoring


class TailoredRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    height: Annotated[str, Field(max_length=40)] | None = None
    """Of the work above the ground, with its unit: `200 ft` or `60 m`. Wind is estimated there."""
    equipment: Annotated[str, Field(max_length=LONGEST_NAME)] | None = None
    """A machine in the policy, whose limits apply too. The verdict names one that the policy lacks."""
    customer: Annotated[str, Field(max_length=LONGEST_NAME)] | None = None
    """If the policy has limits for this customer, they apply too."""
    daily_hours: Annotated[str, Field(max_length=40)] | None = None
    """The hours that are worked each day, on the site's clocks: `07:00-18:00`. Default: every hour."""

    @property
    def tailoring(self) -> Tailoring:
        return Tailoring.read(self.height, self.equipment, self.customer, self.daily_hours)

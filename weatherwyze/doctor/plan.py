"""All that the doctor examines, in the order in which it is reported."""

from collections.abc import Sequence

from weatherwyze.doctor.database import examine_database
from weatherwyze.doctor.environment import examine_environment, usable
from weatherwyze.doctor.examination import Examination
from weatherwyze.doctor.feeds import examine_feeds
from weatherwyze.doctor.messages import Recipient, examine_channels, examine_gateways
from weatherwyze.doctor.policy import examine_policy
from weatherwyze.doctor.public_address import examine_public_address
from weatherwyze.doctor.sign_in import examine_sign_in
from weatherwyze.doctor.tenant import examine_tenant
from weatherwyze.settings import Settings


def examinations(*, send: bool, to: Sequence[Recipient]) -> list[Examination]:
    settings = usable(Settings)
    return [
        examine_environment(settings),
        examine_policy(settings),
        examine_database(settings),
        *examine_feeds(settings),
        *examine_channels(settings, send=send),
        *examine_gateways(settings, to),
        examine_public_address(settings),
        examine_sign_in(),
        examine_tenant(settings),
    ]

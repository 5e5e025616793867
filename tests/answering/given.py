"""Words and steps that the tests of calls share."""

from tests.support.harness import HOUR, SOON
from tests.support.phones import link_in

NOON = SOON + 2 * HOUR
RELEASED = "Not an all-clear. We no longer check the weather for you at this site. Roof 17. Call dispatch."
SHELTER = "Shelter in a sturdy building now, on the lowest floor and away from windows."


def cancelled(field, alert):
    return field.alert(
        f"end of {alert.id}", alert.event, references=(alert.id,), message_type="Cancel", vtec_action="CAN"
    )


async def answered(field, arrived):
    ((_, text),) = arrived
    assert (await field.phone("POST", link_in(text))).status_code == 303
    return link_in(text)

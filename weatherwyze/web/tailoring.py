"""A job's height, machine, customer and daily hours, in the pages' words."""

from weatherwyze.checking.tailoring import Tailoring
from weatherwyze.domain.question import Site
from weatherwyze.text.catalogue import Translatable
from weatherwyze.text.quantities import height
from weatherwyze.web.visit import Visit

_NAME_TOO_LONG = Translatable("The name of a machine or a customer can have 250 characters at most.")
BAD_TAILORING = {
    "height": Translatable("Give the height with its unit, such as 200 ft or 60 m, up to 700 m."),
    "equipment": _NAME_TOO_LONG,
    "customer": _NAME_TOO_LONG,
    "daily_hours": Translatable("Write the daily hours like 07:00-18:00, or leave them empty."),
}


def tailoring_details(visit: Visit, tailoring: Tailoring, site: Site) -> list[str]:
    units = visit.units or ("metric" if site.country == "CA" else "us")
    metres, hours = tailoring.height, tailoring.daily_hours
    details = (
        visit.gettext("{height} up", height=height(metres, units, visit.language)) if metres else "",
        tailoring.equipment,
        tailoring.customer,
        visit.gettext("{hours} each day", hours=hours) if hours else "",
    )
    return [detail for detail in details if detail]

"""How a check ends, when it does not pass."""

from collections.abc import Iterable
from typing import NoReturn

import pytest

MOST_SHOWN = 5


def nothing_to_look_at(why: str) -> NoReturn:
    """The service answered, and today's weather holds no case of what the check is about."""
    pytest.skip(why)


def fail_on(problems: Iterable[str]) -> None:
    found = list(dict.fromkeys(problems))
    if found:
        more = f"; and {len(found) - MOST_SHOWN} more" if len(found) > MOST_SHOWN else ""
        pytest.fail("; ".join(found[:MOST_SHOWN]) + more)

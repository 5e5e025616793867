"""The one way to run a background loop."""

from asyncio import sleep
from collections.abc import Awaitable, Callable
from typing import NoReturn

import structlog

Step = Callable[[], Awaitable[object]]

log = structlog.get_logger()


async def repeat(
    name: str,
    step: Step,
    pause: float,
    *,
    pause_after_failure: float | None = None,
    expected: tuple[type[Exception], ...] = (),
) -> NoReturn:
    """Runs `step` until it is cancelled, with `pause` seconds between one run and the next.

    A failure is logged under `name`, with its traceback unless it is of an `expected` kind.
    """
    while True:
        try:
            await step()
        except Exception as error:
            if isinstance(error, expected):
                log.error("background_step_failed", step=name, cause=str(error))
            else:
                log.exception("background_step_failed", step=name)
            await sleep(pause_after_failure or pause)
        else:
            await sleep(pause)

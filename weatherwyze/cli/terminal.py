"""What the commands share: consoles, exit codes, and errors without tracebacks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer
from rich.console import Console

EXIT_CODE = {"go": 0, "caution": 10, "stop": 11, "unknown": 12}
BAD_INPUT = 2
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console(*, errors: bool = False) -> Console:
    """Prints text as text: names and alerts may hold anything that looks like markup."""
    return Console(stderr=errors, markup=False, highlight=False, emoji=False)


def plain(text: str) -> str:
    """Without the control characters by which a source's text could drive the terminal."""
    return _CONTROLS.sub("", text)


def fail(message: str) -> typer.Exit:
    console(errors=True).print(f"Error: {message}", style="red", soft_wrap=True)
    return typer.Exit(BAD_INPUT)


def write_new(path: Path, content: bytes) -> None:
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise fail(f"{path} already exists and was left as it is. Choose another name.") from None
    except OSError as error:
        raise fail(f"{path} cannot be written: {error.strerror}.") from None


@contextmanager
def refusing(*more: type[Exception]) -> Iterator[None]:
    """Turns a bad question, setting or policy, and any of `more`, into a message and exit code 2."""
    from weatherwyze.domain.question import BadQuestion
    from weatherwyze.policy.load import PolicyError
    from weatherwyze.settings import SettingsError

    expected: tuple[type[Exception], ...] = (BadQuestion, SettingsError, PolicyError, *more)
    try:
        yield
    except expected as error:
        raise fail(str(error)) from None

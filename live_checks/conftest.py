import os
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from live_checks.contact import Contact
from live_checks.survey import Survey
from live_checks.table import Results
from live_checks.traffic import Traffic
from weatherwyze.domain.spans import system_clock
from weatherwyze.settings import Settings

collect_ignore = [] if os.environ.get("WEATHERWYZE_DATAVERSE_URL") else ["test_tenant.py"]

TRAFFIC = pytest.StashKey[Traffic]()


def pytest_addoption(parser):
    parser.addoption("--save-replies", type=Path, metavar="FOLDER", help="keep all that the services send")


def pytest_configure(config):
    if config.getoption("numprocesses", None):
        raise pytest.UsageError("the live checks run in one process, which keeps their rate and their bound")
    if config.option.tbstyle == "auto":  # the table says why; --tb=short brings the tracebacks back
        config.option.tbstyle, config.option.reportchars = "no", "N"
    config.stash[TRAFFIC] = Traffic(_new_folder(config.getoption("--save-replies")))
    config.pluginmanager.register(Results(config.stash[TRAFFIC]), "live-results")


def _new_folder(parent):
    if parent is None:
        return None
    folder = parent / f"{system_clock():%Y%m%dT%H%M%SZ}"
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise pytest.UsageError(f"cannot save replies in {folder}: {error.strerror}") from error
    return folder


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def survey(pytestconfig):
    with closing(Contact(Settings.load(), pytestconfig.stash[TRAFFIC])) as contact:
        yield Survey(contact)


@pytest.fixture
def saw(record_property):
    """Call it with what the check saw, for the table."""
    return partial(record_property, "saw")

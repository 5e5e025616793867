import pytest

from tests.simulation.replicas import scratch_database


@pytest.fixture(scope="module")
def scratch():
    with scratch_database() as database:
        yield database

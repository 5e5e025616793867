import pytest
from sqlalchemy import create_engine

from tests.answering.decisions.office import Office
from weatherwyze.db.columns import metadata

# Made on import, so that `.ci/mutants` does not make it again for each mutant.
_ENGINE = create_engine("sqlite://")
metadata.create_all(_ENGINE)


@pytest.fixture
def office():
    with _ENGINE.connect() as connection:  # never committed
        yield Office(connection)

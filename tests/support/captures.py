"""Replies recorded from the real services. They are no part of the project, so their tests can be skipped."""

import os
from pathlib import Path

CAPTURES = Path(os.environ.get("WEATHERWYZE_TEST_CAPTURES", Path(__file__).parents[3] / "shared/captures"))

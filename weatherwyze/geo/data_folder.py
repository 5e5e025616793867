"""Where the derived geographic files are kept."""

from pathlib import Path

DATA_FOLDER = Path(__file__).parent / "data"

"""The schemas in contracts/upstream."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

FOLDER = Path(__file__).parent.parent / "contracts" / "upstream"
_LONGEST_MESSAGE = 100


@cache
def validator(name: str) -> Draft202012Validator:
    return Draft202012Validator(json.loads((FOLDER / f"{name}.schema.json").read_text(encoding="utf-8")))


def mismatches(name: str, document: object) -> list[str]:
    """Without list positions, so that one change in a thousand rows reads as one."""
    return [
        ".".join(step for step in ("$", *error.absolute_path) if isinstance(step, str))
        + f": {error.message[-_LONGEST_MESSAGE:]}"
        for error in validator(name).iter_errors(document)
    ]

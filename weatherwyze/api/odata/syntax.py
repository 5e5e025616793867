"""Parses a $filter with odata-query, within limits."""

import re
from itertools import accumulate
from typing import Any

from odata_query.exceptions import ODataException, ParsingException, TokenizingException
from odata_query.grammar import ODataLexer, ODataParser

from weatherwyze.api.odata.errors import BadRequest, quoted

LONGEST_FILTER = 10_000
DEEPEST_FILTER = 25
TOO_DEEP = f"$filter is nested more than {DEEPEST_FILTER} deep"

_STRING = r"'(?:[^']|'')*'"
# What clients write and the parser does not take: {GUID}, not(...), and a list of one.
_RESPELLINGS = tuple(
    (re.compile(f"(?P<string>{_STRING})|{pattern}", re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\{(?P<kept>[0-9a-f-]{36})\}", r"\g<kept>"),
        (r"\b(?P<kept>not|in)\(", r"\g<kept> ("),
        (rf"(?P<kept>\bin +\((?: *{_STRING} *|[^(),']+))\)", r"\g<kept>,)"),
    )
)


def parse_filter(text: str) -> Any:
    """The root of an `odata_query.ast` tree."""
    if len(text) > LONGEST_FILTER:
        raise BadRequest(f"$filter is longer than {LONGEST_FILTER:,} characters")
    brackets = re.findall(r"[()]", re.sub(_STRING, "", text))
    if max(accumulate(1 if bracket == "(" else -1 for bracket in brackets), default=0) > DEEPEST_FILTER:
        raise BadRequest(TOO_DEEP)
    for pattern, replacement in _RESPELLINGS:
        text = _respelled(text.strip(), pattern, replacement)
    try:
        return ODataParser().parse(ODataLexer().tokenize(text))
    except (ParsingException, TokenizingException) as error:
        where = f"at {quoted(text[error.token.index :])}" if error.token else "because it ends too soon"
        hint = "; in a URL, write an offset's + as %2B" if re.search(r":\d\d \d\d:\d\d", text) else ""
        raise BadRequest(f"cannot read $filter {where}{hint}") from None
    except ODataException as error:
        raise BadRequest(f"cannot read $filter: {error}") from None
    except (AttributeError, NotImplementedError, RecursionError):
        # The parser trips over long paths and named arguments. We support neither.
        raise BadRequest("$filter has a path or a function that is not supported") from None


def _respelled(text: str, pattern: re.Pattern[str], replacement: str) -> str:
    return pattern.sub(lambda match: match["string"] or match.expand(replacement), text)

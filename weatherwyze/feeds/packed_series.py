"""A forecast's series as they are stored: the bytes of their columns, in base64.

After a restart most forecasts are only compared with what a verdict was judged from. That needs no
numbers, so a series is unpacked when it is first used.
"""

import struct
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import starmap

from weatherwyze.domain.forecast import Series, Values, column
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.spans import Span

_SPAN = struct.Struct("<2d")


class PackedSeries(Mapping[Measure, Series]):
    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        self.parts: dict[Measure, Series | str] = {Measure(name): text for name, text in texts}

    def __getitem__(self, measure: Measure) -> Series:
        if isinstance(part := self.parts[measure], str):
            part = self.parts[measure] = _unpacked(part)
        return part

    def __iter__(self) -> Iterator[Measure]:
        return iter(self.parts)

    def __len__(self) -> int:
        return len(self.parts)


def series_texts(values: Values) -> list[tuple[Measure, str]]:
    parts = values.series.parts if isinstance(values.series, PackedSeries) else values.series
    return [(measure, part if isinstance(part, str) else _packed(part)) for measure, part in parts.items()]


def series_of(spans: Iterable[Sequence[float]], lows: Sequence[float], highs: Sequence[float]) -> Series:
    """Spans are in seconds since 1970. With no highs, they are the same as the lows."""
    stated = column(lows)
    return Series(tuple(starmap(_span, spans)), stated, column(highs) or stated)


def _packed(series: Series) -> str:
    numbers = (series.lows, () if series.highs == series.lows else series.highs)
    columns = (b"".join(map(_span_bytes, series.spans)), *(struct.pack(f"<{len(n)}d", *n) for n in numbers))
    return b" ".join(map(b64encode, columns)).decode()


def _unpacked(text: str) -> Series:
    spans, *numbers = map(b64decode, text.split(" "))
    lows, highs = (struct.unpack(f"<{len(n) // 8}d", n) for n in numbers)
    return series_of(_SPAN.iter_unpack(spans), lows, highs)


@lru_cache(maxsize=20_000)  # layers and cells share a few thousand spans
def _span_bytes(span: Span) -> bytes:
    return _SPAN.pack(span.start.timestamp(), span.end.timestamp())


@lru_cache(maxsize=20_000)
def _span(start: float, end: float) -> Span:
    return Span(datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC))

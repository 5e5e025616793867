"""Which of a satellite's minutes have been seen. A file that is missing is not a quiet sky."""

from datetime import datetime, timedelta

from weatherwyze.domain.spans import MINUTE, Span, merged
from weatherwyze.feeds.glm.bucket import FileName

LATE_AFTER = 2 * MINUTE  # a file is normally in the bucket about ten seconds after its end
# Some files end early. A whole file that is missing leaves a longer hole than this.
_SEAM = timedelta(seconds=12)


class Coverage:
    def __init__(self) -> None:
        self.files: set[FileName] = set()  # those that were read, and were sound
        self._runs: list[Span] = []

    def add(self, name: FileName) -> None:
        self.files.add(name)
        self._runs = merged([*self._runs, Span(name.span.start, name.span.end + _SEAM)])

    def keep_only(self, span: Span) -> None:
        self.files = {name for name in self.files if name.span.overlaps(span)}
        self._runs = [part for run in self._runs if (part := run.within(span))]

    def is_late(self, now: datetime) -> bool:
        return not self._runs or self._runs[-1].end - _SEAM < now - LATE_AFTER

    def is_unbroken_since(self, moment: datetime) -> bool:
        return bool(self._runs) and self._runs[-1].start <= moment

    def holes(self, span: Span) -> list[Span]:
        return span.without(self._runs)

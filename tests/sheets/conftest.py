import io
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from weatherwyze.sheets import read_sheet

TORONTO = ZoneInfo("America/Toronto")


@pytest.fixture(scope="session")
def read():
    """Reads text or bytes, in Toronto time unless told otherwise."""

    def read(content, time_zone=TORONTO, **options):
        data = content.encode() if isinstance(content, str) else content
        return read_sheet(data, time_zone=time_zone, **options).rows

    return read


@pytest.fixture(scope="session")
def xlsx():
    """Builds a workbook from rows; `edit` may change it before it is saved."""

    def xlsx(*rows, edit=None):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        if edit:
            edit(workbook)
        saved = io.BytesIO()
        workbook.save(saved)
        return saved.getvalue()

    return xlsx

"""Replies that are not JSON, as plain values that a schema can describe."""

import gzip
from io import BytesIO
from typing import Any

import h5py
import numpy as np
from defusedxml.ElementTree import fromstring


def listing_document(content: bytes) -> dict[str, Any]:
    page = fromstring(content)
    return _fields(page) | {"Contents": list(map(_fields, page.iterfind("{*}Contents")))}


def reports_document(content: bytes) -> dict[str, Any]:
    text = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    return {"METAR": list(map(_fields, fromstring(text).iterfind("data/METAR")))}


def lightning_document(content: bytes) -> dict[str, Any]:
    with h5py.File(BytesIO(content)) as file:
        return {name: _described(variable) for name, variable in file.items() if name.startswith("group_")}


def _fields(element: Any) -> dict[str, str]:
    return {field.tag.rpartition("}")[2]: text for field in element if (text := (field.text or "").strip())}


def _described(variable: h5py.Dataset) -> dict[str, object]:
    read = {"_Unsigned", "scale_factor", "add_offset", "units"}.intersection(variable.attrs)
    values = {name: np.asarray(variable.attrs[name]).item() for name in read}
    texts = {name: value.decode() for name, value in values.items() if isinstance(value, bytes)}
    return {"type": variable.dtype.name, **values, **texts}

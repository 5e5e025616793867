"""Structural damage to a JSON or XML document: every way to spoil each of its nodes."""

import json
from xml.etree import ElementTree

ITEMS_PER_LIST = 3  # the rest of a list is more of the same
RETYPINGS = {"text": "?", "number": -1e300, "flag": True, "list": [[None]], "object": {"?": {}}}
_GONE = object()


def _spoilings(value):
    yield "delete", _GONE
    if value is not None:
        yield "null", None
    yield from RETYPINGS.items()
    if value and isinstance(value, str | list | dict):
        yield "empty", type(value)()
    if isinstance(value, str | list) and len(value) > 1:
        yield "truncate", value[: len(value) // 2]


def _variants(node, path):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(min(len(node), ITEMS_PER_LIST)):
            here = f"{path}/{key}"
            own = ((here, how, value) for how, value in _spoilings(node[key]))
            for where, how, value in (*own, *_variants(node[key], here)):
                changed = node.copy()
                changed[key] = value
                if value is _GONE:
                    del changed[key]
                yield where, how, changed


def _damaged_json(content):
    for where, how, document in _variants(json.loads(content), ""):
        yield where, how, json.dumps(document).encode()


def _damaged_xml(content):
    for index, original in enumerate(ElementTree.fromstring(content).iter()):
        for part in ("tag", "text", *original.attrib):
            old = original.get(part) or getattr(original, part, None) or ""
            for how, value in {"text": "x", "empty": "", "truncate": old[: len(old) // 2]}.items():
                if part == "tag" and how != "text":  # anything else is no XML
                    continue
                root = ElementTree.fromstring(content)
                node = list(root.iter())[index]
                (node.set if part in node.attrib else node.__setattr__)(part, value)
                name = original.get("name") or original.text or original.tag.rpartition("}")[2]
                yield f"/{name}/{part}", how, ElementTree.tostring(root)


def damaged(content):
    """Each variant as (where, how, content). `where` reads as in /features/0/geometry, and is "" for all."""
    yield "", "truncate", content[: len(content) // 2]
    yield "", "empty", b""
    for how, value in {"null": None, **RETYPINGS}.items():
        yield "", how, json.dumps(value).encode()
    yield from (_damaged_xml if content.startswith(b"<") else _damaged_json)(content)

"""Text made comparable, however it was typed."""

import unicodedata


def fold(text: str) -> str:
    """Lower case, without accents or invisible marks, and with single plain spaces."""
    if not text.isascii():
        parts = unicodedata.normalize("NFKD", text.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-"))
        text = "".join(part for part in parts if unicodedata.category(part) not in ("Mn", "Cf"))
    return " ".join(text.lower().split())

"""Keeping text from being taken for a formula by a spreadsheet, in a way that can be undone."""

import re

# Text that already starts with the guard gets one more, so that `unguard` is exact.
_RISKY = re.compile(r"'*+\s*+[=+\-@]")


def guard(text: str) -> str:
    """`text`, after an apostrophe if it starts with =, +, - or @."""
    return f"'{text}" if _RISKY.match(text) else text


def unguard(text: str) -> str:
    """The inverse of `guard`."""
    return text[1:] if text[:1] == "'" and _RISKY.match(text) else text

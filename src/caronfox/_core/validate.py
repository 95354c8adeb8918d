"""Checks of users' arguments, with messages that name the argument."""

import math
from typing import Any

from caronfox.errors import CaronFoxError


def real(name: str, value: Any) -> float:
    """`value` as a finite float."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise CaronFoxError(f"{name} must be a finite number, not {value}")
    return number


def positive(name: str, value: Any) -> float:
    """`value` as a finite float above 0."""
    number = real(name, value)
    if number <= 0:
        raise CaronFoxError(f"{name} must be above 0, not {number:g}")
    return number


def share(name: str, value: Any) -> float:
    """`value` as a float strictly between 0 and 1."""
    number = real(name, value)
    if not 0 < number < 1:
        raise CaronFoxError(f"{name} must be between 0 and 1, not {number:g}")
    return number


def count(name: str, value: Any, *, least: int = 1) -> int:
    """`value` as a whole number of at least `least`. It may be written as 1e6."""
    if real(name, value) % 1 or float(value) < least:
        raise CaronFoxError(f"{name} must be a whole number of at least {least}, not {value}")
    return int(value)

"""Numbers and labels as a reader wants to see them."""

import math
from collections.abc import Sequence

PLAIN_FROM, PLAIN_BELOW = 1e-4, 1e9
"""Numbers in this range are written out, and others with a power of ten."""

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_WHOLE_FROM = 100  # From here on, three digits leave no decimal.
_SUFFIXES = {"k": 1e3, "M": 1e6}
_WHOLE_PERCENT_FROM = 0.0995  # The least share that rounds to 10%.
_LEAST_SHARE = 1e-6  # Smaller ones are not written out.


def _three_digits(value: float) -> float:
    return float(f"{value:.3g}")


def with_power(log_value: float) -> str:
    """e^log_value, such as "1.97 × 10⁴³⁴" or "10⁻³"."""
    power, fraction = divmod(log_value / math.log(10), 1)
    lead = _three_digits(10**fraction)
    if lead == 10:
        lead, power = 1, power + 1
    power_of_ten = "10" + str(int(power)).translate(_SUPERSCRIPT)
    return power_of_ten if lead == 1 else f"{lead:g} × {power_of_ten}"


def from_log(log_value: float) -> str:
    """e^log_value to three digits, even where a float cannot hold it."""
    if math.log(PLAIN_FROM) < log_value < math.log(PLAIN_BELOW):
        return number(math.exp(log_value))
    return with_power(log_value)


def number(value: float) -> str:
    """Three digits, or all the digits of a whole number."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "infinite"
    if value < 0:
        return "−" + number(-value)
    if value != 0 and not PLAIN_FROM <= value < PLAIN_BELOW:
        return with_power(math.log(value))
    return f"{value:,.0f}" if value >= _WHOLE_FROM else f"{value:.3g}"


def compact(value: float) -> str:
    """Three digits, such as "12.3k" and "4M"."""
    rounded = _three_digits(value)
    for suffix, unit in _SUFFIXES.items():
        if unit <= rounded < 1000 * unit:
            return f"{rounded / unit:.3g}{suffix}"
    return number(rounded if rounded >= PLAIN_BELOW else value)


def percent(share: float) -> str:
    """A share, to two digits."""
    if math.isnan(share):
        return "undefined"
    if share >= _WHOLE_PERCENT_FROM:
        return f"{share:.0%}"
    if share != 0 and share < _LEAST_SHARE:
        return f"under {percent(_LEAST_SHARE)}"
    return f"{100 * share:.2g}%"


def listed(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _printable(character: str) -> str:
    return character if character.isprintable() else character.encode("unicode_escape").decode()


def label(value: object, most: int = 200) -> str:
    """A user's label or file name on one line, with what cannot be printed written as escapes."""
    text = "".join(map(_printable, str(value)))
    if len(text) <= most:
        return text
    head = most // 2
    tail = head - 1  # That leaves room for the ellipsis.
    return f"{text[:head]}…{text[-tail:]}"

"""Numbers and labels as a reader wants to see them."""

import math
from collections.abc import Sequence

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def from_log(log_value: float) -> str:
    """e^log_value to three digits, even where a float cannot hold it."""
    if -9.2 < log_value < 20.72:
        return number(math.exp(log_value))
    power = math.floor(log_value / math.log(10) + 2e-4)  # So that 9.996 rounds to 1, not to 10.
    lead = f"{max(1.0, math.exp(log_value - power * math.log(10))):.3g}"
    return f"{'' if lead == '1' else lead + ' × '}10{str(power).translate(_SUPERSCRIPT)}"


def number(value: float) -> str:
    """Three digits, or all the digits of a whole number."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "infinite"
    if value < 0:
        return "−" + number(-value)
    if value and not 1e-4 <= value < 1e9:
        return from_log(math.log(value))
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def compact(value: float) -> str:
    """Three digits, such as "12.3k" and "4M"."""
    if not 999.5 <= value < math.inf:
        return number(value)
    if value >= 999.5e6:
        return from_log(math.log(value))
    return f"{value / 1e3:.3g}k" if value < 999.5e3 else f"{value / 1e6:.3g}M"


def percent(share: float) -> str:
    """A share, to two digits."""
    if math.isnan(share):
        return "undefined"
    if share >= 0.0995:
        return f"{share:.0%}"
    return f"{100 * share:.2g}%" if share >= 1e-6 or not share else "under 0.0001%"


def listed(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def label(value: object, most: int = 200) -> str:
    """A user's label or file name on one line, with what cannot be printed written as escapes."""
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"

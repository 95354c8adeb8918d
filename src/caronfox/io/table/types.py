"""From a column of text to its type. It gets one only if every cell fits."""

import re
from bisect import bisect
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import product
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from caronfox.errors import ReadError
from caronfox.io.cells import MARKERS, SAMPLE_ROWS, SHEET_ERROR, shown
from caronfox.io.source.options import Options
from caronfox.io.table.schema import Spelling

Typed: TypeAlias = tuple[Any, Spelling]

_TRUTH = [("false", "true"), ("False", "True"), ("FALSE", "TRUE")]
_CURRENCY = "[$€£¥₹]|EUR|USD|GBP|CHF"
# A number's digits, with its sign and its unit around them.
_AMOUNT = re.compile(
    rf"[-−(]?((?:{_CURRENCY})\s?)?-?[\d.,][-+\d.,'\seE]*?(\s?(?:{_CURRENCY}|%))?[-)]?"
)
_NARROWED = str.maketrans("－．，", "-.,")  # East Asian keyboards type wide marks and digits.
_MINUS = [("−", ""), ("(", ")"), ("", "-")]
_FRACTION_OR_DATE = r"^\W{0,3}[\d.,' ]*\d[.,]\d+\W{0,2}$|^\d+[-/.]\w+[-/.]\d+"
_NEARLY_ALL = 0.8  # If this share of a column's values has a type, the rest are likely to be slips.
_FEW_CELLS = 4  # So few may look like numbers or dates by chance.
_SERIAL_DAYS = 25569, 73050  # From 1970 to 2100, as a spreadsheet counts days.
# Decimal marks, each with a mark between thousands, plainest first.
_MARKS = [(".", ""), (",", ""), (".", ","), (",", "."), *product(".,", " \xa0\u202f'")]
_FLOAT_DIGITS = 15  # A float holds any number of this many digits.
_WHOLE_TYPES = pa.int64(), pa.decimal128(38), pa.decimal256(76)
_MOMENT = re.compile(
    r"(?P<day>\w{1,9}[-/. ]\w{1,9}(?:[-/. ]|, )\d{1,4})(?:(?P<gap>[ T]|, )\d\d?:\d\d"
    r"(?P<seconds>:\d\d(?P<fraction>\.\d{1,9})?)?(?P<half> ?[AP]M)?"
    r"(?:(?P<utc>Z| UTC)|(?P<offset> ?[-+]\d\d(?::?\d\d)?))?)?"
)
_DAYS = [
    *(mark.join(("%Y", "%m", "%d")) for mark in "-/."),
    *(
        mark.join((*order, year))
        for year, mark in product(("%Y", "%y"), "-/. ")
        for order in (("%d", "%m"), ("%m", "%d"), ("%d", "%b"), ("%d", "%B"))
        if (year, mark) != ("%y", ".") or order == ("%d", "%m")
    ),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y"),
]


class AmbiguousError(ReadError):
    """A column can be read in two ways. The message says which option settles it."""


def _all_match(text: Any, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, f"^(?:{pattern})$")).as_py())


def _any_match(text: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def _truths(text: Any, first: str, _: Options) -> Typed | None:
    for truth in _TRUTH:
        if first in truth and _all_match(text, "|".join(truth)):
            return pc.equal(text, truth[1]), Spelling(truth=truth)
    return None


def _number_pattern(point: str, thousands: str) -> str:
    grouped = rf"|[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+" if thousands else ""
    whole, fraction = rf"(?:0|[1-9]\d*{grouped})", rf"[{point}]\d+(?:[eE][-+]?\d\d?)?"
    return rf"-?(?:{whole}?{fraction}|{whole}(?:[eE][-+]\d\d)?)"


def _bare(text: Any, first: str) -> Typed | None:
    """Amounts with no unit, and with a plain minus in front."""
    if not (amount := _AMOUNT.fullmatch(first.translate(_NARROWED))):
        return None
    spelling = Spelling(before=amount[1] or "", after=amount[2] or "")
    if _any_match(text, "[０-９]"):
        text = pc.utf8_normalize(text, "NFKC")
    for minus in _MINUS:
        if _any_match(text, negative := r"^\Q{}\E(.+)\Q{}\E$".format(*minus)):
            text = pc.replace_substring_regex(text, negative, r"-\1")
            spelling = replace(spelling, minus=minus)
    if spelling.before or spelling.after:
        unit = rf"^(-?)\Q{spelling.before}\E(.+)\Q{spelling.after}\E$"
        text = pc.replace_substring_regex(text, unit, r"\1\2")
    return text, spelling


def _numbers(text: Any, first: str, options: Options) -> Typed | None:
    if not (bare := _bare(text, first)):
        return None
    text, spelling = bare
    said = {"point": ".", "comma": ",", None: None}[options.decimal]
    fitting = (
        (point, thousands)
        for point, thousands in _MARKS
        if said in (None, point) and _all_match(text, _number_pattern(point, thousands))
    )
    if not (marks := next(fitting, None)):
        return None
    point, thousands = marks
    # 1.234 is a decimal as programs write it, unless the file has the semicolons of decimal commas.
    doubtful = not said and not thousands and (point == "," or options.delimiter == ";")
    if (
        doubtful
        and (point == "," or not _all_match(text, r"-?\d+"))
        and _all_match(text, rf"-?(?:0|[1-9]\d{{0,2}}(?:[{point}]\d{{3}})?)")
    ):
        example = text.filter(pc.match_substring(text, point))[0].as_py()
        raise AmbiguousError(
            f"has {shown(example)}, which may be a fraction or thousands; pass --decimal point "
            "or --decimal comma"
        )
    text = pc.replace_substring(text, thousands, "") if thousands else text
    text = pc.replace_substring(text, point, ".") if point != "." else text
    spelling = replace(spelling, point=point, thousands=thousands)
    if _all_match(text, r"-?\d+"):
        for kind in _WHOLE_TYPES:
            with suppress(pa.ArrowInvalid):
                return text.cast(kind), spelling
        return None
    if _any_match(text, rf"^-?\d{{{_FLOAT_DIGITS + 1}}}"):
        return None
    places = len(text[0].as_py().partition(".")[2])
    fixed = 0 < places <= _FLOAT_DIGITS and _all_match(text, rf"-?\d*\.\d{{{places}}}")
    return text.cast(pa.float64()), replace(spelling, decimals=places if fixed else None)


def _parsed(text: Any, day: str, moment: re.Match[str]) -> Typed | None:
    """The column, if all of it has the pattern `day`, and a time of day like that of `moment`."""
    import pandas as pd

    pattern = day
    if moment["gap"]:
        pattern += moment["gap"] + ("%I:%M" if moment["half"] else "%H:%M")
        pattern += ":%S" * bool(moment["seconds"]) + ".%f" * bool(moment["fraction"])
        pattern += re.sub("[AP]M", "%p", moment["half"] or "") + (moment["utc"] or "")
        pattern += re.sub(r"\S+", "%z", moment["offset"] or "")
    zone = "UTC" if moment["utc"] or moment["offset"] else None
    # ISO 8601 lets a time leave out its fraction of a second, and cannot be misread.
    iso = day == "%Y-%m-%d" and moment["gap"] and not (moment["half"] or moment["utc"] == " UTC")
    try:
        datetime.strptime(moment["day"], day)
        times = pd.to_datetime(
            text.to_pandas(), format="ISO8601" if iso else pattern, utc=bool(zone)
        )
    except ValueError:
        return None
    for unit in ("s", "ms", "us", "ns")[(len(moment["fraction"] or "") + 1) // 3 :]:
        with suppress(pa.ArrowInvalid):
            values = pa.array(times).cast(
                pa.timestamp(unit, zone) if moment["gap"] else pa.date32()
            )
            break
    pattern = pattern.replace(".%f", "")  # Arrow writes the fraction with the seconds.
    pattern = pattern.replace("%z", "%Ez" if ":" in (moment["offset"] or "") else "%z")
    # Of the ways to leave out leading zeros, take the one that gives most cells back.
    spellings = [
        Spelling(date=re.sub(f"%([{bare}])", r"%-\1", pattern))
        for bare in ("_", "dm", "HI", "dmHI")
    ]
    start, typed = values[:SAMPLE_ROWS], text[:SAMPLE_ROWS]
    return values, max(
        spellings, key=lambda s: pc.sum(pc.equal(s.write(start), typed)).as_py() or 0
    )


def _dates(text: Any, first: str, options: Options) -> Typed | None:
    # The longest cell shows all the parts that a time may have.
    lengths = pc.binary_length(text)
    longest = text[pc.index(lengths, pc.max(lengths)).as_py()].as_py()
    if not (moment := _MOMENT.fullmatch(longest)):
        return None
    # pandas would take "now" for a time, and 2024-03 for a day.
    zone = r"\d:\d\d.*(Z|UTC|[-+][\d:]+)" if moment["utc"] or moment["offset"] else ""
    if not _all_match(text, rf"\w+\W\w+\W+\d.*{zone}"):
        return None
    barred = {True: "%m", False: "%d.%m", None: "$"}[options.day_first]
    found = {
        day[:2]: typed
        for day in _DAYS[::-1]
        if not re.match(barred, day) and (typed := _parsed(text, day, moment))
    }
    if "%d" in found and "%m" in found and not found["%d"][0].equals(found["%m"][0]):
        raise AmbiguousError(
            f"has dates such as {shown(first)}, which may start with the day or the month; pass "
            "--day-first or --no-day-first"
        )
    chosen = next(iter(found.values()), None)
    if chosen and options.day_first is None and re.fullmatch(r"\d\d\W\d\d\W\d\d", moment["day"]):
        starts, ends = (len(pc.utf8_slice_codeunits(text, i, i + 2).unique()) for i in (0, 6))
        if "%d" in found and starts < ends:  # Years change less often than days.
            raise AmbiguousError(
                f"has dates such as {shown(first)}, which may start with the year; write years in "
                "full, or pass --day-first"
            )
    return chosen


def without(column: Any, missing: Any) -> Typed:
    """A column with nulls where it is `missing`, and the usual way in which those were spelt."""
    if not len(gaps := column.filter(missing)) or gaps.null_count == len(gaps):
        return column, Spelling()
    counts = pc.value_counts(gaps).to_pylist()
    usual = max(counts, key=lambda item: item["counts"])["values"]
    return pc.if_else(missing, None, column), Spelling(
        missing=usual if isinstance(usual, str) else ""
    )


def _absent(text: Any) -> Any:
    """Which cells, among numbers or dates, stand for the lack of one."""
    failed = pc.match_substring_regex(text, f"^{SHEET_ERROR.pattern}$")
    return pc.or_(failed, pc.is_in(text, pa.array(["", "-", "NaT", *MARKERS])))


def _values(distinct: Any, options: Options) -> Typed | None:
    readings = (
        read(distinct, distinct[0].as_py(), options) for read in (_truths, _numbers, _dates)
    )
    return next(filter(None, readings), None)


def typed(text: Any, options: Options) -> Typed:
    """A column of strings in its own type, and how it was spelt. Among words, NA is a word.

    Raises:
        AmbiguousError: Its dates or numbers can be read in two ways.
    """
    coded = text.dictionary_encode()
    distinct, places = coded.dictionary, coded.indices
    absent = _absent(distinct)
    present = distinct.filter(pc.invert(absent))
    if not len(present) or not (found := _values(present, options)):
        return without(text, pc.is_in(text, pa.array(["", "\\N"])))
    values = found[0].take(pc.index_in(distinct, present).take(places))
    return values, replace(found[1], missing=without(text, absent.take(places))[1].missing)


def _has_a_type(distinct: Any) -> bool:
    try:
        return _values(distinct, Options()) is not None
    except AmbiguousError:
        return True


def doubt(name: str, column: Any) -> str | None:
    """Why a column that has been through `typed` may not hold what its writer meant."""
    start = column[:SAMPLE_ROWS].drop_null()
    if pa.types.is_large_string(column.type):
        usual = start.filter(pc.match_substring_regex(start, _FRACTION_OR_DATE))
        typical = usual[len(usual) // 2 :][:1]
        if len(usual) > max(_NEARLY_ALL * len(start), _FEW_CELLS) and _has_a_type(typical):
            cells = pa.concat_arrays([typical, column.unique().drop_null()])
            cells = cells.filter(pc.invert(_absent(cells)))
            slip = bisect(range(len(cells)), False, key=lambda n: not _has_a_type(cells[: n + 1]))
            cell = shown(cells[min(slip, len(cells) - 1)].as_py())
            return (
                f"is read as text, because {cell} is unlike its numbers or dates; mend such cells"
            )
    elif str(column.type) in ("int64", "double") and re.search(r"(?i)(date|time|day)$", name):
        days = start.to_pylist()
        if days and _SERIAL_DAYS[0] <= min(days) and max(days) <= _SERIAL_DAYS[1]:
            return f"is read as numbers; if {days[0]} is a spreadsheet's day, save it as a date"
    return None

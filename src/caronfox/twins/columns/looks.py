"""New ids that look like a column's real ones, and are none of them."""

import math
import os
import re
import string
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.jit import kernel
from caronfox._core.types import Array, Ints
from caronfox.twins.columns.column import CROWD, is_bytes, is_text
from caronfox.twins.columns.noise import hashed, permuted

Look: TypeAlias = Callable[[Ints], Any]
"""Spells numbers as ids, in an Arrow array. Distinct numbers get distinct ids."""

_SAMPLE = 1000  # The values from which the shape of all is learnt.
_USUAL = 0.1  # A kind of character is used in a place if this share of the real ids have it there.
_LEAST_WORDS = 50  # Fewer ids with no digit may begin alike by chance, as with one first name.
_TRIES = 8  # An id that is a real one is spelt again, and within about so many tries made longer.
_MOST_SPELLINGS = 2**62
_DIGITS, _UPPER, _LOWER = (
    letters.encode() for letters in (string.digits, string.ascii_uppercase, string.ascii_lowercase)
)
_HEXADECIMAL = _DIGITS + _LOWER[:6], _DIGITS + _UPPER[:6]
_IP_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){3}")
_IP_PLACES = [b"1", _DIGITS, _DIGITS, b"."] * 3 + [b"1", _DIGITS, _DIGITS]
_NOBODYS = "@example.com"  # Mail to a made-up address must reach nobody.
_READ_AS_NULL = ["NA", "NaN", "nan", "NAN", "NULL", "null", "Null", "None", "N/A", "n/a"]


def look_of(real: Any, count: int, secret: int, barred: Any = None) -> Look:
    """The look of these distinct values, for the numbers under `count`.

    No new id is among `real`, or among `barred`, which are further values of their type.
    """
    barred = real if barred is None else pa.concat_arrays([real, barred.cast(real.type)])
    if not is_bytes(real.type):
        return _Numbers(barred, count, secret)
    sample = real.take(np.linspace(0, len(real) - 1, min(len(real), _SAMPLE)).astype(int))
    if not is_text(real.type):
        size = int(np.median([len(value) for value in sample.to_pylist()]))
        return _Spellings("", [bytes(range(256))] * size, "", barred, count, secret)
    texts = sample.to_pylist()
    if all(_IP_ADDRESS.fullmatch(text) for text in texts):
        return _Spellings("", _IP_PLACES, "", barred, count, secret)
    domain = _NOBODYS if all("@" in text for text in texts) else ""
    texts = [text.rpartition("@")[0] for text in texts] if domain else texts
    before, after = _affixes(texts)
    middles = [text[len(before) : len(text) - len(after)] for text in texts]
    after += domain
    if all(text.isascii() and text.isdigit() and len(text) < 18 for text in middles):
        return _Numerals(before, middles, after, barred, count, secret)
    barred = pa.concat_arrays([barred, pa.array(_READ_AS_NULL, real.type)])
    return _Spellings(before, _alphabets(middles), after, barred, count, secret)


def _affixes(texts: list[str]) -> tuple[str, str]:
    """What all the texts begin and end with, such as "user_", less its digits."""
    are_numbered = all(any(map(str.isdigit, text)) for text in texts)
    if len(texts) < (CROWD if are_numbered else _LEAST_WORDS):
        return "", ""
    before = os.path.commonprefix(texts).rstrip(string.digits)  # noqa: RUF071
    rests = [text[len(before) :][::-1] for text in texts]
    return before, os.path.commonprefix(rests).rstrip(string.digits)[::-1]  # noqa: RUF071


def _alphabets(texts: list[str]) -> list[bytes]:
    """The characters for each place of an id of the usual length."""
    size = sorted(map(len, texts))[len(texts) // 2]
    alike = [text for text in texts if len(text) == size]
    used = {character for text in alike for character in text.encode() if chr(character).isalnum()}
    hexadecimal = [own for own in _HEXADECIMAL if set(own[9:11]) <= used <= set(own)]
    alphabets = []
    for place in zip(*alike, strict=True):
        seen = "".join(place).encode()
        if len(set(place)) == 1 and len(seen) == len(place) >= CROWD and not seen.isalpha():
            alphabets.append(seen[:1])  # The dashes of a UUID, and its version.
            continue
        kinds = hexadecimal or [_DIGITS, _UPPER, _LOWER]
        usual = [own for own in kinds if sum(c in own for c in seen) >= _USUAL * len(seen)]
        alphabets.append(b"".join(usual) or _LOWER)
    if alphabets and alphabets[0] == _DIGITS:
        alphabets[0] = _DIGITS[1:]  # With a zero in front, a reader of numbers would merge ids.
    return alphabets


class _Numbers:
    """Whole numbers, rising with those that they spell.

    They start at a round number past the real ones. Where the type has no room there, they are
    spread between the real ones, or else the type is widened.
    """

    def __init__(self, barred: Any, count: int, secret: int) -> None:
        self._type, self._secret = barred.type, secret
        highest = pc.max(barred).as_py()
        highest = max(int(highest), 0) if highest is not None and math.isfinite(highest) else 0
        step = 10 ** max(len(str(highest)) - 2, 1)
        self._first, self._stride = (highest // step + 1) * step, 1
        self._skipped: Array = np.empty(0, np.int64)
        if self._first + count <= (room := _largest_whole(self._type)):
            return
        if self._first + count < 2**63 and room < _SAMPLE * (count + len(barred)):
            self._type = pa.int64()
            return
        real = np.unique([int(value) for value in barred.to_pylist() if 0 <= value <= room] or [0])
        self._first, self._skipped = 0, real - np.arange(len(real))
        self._stride = (room - len(real)) // max(count, 1)

    def __call__(self, numbers: Ints) -> Any:
        ids = numbers.astype(np.int64) * self._stride + self._first
        if len(self._skipped):
            ids += (hashed(self._secret, numbers) % np.uint64(self._stride)).astype(np.int64)
            ids += np.searchsorted(self._skipped, ids, side="right")
        if pa.types.is_decimal(self._type):
            return pa.array(ids).cast(pa.string()).cast(self._type)
        return pa.array(ids).cast(self._type)


def _largest_whole(kind: Any) -> int:
    """Up to which number a type holds every whole one, as far as int64 does too."""
    if pa.types.is_floating(kind):
        return int(2 ** (np.finfo(kind.to_pandas_dtype()).nmant + 1))
    if pa.types.is_decimal(kind):
        return int(min(10 ** (kind.precision - kind.scale), 2**63) - 1)
    return int(min(np.iinfo(kind.to_pandas_dtype()).max, 2**63 - 1))


class _Numerals:
    """Text around a number, such as "user_0042"."""

    def __init__(
        self, before: str, middles: list[str], after: str, barred: Any, count: int, secret: int
    ) -> None:
        self._before, self._after, self._type = before, after, barred.type
        self._width = min(map(len, middles))
        found = pc.extract_regex(barred, r"(?P<number>\d{1,18})\D*$").drop_null().field("number")
        self._numbers = _Numbers(found.cast(pa.int64()), count, secret)

    def __call__(self, numbers: Ints) -> Any:
        middles = pc.utf8_lpad(self._numbers(numbers).cast(pa.string()), self._width, "0")
        return pc.binary_join_element_wise(self._before, middles, self._after, "").cast(self._type)


@kernel
def _spell(
    numbers: Ints, noise: Array, letters: Array, sizes: Ints, first: int, out: Array
) -> None:
    """Write each number in the places from `first` on, and fill the earlier ones at random."""
    for row in range(len(numbers)):
        rest, state = numbers[row], noise[row]
        for place in range(len(sizes) - 1, first - 1, -1):
            out[row, place] = letters[place, rest % sizes[place]]
            rest //= sizes[place]
        for place in range(first):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            out[row, place] = letters[place, np.int64(state >> np.uint64(32)) * sizes[place] >> 32]


class _Spellings:
    """Ids with an alphabet for each place, such as hashes, codes and names."""

    def __init__(
        self, before: str, alphabets: list[bytes], after: str, barred: Any, count: int, secret: int
    ) -> None:
        self._barred, self._secret = barred, secret
        self._count = max(count, len(barred) // _TRIES, 1)
        self._start, self._end = ([bytes([c]) for c in own.encode()] for own in (before, after))
        self._alphabets, self._filler = alphabets, max([*alphabets[::-1], _DIGITS], key=len)

    def _spelt(self, alphabets: list[bytes], numbers: Ints) -> Any:
        sizes = np.array([len(own) for own in alphabets])
        first = 0
        while math.prod(sizes[first:].tolist()) > _MOST_SPELLINGS:
            first += 1
        letters = np.array([list(own.ljust(256)) for own in alphabets], np.uint8)
        places = permuted(self._secret, numbers, math.prod(sizes[first:].tolist()))
        out = np.empty((len(numbers), len(sizes)), np.uint8)
        _spell(places, hashed(self._secret, numbers), letters, sizes, first, out)
        ids = pa.Array.from_buffers(pa.binary(len(sizes)), len(out), [None, pa.py_buffer(out)])
        return ids.cast(pa.large_binary()).cast(self._barred.type)

    def _again(self, numbers: Ints, attempt: int) -> Any:
        """The ids of one attempt, or of later ones where these are barred. No two share an id."""
        alphabets = self._alphabets
        while math.prod(map(len, alphabets)) < (attempt + 1) * self._count:
            alphabets = [*alphabets, self._filler]
        places = [*self._start, *alphabets, *self._end]
        ids = self._spelt(places, numbers.astype(np.int64) + attempt * self._count)
        barred = pc.is_in(ids, self._barred)
        if not barred.true_count:
            return ids
        return pc.replace_with_mask(
            ids, barred, self._again(numbers[np.asarray(barred)], attempt + 1)
        )

    def __call__(self, numbers: Ints) -> Any:
        return self._again(numbers, 0)

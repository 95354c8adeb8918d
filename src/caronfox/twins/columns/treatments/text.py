"""Names, notes and addresses."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Ints
from caronfox.twins.columns.column import Column, is_bytes, words
from caronfox.twins.columns.noise import hashed
from caronfox.twins.columns.treatments.base import Picks, Scope, Treatment

# Many people share a name or write the same note, and these must not pass for categories.
_PERSONAL_WORDS = words(
    "body comment comments email firstname forename fullname lastname memo message name "
    "nickname note notes password remarks street subject surname text username"
)
ROLE_WORDS = words(
    "agent approver assignee author bcc beneficiary boss buyer by cc client contact customer "
    "doctor driver employee friend manager member owner parent patient payee payer person "
    "receiver recipient referrer reviewer seller sender supervisor user"
)
"""A heading that ends in one of these is that of some person."""
# With one of these, as in `event_name`, a heading is that of a kind of thing.
_THING_WORDS = words(
    "action brand category channel city class country currency day department dept event kind "
    "method month plan product region state status type"
)
_VOWELS, _CONSONANTS = np.frombuffer(b"aeiou", np.uint8), np.frombuffer(b"bdfgklmnprstvz", np.uint8)
_SPACE, _ZERO, _NINE, _CAPITAL_A, _CAPITAL_Z, _SMALL_A, _SMALL_Z = b" 09AZaz"
_ASCII = 128
_TRIES = 8  # Short text that happens to be real is made up again, at most so often.
_CODE_DIGITS = 4  # Text with a digit in every so many places is a code, such as a phone number.
_SHORTEST_WORD, _WORD_ENDS = 3, 4  # From its third letter on, a word ends one time in four.


@inline
def _step(state: Any, byte: Any) -> Any:
    state = (state ^ np.uint64(byte)) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(1)
    return state ^ (state >> np.uint64(29))


@kernel
def _make_up(real: Array, offsets: Ints, noise: Array, out: Array) -> None:
    """Text with spaces becomes other words. A code or one word keeps its shape, as "ab-12@c.de"."""
    for row in range(len(noise)):
        start, stop, state = offsets[row], offsets[row + 1], noise[row]
        spaced, small, digits = False, False, 0
        for at in range(start, stop):
            state = _step(state, real[at])
            spaced |= real[at] == _SPACE
            small |= _SMALL_A <= real[at] <= _SMALL_Z
            digits += _ZERO <= real[at] <= _NINE
        spaced &= _CODE_DIGITS * digits < stop - start
        run = 0
        for at in range(start, stop):
            state = _step(state, 0)
            byte, draw = real[at], np.int64(state >> np.uint64(40))
            capital = _CAPITAL_A <= byte <= _CAPITAL_Z
            if spaced:
                if run >= _SHORTEST_WORD and at < stop - 1 and (draw >> 12) % _WORD_ENDS == 0:
                    out[at], run = _SPACE, 0
                    continue
                capital = not small or (capital and at == start)
            elif _ZERO <= byte <= _NINE:
                out[at] = _ZERO + (draw % 10 if at > start else 1 + draw % 9)
                continue
            elif not (capital or _SMALL_A <= byte <= _SMALL_Z or byte >= _ASCII):
                out[at], run = byte, 0
                continue
            letter = _VOWELS[draw % 5] if run % 2 else _CONSONANTS[draw % 14]
            out[at] = letter - (_SMALL_A - _CAPITAL_A) * capital
            run += 1


class Text(Treatment):
    """Made-up text of the same length. Within a copy, the same text becomes the same."""

    name = "text"

    def __init__(self, column: Column, scope: Scope) -> None:
        super().__init__(column, scope)
        barred = [column.short_texts, *([] if scope.ids is None else [scope.ids])]
        self._barred = Column("", pa.concat_arrays(barred), scope.holders).short_texts

    @staticmethod
    def suits(column: Column) -> bool:
        return is_bytes(column.type)

    @staticmethod
    def takes(column: Column) -> bool:
        return is_bytes(column.type)

    def draw(self, picks: Picks) -> Any:
        made = self._made(picks.rows, picks.copy, 0)
        for attempt in range(1, _TRIES if len(self._barred) else 0):
            is_real = np.asarray(pc.is_in(made, self._barred.cast(made.type)))
            if not is_real.any():
                break
            again = self._made(picks.rows[is_real], picks.copy[is_real], attempt)
            made = pc.replace_with_mask(made, is_real, again)
        return made

    def _made(self, rows: Ints, copy: Ints, attempt: int) -> Any:
        real = self.column.values.take(rows).cast(pa.large_binary())
        _, offsets, data = real.buffers()
        source = np.frombuffer(data or b"", np.uint8)
        made, noise = np.empty_like(source), hashed(self.scope.secret ^ attempt, copy)
        _make_up(source, np.frombuffer(offsets, np.int64), noise, made)
        buffers = [real.buffers()[0], offsets, pa.py_buffer(made)]
        return pc.cast(pa.Array.from_buffers(real.type, len(real), buffers), self.column.type)


def is_personal(column: Column) -> bool:
    """Whether the heading says that this text is a name or was written by someone."""
    is_thing = column.is_named(_THING_WORDS) and not column.is_named(_PERSONAL_WORDS - {"name"})
    is_named = column.is_named(_PERSONAL_WORDS) and not is_thing
    return is_bytes(column.type) and (is_named or column.noun in ROLE_WORDS)

"""Text or codes that many nodes share."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox.twins.columns.column import Column, is_bytes, is_numeric, is_text, taken, words
from caronfox.twins.columns.looks import look_of
from caronfox.twins.columns.treatments.base import Picks, Scope, Treatment

_CODE_WORDS = words(
    "category class cluster code community department dept group kind label mcc postcode region "
    "status type zip zipcode"
)
# Mail, web and network addresses, and the numbers of phones and accounts, name someone.
_ADDRESS = r"\w@\w|://|\d+\.\d+\.\d+\.\d+|(\d ?){9}"
_MOSTLY = 0.5  # The share of a category's rows that have a common value.


class Category(Treatment):
    """A common value is kept. A rare one, a real id or an address has a made-up token."""

    name = "category"

    def __init__(self, column: Column, scope: Scope) -> None:
        super().__init__(column, scope)
        self._values, hidden = column.distinct, ~column.common
        ids = scope.ids if is_text(column.type) else None
        if is_text(column.type):
            hidden |= np.asarray(pc.match_substring_regex(column.distinct, _ADDRESS))
        if ids is not None:
            spellings = pc.utf8_lower(column.distinct), pc.utf8_lower(ids.cast(column.type))
            hidden |= np.asarray(pc.is_in(*spellings))
        if hidden.any() and _has_tokens(column):
            count = int(hidden.sum())
            tokens = look_of(column.distinct, count, scope.secret, ids)(np.arange(count))
            self._values = pc.replace_with_mask(self._values.cast(tokens.type), hidden, tokens)

    @staticmethod
    def suits(column: Column) -> bool:
        is_code = pa.types.is_integer(column.type) and column.noun in _CODE_WORDS
        is_label = is_bytes(column.type) and column.common_share >= _MOSTLY
        is_one_moment = column.is_constant and pa.types.is_temporal(column.type)
        return is_code or is_label or is_one_moment or pa.types.is_boolean(column.type)

    @staticmethod
    def takes(column: Column) -> bool:
        return _has_tokens(column) or pa.types.is_boolean(column.type) or bool(column.common.all())

    def draw(self, picks: Picks) -> Any:
        return taken(self._values, self.column.codes[picks.rows])


def _has_tokens(column: Column) -> bool:
    kind = column.type
    return is_bytes(kind) or (is_numeric(kind) and not pa.types.is_duration(kind))

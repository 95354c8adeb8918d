"""Which treatment a column gets."""

from caronfox.errors import CaronFoxError
from caronfox.twins.columns.column import Column, words
from caronfox.twins.columns.treatments.base import Treatment
from caronfox.twins.columns.treatments.category import Category
from caronfox.twins.columns.treatments.empty import Empty
from caronfox.twins.columns.treatments.keep import Keep
from caronfox.twins.columns.treatments.key import KEY_WORDS, Key
from caronfox.twins.columns.treatments.node import Node
from caronfox.twins.columns.treatments.number import Number
from caronfox.twins.columns.treatments.text import Text, is_personal
from caronfox.twins.columns.treatments.time import Time

_LOGINS = words("email nickname user username")  # These name a person, and must stay unique.
TREATMENTS: dict[str, type[Treatment]] = {
    own.name: own for own in (Empty, Node, Time, Key, Category, Number, Text, Keep)
}
"""By name. A column gets the first that suits it."""


def treatment_of(column: Column, asked: str | None = None) -> type[Treatment]:
    """The treatment that is asked for, or else the one that suits the column."""
    if asked is None:
        found = next((own for own in TREATMENTS.values() if own.suits(column)), Empty)
        is_login = found is Key and (column.noun in KEY_WORDS or column.is_named(_LOGINS))
        return Text if found in (Key, Category) and is_personal(column) and not is_login else found
    if not column.n_values:
        return Empty
    able = [
        name
        for name, own in TREATMENTS.items()
        if own in (Empty, Keep) or (not column.is_nested and own.takes(column))
    ]
    if asked not in able:
        raise CaronFoxError(
            f"column {column.name!r} holds {column.type}, and cannot be treated as {asked}; "
            f"choose from {', '.join(able)} and drop"
        )
    return TREATMENTS[asked]

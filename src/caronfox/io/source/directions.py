"""What the opening comments of a text file say about directions."""

import re
from collections.abc import Sequence

_COMMENTS = 100  # How many are looked at.
# KONECT's "% asym unweighted", SNAP's "# Directed graph: ...", SuiteSparse's "% kind: directed
# weighted graph", and a bare "# directed". A comment that only mentions the word is none of them.
_DECLARATION = re.compile(
    r"(?i)[#%]+\s*(?:(?P<konect>a?sym)(?:\s+\w+)?"
    r"|(?:kind: )?(?P<word>(?:un)?directed)(?:(?: \w+)? (?:graph|multigraph|network)\b.*)?)[\s,;]*"
)


def declares_directed(comments: Sequence[str]) -> bool | None:
    """Whether the comments declare arcs or edges, or None if they declare neither."""
    for comment in comments[:_COMMENTS]:
        if found := _DECLARATION.fullmatch(comment.strip()):
            return (found["konect"] or found["word"]).lower() in ("asym", "directed")
    return None

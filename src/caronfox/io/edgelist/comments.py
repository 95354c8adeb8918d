"""What the opening comments of a text file declare. One that only mentions a word does not."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_LOOKED_AT = 100
_KONECT = re.compile(r"(?im)^[#%]+ *(a?sym|bip)(?: +\w+)?[ \t,;]*$(?:\n% *(\d{1,18}) \d+ \d+)?")
# SNAP's "# Directed graph: ...", SuiteSparse's "% kind: directed weighted graph", or one word.
_DIRECTED = re.compile(
    r"(?im)^[#%]+ *(?:kind: )?(un)?directed(?:(?: \w+)? (?:graph|multigraph|network)\b.*)?[ \t,;]*$"
)
_BIPARTITE = re.compile(
    r"(?im)^[#%]+ *(kind: )?bipartite( graph| network)?( *[:=] *(true|yes))?[ \t,;]*$"
)
PREFIX = "# The ids of the second side start with "
"""Our two-mode text says so where its sides share labels, which other programs would merge."""
_PREFIX = re.compile(rf"(?m)^{PREFIX}(\S+)$")
_SNAP_SIZE = re.compile(r"(?m)^# Nodes: \d+ Edges: (\d{1,18})\b")


class Declarations(NamedTuple):
    """Whether the file is KONECT's, has arcs, has two sides, and how many rows it promises."""

    konect: bool
    directed: bool | None
    bipartite: bool
    edges: int
    prefix: str


def declarations(comments: Sequence[str]) -> Declarations:
    """What these comments declare."""
    text = "\n".join(comment.strip() for comment in comments[:_LOOKED_AT])
    konect, word, size = (pattern.search(text) for pattern in (_KONECT, _DIRECTED, _SNAP_SIZE))
    kind = konect[1].lower() if konect else ""
    return Declarations(
        bool(konect),
        not word[1] if word else {"asym": True, "sym": False}.get(kind),
        kind == "bip" or bool(_BIPARTITE.search(text)),
        int(size[1] if size else (konect and konect[2]) or 0),
        prefix[1] if (prefix := _PREFIX.search(text)) else "",
    )

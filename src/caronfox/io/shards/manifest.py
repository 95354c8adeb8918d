"""The manifest: the file whose presence makes a folder a graph."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Any, Self

from caronfox.errors import ReadError
from caronfox.io.shards.folder import Folder

# Readers of Parquet folders pass over names that start with an underscore.
MANIFEST = "_manifest.json"
UNFINISHED = "_unfinished.json"
KIND, VERSION = "caronfox-shards", 3
# The version that brought each key. Such a key is written only where it says something.
_SINCE = {"sides": 2, "directed": 2, "rows": 3, "ends": 3, "first_id": 3}
TABLE = "table"
"""The `id_type` of a table's twin, whose shards have the table's own columns."""
EXTENSIONS = {"parquet": "parquet", "text": "txt"}
SHARD = r"part-\d+\.(parquet|txt)"


def _require_counts(*values: object) -> None:
    if not all(type(value) is int and value >= 0 for value in values):
        raise ValueError("a count is not a whole number")


def _fields(kind: type, found: dict[str, Any], version: int) -> dict[str, Any]:
    """The values of a class's fields. Those that came later are optional."""
    later = [key for key, since in _SINCE.items() if since <= version and key in found]
    return {key: found[key] for key in kind.__annotations__ if key not in _SINCE or key in later}


@dataclass(frozen=True)
class Shard:
    """One file of edges, or of `rows` that make that many."""

    file: str
    edges: int
    bytes: int
    crc32: int
    rows: int | None = None

    def __post_init__(self) -> None:
        _require_counts(self.edges, self.bytes, self.crc32, self.rows or 0)
        if not re.fullmatch(SHARD, self.file):
            raise ValueError(f"{self.file!r} is not the name of a shard")


@dataclass(frozen=True)
class Manifest:
    """A finished graph: its nodes are 0 to `nodes` − 1, and its edges are those of `shards`."""

    format: str
    nodes: int
    edges: int
    id_type: str
    generator: dict[str, Any]
    layout_crc32: int
    """Tells whether another machine draws the same graph from `generator`."""
    shards: list[Shard]
    sides: list[int] | None = None
    """For a two-mode graph, the number of nodes on each side. Side 0 has the lower ids."""
    directed: bool = False
    """Whether the rows are arcs. The two of a mutual pair are then next to each other."""
    rows: int | None = None
    """For a table, its number of rows. Its nodes have ids of their own, and are only counted."""
    ends: list[str] | None = None
    """For a table, the names of its two columns of ids."""
    first_id: int | None = None
    """For a table that is a bare list of edges, the id from which its nodes are numbered."""

    def __post_init__(self) -> None:
        _require_counts(self.nodes, self.edges, self.generator["seed"], self.first_id or 0)
        if self.format not in EXTENSIONS:
            raise ValueError(f"there is no format {self.format!r}")
        distinct = {shard.file: shard.edges for shard in self.shards}
        if len(distinct) < len(self.shards) or sum(distinct.values()) != self.edges:
            raise ValueError("its shards do not add up to its edges")
        if self.ends is not None and [type(name) for name in self.ends] != [str, str]:
            raise ValueError("its ends are not the names of two columns")
        if self.sides is not None:
            _require_counts(*self.sides)
            if len(self.sides) != 2 or sum(self.sides) != self.nodes:
                raise ValueError("its two sides do not add up to its nodes")

    def as_json(self) -> dict[str, Any]:
        """What the file holds."""
        keys = {key: value for key, value in asdict(self).items() if value or key not in _SINCE}
        for shard in keys["shards"] if self.ends is None else []:
            del shard["rows"]
        return {"kind": KIND, "format_version": VERSION, **keys}

    def save(self, folder: Folder) -> None:
        """Declare the folder finished."""
        folder.commit(MANIFEST, json.dumps(self.as_json(), indent=1) + "\n")

    @classmethod
    def load(cls, folder: Folder) -> Self:
        """The folder's manifest. Keys that a later writer of this version adds are passed over."""
        try:
            found = json.loads(folder.read(MANIFEST))
            if found["kind"] != KIND:
                raise ValueError("caronfox did not write it")
            _require_counts(version := found["format_version"])
            if version <= VERSION:
                found["shards"] = [Shard(**_fields(Shard, own, version)) for own in found["shards"]]
                return cls(**_fields(cls, found, version))
        except (ValueError, KeyError, TypeError) as error:
            detail = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ReadError(f"its {MANIFEST} is damaged ({detail})") from error
        raise ReadError(
            f"it has format version {version}, and this caronfox reads up to {VERSION}; upgrade it"
        )

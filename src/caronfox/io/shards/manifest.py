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
KIND, VERSION = "caronfox-shards", 2
_SINCE_VERSION_2 = ("sides", "directed")  # A graph that needs neither is written as version 1.
EXTENSIONS = {"parquet": "parquet", "text": "txt"}
SHARD = r"part-\d+\.(parquet|txt)"


def _require_counts(*values: object) -> None:
    if not all(type(value) is int and value >= 0 for value in values):
        raise ValueError("a count is not a whole number")


@dataclass(frozen=True)
class Shard:
    """One file of edges."""

    file: str
    edges: int
    bytes: int
    crc32: int

    def __post_init__(self) -> None:
        _require_counts(self.edges, self.bytes, self.crc32)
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

    def __post_init__(self) -> None:
        _require_counts(self.nodes, self.edges, self.generator["seed"])
        if self.format not in EXTENSIONS:
            raise ValueError(f"there is no format {self.format!r}")
        distinct = {shard.file: shard.edges for shard in self.shards}
        if len(distinct) < len(self.shards) or sum(distinct.values()) != self.edges:
            raise ValueError("its shards do not add up to its edges")
        if self.sides is not None:
            _require_counts(*self.sides)
            if len(self.sides) != 2 or sum(self.sides) != self.nodes:
                raise ValueError("its two sides do not add up to its nodes")

    def as_json(self) -> dict[str, Any]:
        """What the file holds."""
        keys = {k: value for k, value in asdict(self).items() if value or k not in _SINCE_VERSION_2}
        version = 2 if keys.keys() & _SINCE_VERSION_2 else 1
        return {"kind": KIND, "format_version": version, **keys}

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
                found["shards"] = [
                    Shard(**{key: shard[key] for key in Shard.__annotations__})
                    for shard in found["shards"]
                ]
                keys = [key for key in cls.__annotations__ if key not in _SINCE_VERSION_2]
                keys += [key for key in _SINCE_VERSION_2 if version >= 2 and key in found]
                return cls(**{key: found[key] for key in keys})
        except (ValueError, KeyError, TypeError) as error:
            detail = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ReadError(f"its {MANIFEST} is damaged ({detail})") from error
        raise ReadError(
            f"it has format version {version}, and this caronfox reads up to {VERSION}; upgrade it"
        )

"""What a run keeps in its folder, so that the same command can take it up again.

    _unfinished.json    the run's parameters, from its start until after the manifest
    _work/              a receipt for each finished shard, and by default the spill

Files are deleted only by the exact forms of the names that are written here.
"""

import json
import re
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from caronfox._core.atomic import SCRATCH, cause
from caronfox._core.lock import in_use
from caronfox._core.types import Ints
from caronfox.errors import CaronFoxError, ReadError
from caronfox.io.shards import files
from caronfox.io.shards.folder import Folder
from caronfox.io.shards.manifest import EXTENSIONS, MANIFEST, SHARD, UNFINISHED, Manifest, Shard

_SPILLED = r"[a-z]+-\d+\.bin"  # The names that a generator may give to its files in the spill.
_WORK = "_work"
_MARK = "run"  # A file by which a worker knows that it sees the client's folders.
_ELSEWHERE = "choose an empty folder, or delete this one"


@dataclass(frozen=True)
class Record:
    """Which graph a folder is for, and where its spill is."""

    generator: dict[str, Any]
    format: str
    layout_crc32: int
    """The generator's check value, which differs wherever the same seed gives another graph."""
    token: str
    """Names the spill, so that several runs can share a folder for it."""
    spill: str | None = None


def earlier(out: Folder) -> tuple[Record | None, Manifest | None]:
    """What an earlier run has left in `out`. Refuses a folder that is in use for something else."""
    if out.fs.isfile(out.path):
        raise CaronFoxError(f"cannot write shards to {out.shown}: it is a file, not a folder")
    try:
        names = out.sizes()
        out.require_bucket()
    except OSError as error:
        raise CaronFoxError(f"cannot write to {out.shown}: {cause(error)}") from error
    record = manifest = None
    try:
        if MANIFEST in names:
            manifest = Manifest.load(out)
            token = secrets.token_hex(8)
            record = Record(manifest.generator, manifest.format, manifest.layout_crc32, token)
        if UNFINISHED in names:
            record = Record(**json.loads(out.read(UNFINISHED)))
            if not re.fullmatch("[0-9a-f]+", record.token) or record.generator["seed"] < 0:
                raise ValueError
    except (ValueError, TypeError, KeyError) as error:
        why = error if isinstance(error, ReadError) else f"its {UNFINISHED} is damaged"
        raise CaronFoxError(f"cannot write to {out.shown}: {why}; {_ELSEWHERE}") from error
    others = sorted(name for name in names if name[0] != "." and name != "lost+found")
    if others and not record:
        raise CaronFoxError(
            f"cannot write shards to {out.shown}: it holds other files, such as {others[0]}; "
            "choose an empty or a new folder"
        )
    return record, manifest


def require_same(out: Folder, record: Record, generator: dict[str, Any], format: str) -> None:
    """Refuse the folder of another graph. Whether another version draws the same, `begin` sees."""
    old = record.generator | {"format": record.format}
    new = generator | {"format": format}
    for key, value in (new | {key: None for key in old if key not in new}).items():
        if key != "version" and old.get(key) != value:
            detail = (
                f"other {key}"
                if isinstance(value, list | dict)
                else f"{key} {old.get(key)}, not {value}"
            )
            if (version := old.get("version")) != new["version"]:
                detail += f" (it was begun with caronfox {version}, which can resume it)"
            raise CaronFoxError(f"{out.shown} holds another run, with {detail}; {_ELSEWHERE}")


class Workspace:
    """The folders in which one graph is written. Workers get a copy."""

    def __init__(
        self,
        out: Folder,
        spill: Folder | None,
        generator: dict[str, Any],
        format: str,
        earlier: Record | None,
    ) -> None:
        self.out = out
        self.generator = earlier.generator if earlier else generator
        self.format = format
        self._work = out / _WORK
        self._earlier = earlier
        self._token = earlier.token if earlier else secrets.token_hex(8)
        self._chosen = spill.path if spill and spill.local else None
        self.spill = self._spill_in(spill)
        self.spill.require_bucket()
        self.begun = earlier is not None
        """Whether there is something to resume."""

    def _spill_in(self, parent: Folder | None) -> Folder:
        return (parent or self._work) / f"_caronfox-spill-{self._token}"

    def written(self) -> tuple[int, int]:
        """The bytes of shards and of spill that are there already, whole or not."""
        shards, spill = (
            sum(size for name, size in folder.sizes().items() if re.fullmatch(pattern, name))
            for folder, pattern in ((self.out, f"{SHARD}|{SCRATCH}"), (self.spill, ".*"))
        )
        return shards, spill

    def begin(self, layout_crc32: int, intact: list[Shard]) -> None:
        """Claim the folder, in which the shards `intact` are kept from a finished run."""
        if self._earlier and self._earlier.layout_crc32 != layout_crc32:
            raise CaronFoxError(
                f"{self.out.shown} was begun with caronfox {self.generator.get('version')}, and "
                "this version or platform draws another graph from its seed; resume it as it was "
                f"begun, or {_ELSEWHERE}"
            )
        # A store has no lock, so another run may have begun since the first look.
        if not self._earlier and self.out.sizes().keys() & {UNFINISHED, MANIFEST}:
            raise in_use(self.out.shown)
        self._drop_spill(keep=self.spill)
        if self._chosen:
            Folder.at(self._chosen).make()  # If this fails, nothing has been left in `out`.
        self.out.make()
        record = Record(self.generator, self.format, layout_crc32, self._token, self._chosen)
        self.out.commit(UNFINISHED, json.dumps(asdict(record), indent=1))
        self.begun = True
        for folder in self._work, self.spill:
            folder.make()
            folder.remove(SCRATCH)
            with folder.create(_MARK) as file:
                file.write(self._token.encode())
        for shard in intact:
            self._note(shard)
        self.out.remove(f"{SCRATCH}|{re.escape(MANIFEST)}")

    def require_reach(self) -> None:
        """Refuse to work on a machine to which the same paths mean other folders."""
        for folder, shown in (self._work, self.out.shown), (self.spill, self.spill.shown):
            if not folder.has(_MARK):
                raise CaronFoxError(
                    f"a worker cannot see the run in {shown}; on a cluster, the output and the "
                    "spill need a shared disk or a URL such as s3://, and must be left alone"
                )

    def shard_name(self, number: int) -> str:
        """The file of the shard that has this place in the manifest."""
        return f"part-{number:05}.{EXTENSIONS[self.format]}"

    def write(self, name: str, groups: Iterable[Ints], edges: int, id_type: str) -> Shard:
        """Write a shard as `write_shard` does, and leave its receipt."""
        shard = files.write_shard(self.out, name, groups, edges, id_type)
        self._note(shard)
        return shard

    def _note(self, shard: Shard) -> None:
        with self._work.create(f"{shard.file}.json") as file:
            file.write(json.dumps(asdict(shard)).encode())

    def finished(self, name: str) -> Shard | None:
        """The shard of this name, if it has a receipt and matches it."""
        try:
            shard = Shard(**json.loads(self._work.read(f"{name}.json")))
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return shard if shard.file == name and files.is_intact(self.out, shard) else None

    def _drop_spill(self, keep: Folder | None = None) -> None:
        places = [self.spill, self._spill_in(None)]
        if self._earlier and self._earlier.spill:
            places.append(self._spill_in(Folder.at(self._earlier.spill)))
        for folder in places:
            if keep is None or folder.path != keep.path:
                folder.remove(f"{_SPILLED}|{SCRATCH}|{_MARK}")
                folder.remove_if_empty()

    def manifest(
        self, nodes: int, id_type: str, layout_crc32: int, shards: list[Shard]
    ) -> Manifest:
        """The manifest of a graph of these shards."""
        edges = sum(shard.edges for shard in shards)
        return Manifest(self.format, nodes, edges, id_type, self.generator, layout_crc32, shards)

    def _is_ours(self) -> bool:
        try:
            return self._token.encode() in self.out.read(UNFINISHED)
        except FileNotFoundError:
            return False

    def finish(self, manifest: Manifest) -> None:
        """Write the manifest, once the shards are safe, and then clear up."""
        if not self._is_ours():
            raise CaronFoxError(
                f"another run has taken over {self.out.shown}; when it has ended, repeat its "
                "command, which mends any shard that this run has replaced"
            )
        self._drop_spill()  # First, so that the disk need not write what is left of it.
        self.out.sync(shard.file for shard in manifest.shards)
        manifest.save(self.out)
        self.clear_up()

    def clear_up(self) -> None:
        """Remove all but the shards and the manifest."""
        self._drop_spill()
        self._work.remove(rf"{SHARD}\.json|{SCRATCH}|{_MARK}")
        self._work.remove_if_empty()
        self.out.remove(f"{SCRATCH}|{re.escape(UNFINISHED)}")

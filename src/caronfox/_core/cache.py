"""Numba's cache on disk, made safe against upgrades and damage.

Numba keys a function on its own file, though its machine code also holds the functions and the
constants that it takes from other files. And it runs whatever it finds in a cache file.

Mending that takes private members of Numba's classes. If a version of Numba lacks one, or fails in
one, nothing is cached: its own cache would be quicker, but could run stale code.
"""

import functools
import hashlib
import inspect
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.core.sigutils import normalize_signature

from caronfox._version import __version__

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"from caronfox([\w.]*) import (\([^)]*\)|.*)")


@functools.cache
def _source(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _imported(path: Path) -> set[Path]:
    """The package's files that a file imports, or imports names from."""
    found = set()
    for module, names in _IMPORT.findall(_source(path)):
        base = _PACKAGE.joinpath(*module.decode().split("."))
        found.add(base.with_suffix(".py"))
        found.update(base / f"{name}.py" for name in re.findall(r"\w+", names.decode()))
    return set(filter(_source, found))


@functools.cache
def _source_stamp(path: Path) -> str:
    """A digest of the version, a module, and all that its compiled code can draw on.

    That is each module that it imports, and likewise for those of them that compile code.
    """
    reached, waiting = {path}, [path]
    while waiting:
        new = _imported(waiting.pop()) - reached
        reached |= new
        waiting += [other for other in new if b"caronfox._core.jit" in _source(other)]
    digest = hashlib.sha256(__version__.encode())
    for other in sorted(reached):
        digest.update(_source(other))
    return digest.hexdigest()


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """A damaged file counts as absent, so the function is compiled and saved again."""

    def _seal(self, pickled: bytes) -> bytes:
        """Ends each data file. It has the stamp, as a new index may name a file of older code."""
        return hashlib.sha256(repr(self._source_stamp).encode() + pickled).digest()

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # Unpickling damaged bytes can raise anything.
            return {}

    def _load_data(self, name: str) -> Any:
        data, size = Path(self._data_path(name)).read_bytes(), hashlib.sha256().digest_size
        pickled, seal = data[:-size], data[-size:]
        return pickle.loads(pickled) if seal == self._seal(pickled) else None

    def _save_data(self, name: str, data: Any) -> None:
        pickled = self._dump(data)
        with self._open_for_write(self._data_path(name)) as file:
            file.write(pickled + self._seal(pickled))


def _require_overrides(ours: type) -> None:
    """Raise unless Numba's class has each method that ours replaces, with as many arguments."""
    for name, method in vars(ours).items():
        if inspect.isfunction(method) and name not in ("__init__", "_seal"):
            theirs = getattr(ours.__base__, name)
            if len(inspect.signature(theirs).parameters) != method.__code__.co_argcount:
                raise TypeError(f"Numba's {name} has changed")


class PackageCache(FunctionCache):  # type: ignore[misc]
    """One function's cache, in the folder that Numba chooses. Raises if there can be none."""

    _cache_file: Any

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        _require_overrides(_CheckedFiles)
        _require_overrides(PackageCache)
        if not isinstance(self._cache_file, IndexDataCacheFile):
            raise TypeError("Numba keeps its files in another way")
        stamp = _source_stamp(Path(function.__code__.co_filename))
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """As Numba's, which first imports all of its compiler. Loading needs only its runtime."""
        with suppress(Exception):  # Whatever went wrong, compiling gives the right code.
            rtsys.initialize(context)
            loaded = self._load_overload(signature, context)
            # Two processes that compile at once can give one file's name to two signatures.
            wanted, _ = normalize_signature(signature)
            return loaded if loaded and tuple(loaded.signature.args) == tuple(wanted) else None
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # This, like a full disk, costs only the next process's time.
            super().save_overload(signature, compiled)

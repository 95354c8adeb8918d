"""Labels: which are integers, the three forms that they take, and which a sample keeps."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Ints
from caronfox.io.source import kernels

if TYPE_CHECKING:
    import pyarrow

Packed: TypeAlias = "pyarrow.LargeBinaryArray"
"""Text in Arrow, as UTF-8. It is typed as bytes, since a `str` may hold half a character."""

Labels: TypeAlias = "Ints | list[str] | Packed"
"""Labels as typed. The integer 7 and the text "7" are the same label, and "07" is another.

An empty label stands for a missing id.
"""

ADVICE = "take a sample of its nodes with `fit --sample P`"


_PLAIN = r"(?:0|-?[1-9][0-9]{0,18})"
_ONE_INTEGER = re.compile(_PLAIN)
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*)\.[0-9]+")  # With a leading zero, it is a code.
_INTEGERS = re.compile(rf"(?:{_PLAIN}\n)*+")


def integer(label: str) -> int | None:
    """The int64 that is typed as `label`, if there is one."""
    if _ONE_INTEGER.fullmatch(label) and abs(value := int(label)) < 2**63:
        return value
    return None


def without_zeros(label: str) -> str:
    """A decimal without the zeros at its end, and any other label as it is."""
    return label.rstrip("0").removesuffix(".") if _DECIMAL.fullmatch(label) else label


def integers(labels: Sequence[str]) -> Ints | None:
    """`labels` as int64, if each is typed as its integer would be."""
    if labels and not (
        _ONE_INTEGER.fullmatch(labels[0]) and _INTEGERS.fullmatch("\n".join(labels) + "\n")
    ):
        return None
    try:
        return np.fromiter(map(int, labels), np.int64, len(labels))
    except (OverflowError, ValueError):
        return None


def texts(labels: Labels) -> list[str]:
    """`labels` as they are typed."""
    if isinstance(labels, list):
        return labels
    if isinstance(labels, np.ndarray):
        return list(map(str, labels.tolist()))
    try:
        return list(labels.view("large_string").to_pylist())
    except UnicodeDecodeError:
        return [label.decode(errors="surrogatepass") for label in labels.to_pylist()]


def packed(labels: Labels) -> Packed:
    """`labels` as text in Arrow."""
    if not isinstance(labels, list | np.ndarray):
        return labels
    return from_bytes([label.encode(errors="surrogatepass") for label in texts(labels)])


def from_bytes(encoded: Sequence[bytes]) -> Packed:
    """An Arrow array that is made from buffers, since `pyarrow.array` imports pandas."""
    import pyarrow as pa

    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_binary(), len(encoded), buffers)


def compact(labels: Labels) -> "Ints | Packed":
    """`labels` as integers if they are a list of those, and else out of any list."""
    if not isinstance(labels, list):
        return labels
    return packed(labels) if (numbers := integers(labels)) is None else numbers


def chained(first: Array, second: Array) -> Array:
    """Two arrays of a graph's labels as one, which is of text if either is."""
    if first.dtype == second.dtype:
        return np.concatenate([first, second])
    return np.array([*map(str, first.tolist() + second.tolist())], dtype=object)


def _in_arrow(values: Ints) -> "pyarrow.Int64Array":
    import pyarrow as pa

    buffer = pa.py_buffer(np.ascontiguousarray(values, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(values), [None, buffer])


def in_numpy(numbers: "pyarrow.Array") -> Array:
    """Arrow's numbers, without the import of pandas that `to_numpy` makes."""
    return np.from_dlpack(numbers)


def take(labels: Labels, rows: Ints) -> Labels:
    """The labels at `rows`."""
    if isinstance(labels, list):
        return [labels[row] for row in rows.tolist()]
    return labels[rows] if isinstance(labels, np.ndarray) else labels.take(_in_arrow(rows))


def hashes(labels: Packed) -> Ints:
    """64 bits for each label, which two different ones very seldom share."""
    _, offsets, data = labels.buffers()
    found = np.empty(len(labels), np.int64)
    starts = np.frombuffer(memoryview(offsets).toreadonly(), np.int64)[labels.offset :]
    kernels.hash_texts(np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8), starts, found)
    return found


def intern(parts: Sequence[Packed]) -> tuple[Packed, list[Ints]]:
    """The distinct labels in the order of their coming, and each part as places among them.

    No part may be empty.
    """
    import pyarrow as pa

    chunks = pa.chunked_array(parts).dictionary_encode().chunks
    return chunks[-1].dictionary, [in_numpy(chunk.indices) for chunk in chunks]


class Sampler:
    """Keeps each node with probability `share`, by a seeded hash of its label."""

    def __init__(self, share: float, seed: int, *, bipartite: bool) -> None:
        keys = seeds.generator(seed, "sample").integers(2**64, size=2, dtype=np.uint64)
        self._keys = keys[[0, int(bipartite)]]
        self._limit = np.uint64(int(share * 2**64))

    def __call__(self, left: Labels, right: Labels) -> tuple[Labels, Labels]:
        """The pairs whose two nodes are kept."""
        kept = np.empty(len(left), np.int64)
        one, two = _fingerprints(left), _fingerprints(right)
        count = kernels.sample_pairs(one, two, self._keys, self._limit, kept)
        return take(left, kept[:count]), take(right, kept[:count])


def _fingerprints(labels: Labels) -> Ints:
    """An integer label itself, and 64 bits of a hash of any other."""
    if isinstance(labels, np.ndarray):
        view = np.ascontiguousarray(labels).view()
        view.flags.writeable = False  # One compiled signature serves Arrow's arrays and ours.
        return view
    distinct, (places,) = intern([packed(labels)])
    return _fingerprints(np.fromiter(map(_fingerprint, texts(distinct)), np.int64)[places])


def _fingerprint(label: str) -> int:
    label = without_zeros(label)  # 7.0 may turn out to be the node 7.
    if (value := integer(label)) is not None:
        return value
    digest = blake2b(label.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)

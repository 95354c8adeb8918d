"""The checksum of a saved fit: its last 32 bytes are the SHA-256 of all the others.

HDF5 checks its own headers, but not the data, and it can loop for ever on a damaged heap of
strings. So a file is checked before any string is read. On closing a file that it opened for
writing, HDF5 cuts off whatever lies past the length in its superblock, so that length takes the
checksum in. In the files of release 0.1 it does not, and they can lose theirs.
"""

import hashlib
import io
import mmap
import re
import struct
from typing import BinaryIO

import h5py

_DIGEST_BYTES = hashlib.sha256().digest_size
_PIECE_BYTES = 2**20

# From the HDF5 file format specification, for superblock version 0 with 8-byte addresses.
SUPERBLOCK_0 = "earliest"  # The `libver` at which h5py writes that superblock.
_LENGTH = struct.Struct("<40xQ")  # The superblock, up to its "end of file address".
_FLAGS_AT = 20  # Bit 0 of this byte is set while a writer has the file open, or if it was killed.
_HEAP = re.compile(rb"GCOL\x01")  # The signature and the version of a global heap collection.
_HEAP_HEADER = struct.Struct("<8xQ")  # The collection's size, with this header.
_OBJECT_HEADER = struct.Struct("<H6xQ")  # An object's index and size. Index 0 is the free space.
_STRING = struct.Struct("<I12x")  # An element of an array of strings: its length, then its place.
_ALIGNMENT = 8


def add_checksum(image: io.BytesIO) -> None:
    """Append the checksum to a whole HDF5 file, within the length that HDF5 will keep."""
    length = image.seek(0, io.SEEK_END) + _DIGEST_BYTES
    image.seek(_LENGTH.size - 8)
    image.write(length.to_bytes(8, "little"))
    digest = hashlib.sha256(image.getbuffer()).digest()
    image.seek(0, io.SEEK_END)
    image.write(digest)


def matches_checksum(file: BinaryIO) -> bool:
    """Whether the file ends in the SHA-256 of all that comes before, a writer's flag aside."""
    left = file.seek(0, io.SEEK_END) - _DIGEST_BYTES - _LENGTH.size
    file.seek(0)
    start = bytearray(file.read(_LENGTH.size))
    start[_FLAGS_AT] &= ~1
    digest = hashlib.sha256(start)
    while left > 0 and (piece := file.read(min(left, _PIECE_BYTES))):
        digest.update(piece)
        left -= len(piece)
    return file.read() == digest.digest()


def has_no_trailer(file: BinaryIO) -> bool:
    """Whether the file ends exactly where its superblock says."""
    file.seek(0)
    (length,) = _LENGTH.unpack(file.read(_LENGTH.size))
    return bool(length == file.seek(0, io.SEEK_END))


def _objects_fill(contents: mmap.mmap, position: int, end: int) -> bool:
    """Whether a heap's objects follow each other up to its end. This is the walk that can hang."""
    while position + _OBJECT_HEADER.size <= end:
        index, size = _OBJECT_HEADER.unpack_from(contents, position)
        if index == 0:
            return bool(position + size == end)
        position += _OBJECT_HEADER.size + size + -size % _ALIGNMENT
    return position <= end


def _longest_string(contents: mmap.mmap, array: h5py.Dataset) -> int:
    """The greatest length that is declared. HDF5 sets that much memory aside before it checks."""
    start = array.id.get_offset()
    elements = contents[start : start + array.size * _STRING.size]
    return int(max(length for (length,) in _STRING.iter_unpack(elements)))


def strings_are_sound(file: BinaryIO, root: h5py.File) -> bool:
    """Whether HDF5 can safely read the strings of a file that has no checksum."""
    arrays = [data for group in root.values() for data in group.values() if data.dtype == object]
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
        if any(_longest_string(contents, array) > len(contents) for array in arrays):
            return False
        for start in [found.start() for found in _HEAP.finditer(contents)]:
            (size,) = _HEAP_HEADER.unpack_from(contents, start)
            # One that would run past the file is a chance match, or HDF5 refuses it at once.
            within = start + size <= len(contents)
            if within and not _objects_fill(contents, start + _HEAP_HEADER.size, start + size):
                return False
    return True

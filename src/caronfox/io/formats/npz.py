"""The sparse matrices that `scipy.sparse.save_npz` writes."""

import zipfile
import zlib

from scipy import sparse

from caronfox._core import memory
from caronfox.errors import ReadError
from caronfox.io.content.stream import Content
from caronfox.io.source.build import Source
from caronfox.io.source.declared import sparse_source
from caronfox.io.source.options import Options

_COPIES = 3  # Of the arrays, while the matrix is turned into pairs.
_DAMAGE = (ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def source(content: Content, options: Options) -> Source:
    """The entries that are not zero, with their indices for labels. Nothing is unpickled."""
    options.allow_only("a SciPy matrix", "two_mode")
    file = content.seekable()
    try:
        members = zipfile.ZipFile(file).infolist()
        if "format.npy" not in [member.filename for member in members]:
            raise ReadError("it holds NumPy arrays; load them in Python, and pass the edges")
        size = _COPIES * sum(member.file_size for member in members)
        memory.require(size, "this matrix", "save it as an edge list, which can be sampled")
        file.seek(0)
        matrix = sparse.load_npz(file)
        if hasattr(matrix, "check_format"):  # SciPy trusts the indices otherwise.
            matrix.check_format(full_check=True)
    except ReadError:
        raise
    except (*_DAMAGE, OSError) as error:
        raise ReadError(f"the .npz file is damaged or cut off ({error})") from error
    return sparse_source(matrix, options.two_mode)

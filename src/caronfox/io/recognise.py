"""Which format a file is in, from its first bytes."""

import re

from caronfox.errors import ReadError
from caronfox.io.content.stream import NPZ
from caronfox.io.content.text import wide_encoding
from caronfox.io.edgelist.sample import OUR_TEXT

_NOT_GRAPHS = {
    rb"\x89HDF|CDF[\x01\x02]": "a netCDF or HDF5 file, such as a saved fit, not a graph",
    rb'\{"kind":"caronfox-model"': "a shared model, not a graph or a fit; see `generate --from`",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive; unpack it, or pipe it in with `zstd -dc`",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive; unpack it first",
    rb".{257}ustar(\0|  \0)": "a tar archive; unpack it, and name the file that holds the edges",
    rb"\xd0\xcf\x11\xe0": "an Office document; save the edges as CSV",
    rb"\x93NUMPY": "a NumPy array; load it in Python, and pass the array",
    rb"ARROW1\0": "an Arrow file; load it in Python, and pass the table",
    rb"%PDF-\d": "a PDF document, not a graph",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
}
_DOT = (
    r"(?is)(?:\s*+(?:(?://|#)[^\r\n]*+|/\*.*?\*/))*+\s*+"  # Its comments.
    r"(strict\s+)?(di)?graph\b[^\n{\[]*+\s*+\{(?![}'])"
)
_OTHER_TEXT = {
    r"(?i)<(!doctype\s+html|html|head|body)\b": "a web page; the download may have failed",
    r"(?s)(<\?xml.*?)?<gexf\b": "GEXF; export it as GraphML",
    r"""\{\s*(["'][^\n]*["']\s*:|\})|\[\s*[\[{]""": "JSON; save the edges as CSV",
    _DOT: "Graphviz DOT; convert it with `gv2gml`",
    r"(?i)dl[\s,]+n\s*=": "UCINET DL; export it as Pajek",
    r"(?i)nodedef>": "GDF; export it as GraphML",
}
_TELLING_BYTES = 2**16  # How much of a text is looked at to tell its format.
_COMMENTS = r"(?:\s*+[#%][^\r\n]*+)*+\s*+"
_TITLE = r"(?:[^\r\n]*+[\r\n]++){0,5}?"
_FORMATS = {
    "mtx": r"(?i)%+\s*MatrixMarket\b",
    "graphml": r"<(\?xml|!--|!DOCTYPE|(\w+:)?graphml\b)",
    "pajek": rf"(?i){_TITLE}{_COMMENTS}\*(network\b|vertices\s+\d)",
    "gml": rf'(?:{_COMMENTS}\w++\s++(?:"[^"]*+"|[-+.\d][-+.\deE]*+))*?{_COMMENTS}graph\s*\[',
}


def format_of(head: bytes, encoding: str | None) -> str:
    """The format, where "edgelist" stands for all plain text. What is not read is named."""
    if head.startswith(OUR_TEXT.encode()):
        return "edgelist"
    if re.match(rb"PAR1(?![\t -\xff])", head):  # An edge list may start with the gene PAR1.
        return "parquet"
    if re.match(NPZ, head, re.DOTALL):
        return "npz"
    for magic, kind in _NOT_GRAPHS.items():
        if re.match(magic, head, re.DOTALL):
            raise ReadError(f"it is {kind}")
    try:
        text = head[:_TELLING_BYTES].decode(encoding or wide_encoding(head) or "utf-8", "replace")
    except UnicodeError:
        raise ReadError(f"it is not {encoding} text; check --encoding") from None
    text = text.lstrip("\ufeff \t\r\n")
    for pattern, kind in _OTHER_TEXT.items():
        if re.match(pattern, text):
            raise ReadError(f"it looks like {kind} (or, if it is not, pass --format)")
    return next((name for name, start in _FORMATS.items() if re.match(start, text)), "edgelist")

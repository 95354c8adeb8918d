"""GraphML, streamed through Expat. Entities are refused, and nothing outside the file is opened."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NoReturn
from xml.parsers import expat

from caronfox.errors import ReadError
from caronfox.io.cells import shown
from caronfox.io.content.stream import Content
from caronfox.io.content.text import MAX_LINE, encoding_name, transcoded, wide_encoding
from caronfox.io.source.build import Source
from caronfox.io.source.declared import Declared
from caronfox.io.source.options import Options

_LONGEST_TAG = 16 * MAX_LINE
_MAX_DEPTH = 100
_DRAWN = "NodeLabel"  # The label that yEd draws on a node.
_FOREIGN = ""
# The values of a graph's `edgedefault`, and of an edge's own `directed`.
_DIRECTED = dict.fromkeys(("directed", "true", "1"), True)
_DIRECTED |= dict.fromkeys(("undirected", "false", "0"), False)
_TYPES: dict[str, Callable[[str], object]] = {
    "int": int,
    "long": int,
    "float": float,
    "double": float,
}
_TYPES["boolean"] = lambda text: text.strip().lower() in ("true", "1")


class _Reader:
    def __init__(self, encoding: str | None) -> None:
        self.graph = Declared()
        self.parser = expat.ParserCreate(encoding)
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.EntityDeclHandler = self._entity
        self.parser.SkippedEntityHandler = self._entity
        self.parser.NotStandaloneHandler = self._outside
        self.has_outside_dtd = False
        self._path: list[str] = []
        self._keys: dict[str, str] = {}  # The name of each key's attribute.
        self._types: dict[str, str] = {}
        self._defaults: dict[str, str] = {}
        # The nodes and edges that are open: each one's line, XML attributes and data.
        self._items: list[tuple[int, dict[str, str], dict[str, str]]] = []
        self._key = ""
        self._text: tuple[dict[str, str], int] | None = None
        self._graphs = 0
        self._directed: list[bool | None] = [None]  # The default of each graph that is open.

    def _refuse(self, cause: str) -> NoReturn:
        raise ReadError(f"line {self.parser.CurrentLineNumber} {cause}")

    def _entity(self, name: str, *_: object) -> None:
        self._refuse(f"uses the XML entity {shown(name)}, and entities are never expanded")

    def _outside(self) -> int:
        self.has_outside_dtd = True
        return 1

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        parent = self._path[-1] if self._path else None
        # What lies in a value belongs to another language, whatever its elements are called.
        self._path.append(_FOREIGN if parent in ("data", "default", _FOREIGN) else tag)
        line = self.parser.CurrentLineNumber
        if parent is None and tag != "graphml":
            self._refuse(f"starts an XML document of the kind {shown(tag)}, which is not GraphML")
        if len(self._path) > _MAX_DEPTH:
            self._refuse(f"nests elements more than {_MAX_DEPTH} deep")
        if parent == "graph" and tag in ("node", "edge"):
            self._items.append((line, attributes, dict(self._defaults) if tag == "node" else {}))
        elif parent == "graph" and tag == "hyperedge":
            self._refuse("has a hyperedge, and an edge here joins two nodes")
        elif self._path[-1] == "graph":
            self._directed.append(
                _DIRECTED.get(attributes.get("edgedefault", ""), self._directed[-1])
            )
            self._graphs += parent == "graphml"
            if self._graphs > 1:
                self._refuse("starts a second graph; keep one to a file")
        elif parent == "graphml" and tag == "key":
            name = self._keys[attributes.get("id", "")] = attributes.get("attr.name", "")
            self._key = name if attributes.get("for", "all") in ("node", "all") else ""
            self._types[self._key] = attributes.get("attr.type", "")
        elif parent == "key" and tag == "default" and self._key:
            self._collect(self._defaults)
        elif tag == _DRAWN and self._items and not self._items[-1][2].get(_DRAWN):
            self._key = _DRAWN
            self._collect(self._items[-1][2])
        elif parent in ("node", "edge") and tag == "data" and self._items:
            self._key = self._keys.get(attributes.get("key", ""), "")
            if self._key:
                self._collect(self._items[-1][2])

    def _collect(self, values: dict[str, str]) -> None:
        values[self._key] = ""
        self._text = values, len(self._path)

    def _characters(self, text: str) -> None:
        if self._text and self._text[1] == len(self._path):
            values = self._text[0]
            values[self._key] += text
            if len(values[self._key]) > MAX_LINE:
                self._refuse("has a value that is longer than the limit of 1 MB")

    def _end(self, _: str) -> None:
        if self._text and self._text[1] == len(self._path):
            self._text = None
        tag = self._path.pop()
        if tag == "graph":
            self._directed.pop()
        elif self._path[-1:] == ["graph"] and tag in ("node", "edge"):
            line, own, data = self._items.pop()
            values = {name.lower(): text for name, text in data.items()}
            if tag == "edge":
                directed = _DIRECTED.get(own.get("directed", ""), self._directed[-1])
                ends = own.get("source"), own.get("target")
                self.graph.edge(line, *ends, directed, values.get("weight", ""))
                return
            name = values.get("name") or values.get("label") or data.pop(_DRAWN, "").strip()
            side = values.get("bipartite", values.get("type"))
            typed = {key: self._typed(key, text) for key, text in data.items()}
            self.graph.node(line, own.get("id"), name, side, typed)

    def _typed(self, name: str, text: str) -> object:
        with suppress(KeyError, ValueError):
            return _TYPES[self._types[name]](text)
        return text


def _utf8(content: Content, encoding: str | None) -> Iterator[bytes]:
    named = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)""", content.head[:200])
    declared = named[1].decode() if named else "utf-8"
    if re.match("(?i)utf-?(16|32)", declared):  # It could not be read as ASCII if that were so.
        declared = "utf-8"
    encoding = encoding or wide_encoding(content.head) or Options(encoding=declared).encoding
    content.notes.append(encoding_name(str(encoding)))
    chunks = content.chunks if encoding == "utf-8" else transcoded(content.chunks, str(encoding))
    return chain([next(chunks).removeprefix(codecs.BOM_UTF8).lstrip()], chunks)


def source(content: Content, options: Options) -> Source:
    """The one graph in a GraphML file.

    Nodes are named by their ids. Where those are n0, n1... as igraph and yEd make them up, a `name`
    or `label` attribute, or yEd's label, takes their place.
    """
    options.allow_only("GraphML", "encoding", "two_mode")
    reader = _Reader("utf-8")
    fed, tail = 0, b""
    try:
        for chunk in _utf8(content, options.encoding):
            reader.parser.Parse(chunk, False)
            fed += len(chunk)
            if fed - reader.parser.CurrentByteIndex > _LONGEST_TAG:
                raise ReadError("a tag is longer than the limit of 16 MB")
            # Where a DTD is out of reach, Expat drops an unknown entity from an id without a word.
            unknown = rb"&(?!(?:amp|lt|gt|quot|apos);)[^\W\d][\w.-]*;"
            if reader.has_outside_dtd and re.search(unknown, tail + chunk):
                raise ReadError("it uses an XML entity, and entities are never expanded")
            tail = chunk[-200:]
        reader.parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise ReadError(
            f"line {error.lineno} is not well-formed XML ({expat.ErrorString(error.code)}), so the "
            "file is damaged, cut off, or in another --encoding"
        ) from error
    made_up = all(re.fullmatch(r"n\d+(::n\d+)*", key) for key in reader.graph.keys)
    return reader.graph.source("GraphML", prefer_names=made_up, bipartite=options.two_mode)

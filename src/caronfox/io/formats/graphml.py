"""GraphML, streamed through Expat. Entities are refused, and nothing outside the file is opened."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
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
_FOREIGN = ""  # The tag given to what lies in a value, and so belongs to another language.
# The values of a graph's `edgedefault`, and of an edge's own `directed`.
_DIRECTED = dict.fromkeys(("directed", "true", "1"), True)
_DIRECTED |= dict.fromkeys(("undirected", "false", "0"), False)
_TYPES: dict[str, Callable[[str], object]] = dict.fromkeys(("int", "long"), int)
_TYPES |= dict.fromkeys(("float", "double"), float)
_TYPES["boolean"] = lambda text: text.strip().lower() in ("true", "1")


class _Reader:
    """Builds the tree of elements, and takes each node and edge out of it as it ends."""

    def __init__(self) -> None:
        self.graph, self._tree = Declared(), TreeBuilder()
        self.parser = expat.ParserCreate("utf-8")
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._tree.data
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._entity
        self.parser.NotStandaloneHandler = self._outside
        self.has_outside_dtd = False
        self.last_tag = 0  # The byte at which it starts.
        self._open: list[tuple[int, Element]] = []  # Each with the line on which it starts.
        self._names: dict[str, str] = {}  # Of each key's attribute.
        self._types: dict[str, str] = {}  # Of the nodes' attributes, by name.
        self._defaults: dict[str, str] = {}
        self._directed: list[bool | None] = [None]  # The default of each graph that is open.
        self._graphs = 0

    def _refuse(self, cause: str) -> NoReturn:
        raise ReadError(f"line {self.parser.CurrentLineNumber} {cause}")

    def _entity(self, name: str, *_: object) -> None:
        self._refuse(f"uses the XML entity {shown(name)}, and entities are never expanded")

    def _outside(self) -> int:
        self.has_outside_dtd = True
        return 1

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, parent = tag.rpartition(":")[2], self._open[-1][1].tag if self._open else None
        if parent is None and tag != "graphml":
            self._refuse(f"starts an XML document of the kind {shown(tag)}, which is not GraphML")
        if len(self._open) >= _MAX_DEPTH:
            self._refuse(f"nests elements more than {_MAX_DEPTH} deep")
        if parent in ("data", "default", _DRAWN, _FOREIGN) and tag != _DRAWN:
            tag = _FOREIGN
        elif tag == "hyperedge":
            self._refuse("has a hyperedge, and an edge here joins two nodes")
        elif tag == "graph":
            outer = self._directed[-1]
            self._directed.append(_DIRECTED.get(attributes.get("edgedefault", ""), outer))
            self._graphs += parent == "graphml"
            if self._graphs > 1:
                self._refuse("starts a second graph; keep one to a file")
        self.last_tag = self.parser.CurrentByteIndex
        self._open.append((self.parser.CurrentLineNumber, self._tree.start(tag, attributes)))

    def _end(self, _: str) -> None:
        line, element = self._open.pop()
        self._tree.end(element.tag)
        if element.tag == "key":
            self._key(element)
        elif element.tag == "graph":
            self._directed.pop()
        elif element.tag in ("node", "edge") and (parent := self._open[-1][1]).tag == "graph":
            self._item(line, element)
            del parent[-1]

    def _key(self, key: Element) -> None:
        name = self._names[key.get("id", "")] = key.get("attr.name", "")
        if name and key.get("for", "all") in ("node", "all"):
            self._types[name] = key.get("attr.type", "")
            if (default := key.findtext("default")) is not None:
                self._defaults[name] = default

    def _item(self, line: int, item: Element) -> None:
        data = dict(self._defaults) if item.tag == "node" else {}
        for own in item.findall("data"):
            if name := self._names.get(own.get("key", "")):
                data[name] = own.text or ""
        values = {name.lower(): text for name, text in data.items()}
        if item.tag == "edge":
            directed = _DIRECTED.get(item.get("directed", ""), self._directed[-1])
            ends = item.get("source"), item.get("target")
            self.graph.edge(line, *ends, directed, values.get("weight", ""))
            return
        drawn = next((own.text for own in item.iter(_DRAWN) if own.text), "").strip()
        name = values.get("name") or values.get("label") or drawn
        side = values.get("bipartite", values.get("type"))
        typed = {key: self._typed(key, text) for key, text in data.items()}
        self.graph.node(line, item.get("id"), name, side, typed)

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
    reader = _Reader()
    fed, tail = 0, b""
    try:
        for chunk in _utf8(content, options.encoding):
            reader.parser.Parse(chunk, False)
            fed += len(chunk)
            if fed - reader.last_tag > _LONGEST_TAG:
                raise ReadError("a tag or a value is longer than the limit of 16 MB")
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

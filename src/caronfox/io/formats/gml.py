"""GML. NetworkX refuses real files for a repeated arc or an accent, so it is parsed here."""

import html.entities
import re
import sys
from collections.abc import Iterator

from caronfox.errors import ReadError
from caronfox.io.cells import is_number, shown
from caronfox.io.content.stream import Content
from caronfox.io.content.text import MAX_LINE, text_blocks
from caronfox.io.source.build import Source
from caronfox.io.source.declared import Declared
from caronfox.io.source.options import Options

_LONGEST_LINE = 64 * MAX_LINE
_MAX_DEPTH = 100
_SURROGATES = range(0xD800, 0xE000)
_TOKEN = re.compile(r'"[^"]*+"?|[\[\]\n]|#[^\n]*+|[^\s\[\]"]++')
_KEY = re.compile(r"[^\W\d][\w.:-]*")
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,8});")
_INTEGER = re.compile(r"[-+]?[0-9]{1,400}")
_IDS = ("id", "source", "target")  # Unless quoted they are numbers, so that +1, 01 and 1 are one.


def _tokens(content: Content, encoding: str | None) -> Iterator[tuple[int, str]]:
    open_string, line = "", 1
    for _, block in text_blocks(content, encoding, _LONGEST_LINE):
        text, open_string = open_string + block.decode(), ""
        for match in _TOKEN.finditer(text):
            token = match[0]
            if token == "\n":
                line += 1
            elif token[0] == '"' and token[-1] != '"':
                open_string = token
            elif token[0] != "#":
                yield line, token
                line += token.count("\n")
        if len(open_string) > MAX_LINE:
            break
    if open_string:
        raise ReadError(f"line {line} opens a quote that is not closed")


def _character(entity: re.Match[str]) -> str:
    name = entity[1].lower()
    if name[0] != "#":
        return html.unescape(entity[0]) if f"{entity[1]};" in html.entities.html5 else entity[0]
    code = int(name[2:], 16) if name[1] == "x" else int(name[1:])
    return chr(code) if code <= sys.maxunicode and code not in _SURROGATES else entity[0]


def _value(token: str) -> str:
    return _ENTITY.sub(_character, token[1:-1]) if token[0] == '"' else token


def source(content: Content, options: Options) -> Source:
    """The one graph in a GML file. Nodes are named by their labels, where those are distinct."""
    options.allow_only("GML", "encoding", "two_mode")
    graph = Declared()
    path: list[str] = []
    item: dict[str, str] = {}
    attributes: dict[str, object] = {}
    directed = False
    key, graphs, line, start = "", 0, 1, 1
    for line, token in _tokens(content, options.encoding):
        if not key and token == "]" and path:
            if path == ["graph", "node"]:
                name = item.get("label") or item.get("name")
                graph.node(
                    start, item.get("id"), name, item.get("bipartite", item.get("type")), attributes
                )
            elif path == ["graph", "edge"]:
                graph.edge(
                    start, item.get("source"), item.get("target"), None, item.get("weight", "")
                )
            path.pop()
        elif token == "]" or not (key or _KEY.fullmatch(token)):
            raise ReadError(f"line {line} is not GML: {shown(token)} is out of place")
        elif not key:
            key, typed_key = token.lower(), token
        elif token == "[":
            path.append(key)
            graphs += path == ["graph"]
            if graphs > 1:
                raise ReadError(f"line {line} starts a second graph; keep one to a file")
            if len(path) > _MAX_DEPTH:
                raise ReadError(f"line {line} nests lists more than {_MAX_DEPTH} deep")
            if len(path) == 2:
                item, attributes, start = {}, {}, line
            key = ""
        else:
            if path == ["graph"] and key == "directed":
                directed = _value(token) != "0"
            if len(path) == 2:
                if key in item and key in (("id",) if path[1] == "node" else ("source", "target")):
                    raise ReadError(f"line {line} gives a second {key} to one {path[1]}")
                whole = _INTEGER.fullmatch(token)
                item[key] = str(int(token)) if whole and key in _IDS else _value(token)
                if path[1] == "node" and key != "id":
                    number = (
                        int if whole else float if is_number(token) and "," not in token else None
                    )
                    attributes[typed_key] = number(token) if number else item[key]
            key = ""
    if path or key:
        raise ReadError(f"it ends at line {line} with a list still open, so it is cut off")
    result = graph.source("GML", prefer_names=True, bipartite=options.two_mode)
    result.directed = directed
    return result

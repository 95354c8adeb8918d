"""Pajek networks. NetworkX passes over the list sections in silence, so they are parsed here."""

import re
from collections.abc import Iterator

from caronfox.errors import ReadError
from caronfox.io.cells import as_float, is_number
from caronfox.io.content.stream import Content
from caronfox.io.content.text import lines, text_blocks
from caronfox.io.edgelist.splitter import Row, refusal
from caronfox.io.source.build import Source
from caronfox.io.source.declared import Declared
from caronfox.io.source.options import Options

_FIELD = re.compile(r'"((?:[^"\\]|\\.)*+)"(?!\S)|"([^"]*+)"(?!\S)|(\S++)')
_NUMBER = re.compile("[0-9]{1,18}")
_MEND = "mend or remove it"
_PAIRS, _LISTS = ("*edges", "*arcs"), ("*edgeslist", "*arcslist")
_VALUES = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def _rows(content: Content, encoding: str | None) -> Iterator[Row]:
    for line, padded in lines(text_blocks(content, encoding)):
        if (text := padded.strip()) and text[0] not in "%#":
            fields = [
                re.sub(r'\\(["\\])', r"\1", escaped) or quoted or bare
                for escaped, quoted, bare in _FIELD.findall(text)
            ]
            yield Row(line, text, fields)


class _Network:
    def __init__(self, row: Row) -> None:
        if not row.fields[1:] or not all(map(_NUMBER.fullmatch, row.fields[1:3])):
            raise refusal(row, "should give the number of vertices", "mend it")
        self.size = int(row.fields[1])
        self.first_mode = int(row.fields[2]) if len(row.fields) > 2 else 0
        self.graph = Declared()
        self.listed: set[int] = set()
        self.matrix_rows = 0

    def _vertex(self, row: Row, field: str) -> int:
        if not _NUMBER.fullmatch(field) or not 1 <= int(field) <= self.size:
            raise refusal(row, f"needs vertex numbers from 1 to {self.size:,}", _MEND)
        return int(field)

    def _declare(self, row: Row, vertex: int, name: str) -> None:
        self.listed.add(vertex)
        side = int(vertex > self.first_mode) if self.first_mode else None
        self.graph.node(row.line, str(vertex), name, side, {})

    def vertex(self, row: Row) -> None:
        name = row.fields[1] if len(row.fields) > 1 else row.fields[0]
        if re.match(r'\S+\s+"[^"]*$', row.text):
            raise refusal(row, "has a quote that is not closed", "mend it")
        self._declare(row, self._vertex(row, row.fields[0]), name.replace("&#34;", '"'))

    def edges(
        self, row: Row, fields: list[str], directed: bool | None = None, weight: str = ""
    ) -> None:
        """Join the first of `fields` to each of the others."""
        first, *others = (self._vertex(row, field) for field in fields)
        for other in others:
            for vertex in {first, other} - self.listed:
                self._declare(row, vertex, str(vertex))
            self.graph.edge(row.line, str(first), str(other), directed, weight)

    def matrix_row(self, row: Row) -> None:
        width = self.size - self.first_mode
        if len(row.fields) != width or not all(map(is_number, row.fields)):
            raise refusal(row, f"should be a row of {width:,} numbers", "mend it")
        self.matrix_rows += 1
        ones = [
            str(column)
            for column, value in enumerate(row.fields, self.first_mode + 1)
            if as_float(value)
        ]
        self.edges(row, [str(self.matrix_rows), *ones])

    def end_matrix(self) -> None:
        if self.matrix_rows != (expected := self.first_mode or self.size):
            raise ReadError(f"its matrix has {self.matrix_rows:,} of {expected:,} rows")
        self.matrix_rows = 0


def source(content: Content, options: Options) -> Source:
    """The one network in a Pajek file. A two-mode network is bipartite."""
    options.allow_only("Pajek", "encoding", "two_mode")
    network, section = None, ""
    for row in _rows(content, options.encoding):
        if row.text[0] == "*":
            word = row.fields[0].lower().partition(":")[0]
            if network and section == "*matrix":
                network.end_matrix()
            if word == "*vertices" and section in _VALUES:
                continue
            if word in ("*vertices", "*network") and network:
                raise refusal(row, "starts a second network", "keep one to a file")
            if word not in ("*network", "*vertices", "*matrix", *_PAIRS, *_LISTS, *_VALUES):
                raise refusal(row, "starts a section that is not understood", "remove the section")
            section = word
            network = _Network(row) if word == "*vertices" else network
        elif network is None or section in _VALUES:
            continue  # A title, or what is said of the vertices.
        elif section == "*vertices":
            network.vertex(row)
        elif section == "*matrix":
            network.matrix_row(row)
        elif section in _PAIRS and len(row.fields) < 2:
            raise refusal(row, "has one vertex, where two are expected", _MEND)
        elif section in _PAIRS:
            network.edges(row, row.fields[:2], section == "*arcs", *row.fields[2:3])
        else:
            # In a list, Pajek takes a negative number for the vertex of its absolute value.
            listed = [field.removeprefix("-") for field in row.fields]
            network.edges(row, listed, section == "*arcslist")
    if network is None:
        raise ReadError("there is no *Vertices line")
    if section == "*matrix":
        network.end_matrix()
    result = network.graph.source("Pajek", prefer_names=True, bipartite=options.two_mode)
    result.nodes = network.size
    return result

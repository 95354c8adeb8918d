"""Edge lists as text, SNAP's and KONECT's included.

A block of lines goes to the compiled parser if its ids are integers, to Arrow's if they are text,
and to the general parser if those meet anything unusual. Wherever one of the quick parsers gives a
result, the general one gives the same.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

from caronfox._core.words import plural
from caronfox.errors import ReadError
from caronfox.io.content.stream import CHUNK, Content
from caronfox.io.content.text import Blocks, from_line, text_blocks
from caronfox.io.edgelist import adjacency, audit, lookalikes, sample
from caronfox.io.edgelist.integers import parse_integers
from caronfox.io.edgelist.layout import Layout, sniff
from caronfox.io.source.build import Batch, Columns, Source
from caronfox.io.source.options import Options
from caronfox.io.table import columns, formulas, headings
from caronfox.io.table.rows import Row, Splitter, is_number, refusal, shown

# The first word of an opening comment such as "#nodes 34".
_SETTING = re.compile(r"(?i).*[:=]|!.*|n|m|nodes|vertices|edges|arcs|version|seed|\w+_\w+")
_LEAST_FOR_ARROW = 2**15  # Fewer bytes than this are parsed sooner than its patterns compile.
_WIDEST_FOR_ARROW = 64  # Fields in a row, each of which lengthens the pattern.


class _Parser:
    """The general parser: any ids, with quotes, comments and the reasons to refuse a row."""

    def __init__(self, layout: Layout, options: Options) -> None:
        self._layout, self._options = layout, options
        self._splitter = Splitter(layout.delimiter)
        self._audit = audit.Audit(layout, options.ids, header_given=options.header is not None)
        self._numeric = bool(layout.ids) and all(map(is_number, layout.ids))
        self._marked_ids = any(label[:1] in ("#", "%") for label in layout.ids)
        self._repeated_headers = self._commented_rows = 0

    def _is_comment(self, line: int, text: str) -> bool:
        """Whether a line that starts with # or % is a comment, or an edge such as #tag,bob."""
        layout = self._layout
        if self._options.comments is not None or layout.ours:
            return self._options.comments is not False
        if not text.lstrip("#%")[:1].strip():
            return True
        fields = self._splitter.fields(text)
        if len(fields) <= max(layout.pair) or (layout.width and len(fields) != layout.width):
            return not (self._marked_ids and line > layout.first.line and " " not in text)
        bare = [fields[0].lstrip("#%").strip(), *fields[1:]]
        ends = [bare[i] for i in layout.pair]
        if audit.SHEET_ERROR.fullmatch(fields[0]):
            return False
        if line < layout.first.line and (
            headings.name_ends(bare) or headings.sound_like_ids(ends) or _SETTING.fullmatch(bare[0])
        ):
            return True
        if self._marked_ids or all(fields[i][:1] == text[0] for i in layout.pair):
            self._marked_ids = True
            return False
        if self._numeric and (is_number(bare[0]) or not any(map(is_number, ends))):
            self._commented_rows += is_number(bare[0])
            return True
        known = any(fields[i] in layout.ids for i in layout.pair) and bare[0] not in layout.ids
        if layout.header and layout.delimiter != " " and known and not self._numeric:
            self._marked_ids = True
            return False
        cure = f"pass --comments to skip such lines, or --no-comments if ids start with {text[0]}"
        raise refusal(Row(line, text, fields), "may be a comment or an edge", cure)

    def _check_shape(self, row: Row) -> None:
        layout, fields = self._layout, row.fields
        if not fields:
            raise refusal(row, "has a quote that is not closed as it should be", "mend the line")
        spare = fields[layout.width :] if layout.width else []
        if len(fields) >= max(layout.width, max(layout.pair) + 1) and (
            not any(spare) or spare[0].startswith("#")
        ):
            return
        cause = f"has {plural(len(fields), 'field')}, where {layout.width or 'more'} are expected"
        if row.line == layout.first.line:
            cure = f"if it is a title or a count, pass --skip {row.line}, or else check --delimiter"
        elif len(fields) <= max(layout.pair):
            cure = "mend or remove it, or check --delimiter"
        else:
            numbers = ",".join(str(i + 1) for i in layout.pair)
            past_header = f"--no-header --skip {layout.start - 1} " if layout.header else ""
            cure = (
                "put quotes around an id that holds the delimiter, or, if no other field is ever "
                f"an id, pass {past_header}--columns {numbers}"
            )
        raise refusal(row, cause, cure)

    def _integers(self, rows: list[Row], ids: list[str]) -> list[str]:
        plain = [audit.as_integer(label) or "" for label in ids]
        if "" in plain:
            place = plain.index("")
            cause = f"has the id {shown(ids[place])}, which is not an exact whole number"
            raise refusal(rows[place], cause, "mend it, or leave out --ids integer")
        return plain

    def _parse(self, line: int, block: bytes) -> Batch:
        layout = self._layout
        first, second = layout.pair
        lines = _lines(iter([(line, block)]))
        rows, left, right = [], [], []
        for row in self._splitter.rows(lines, self._is_comment):
            if layout.header and row.fields == layout.first.fields and not layout.ours:
                self._repeated_headers += 1  # Files have been joined end to end.
                continue
            if len(row.fields) != layout.width or not layout.width:
                self._check_shape(row)
            one, two = row.fields[first], row.fields[second]
            if not one and not two:
                cause = "has no ids, as in a table that holds nodes as well as edges"
                raise refusal(row, cause, "keep only the rows of edges")
            if not one or not two:
                raise refusal(row, "has an empty id", "fill it in, or remove the line")
            if ("\n" in one or "\n" in two) and self._options.ids != "text":
                cure = "close its quote, or pass --ids text if the id does hold a line break"
                raise refusal(row, "has an id that runs over the line's end", cure)
            rows.append(row)
            left.append(one)
            right.append(two)
        self._audit.texts(rows, left, right)
        if layout.escaped:
            left, right = list(map(formulas.unguard, left)), list(map(formulas.unguard, right))
        if self._options.ids == "integer":
            left, right = self._integers(rows, left), self._integers(rows, right)
        return left, right

    def _parse_integers(self, block: bytes) -> Batch | None:
        layout, comments = self._layout, self._options.comments is not False
        batch = parse_integers(
            block, layout.delimiter, layout.pair, layout.width, comments=comments
        )
        if batch:
            self._audit.integers(len(batch[0]))
        return batch

    def _parse_texts(self, line: int, block: bytes) -> Batch | None:
        from caronfox.io.edgelist import texts

        layout, fields = self._layout, self._layout.first.fields
        width = layout.width or len(fields)
        guarded = layout.escaped and b"\"'" in block
        fits = max(layout.pair) < len(fields) and width <= _WIDEST_FOR_ARROW
        if guarded or not fits or self._options.ids == "integer":
            return None
        digits = self._audit.counts_words
        batch = texts.parse_texts(block, layout.delimiter, layout.pair, width, digits=digits)
        if batch is None:
            return None
        again = 0
        if layout.header or not layout.sure:
            again = sum(texts.count(end, batch) for end in {fields[i] for i in layout.pair})
        if again and layout.header:  # The header may have been repeated.
            return None
        rows = len(batch[0])
        last = block[block.rfind(b"\n", 0, -1) + 1 : -1].decode()
        self._audit.plain(rows, again, Row(line + rows - 1, last, self._splitter.fields(last)))
        return batch

    def batches(self, blocks: Blocks) -> Iterator[Batch]:
        layout = self._layout
        for line, block in _first_rows_apart(blocks):
            batch = None
            if not self._splitter.inside_row:
                if self._numeric and not layout.escaped:
                    batch = self._parse_integers(block)
                if not batch and len(block) >= _LEAST_FOR_ARROW:
                    batch = self._parse_texts(line, block)
            yield batch or self._parse(line, block)
        for row in self._splitter.end():
            self._check_shape(row)
        self._audit.finish()
        if self._marked_ids:
            layout.notes.append("ids may start with # or %")
        if self._commented_rows:
            layout.notes.append(f"{plural(self._commented_rows, 'commented-out row')} skipped")
        if self._repeated_headers:
            layout.notes.append(f"{plural(self._repeated_headers, 'repeated header')} skipped")


def _first_rows_apart(blocks: Blocks) -> Blocks:
    """The same lines, with a short first block: comments and the audit need the general parser."""
    for line, block in islice(blocks, 1):
        rest = block.split(b"\n", columns.SAMPLE_ROWS)[-1]
        yield line, block[: len(block) - len(rest)]
        if rest:
            yield line + columns.SAMPLE_ROWS, rest
    yield from blocks


def _lines(blocks: Blocks) -> Iterator[tuple[int, str]]:
    for line, block in blocks:
        yield from enumerate(block.decode().split("\n")[:-1], line)


def source(content: Content, options: Options) -> Source:
    """The edges in plain text: an edge list, or one of the formats that look like one."""
    blocks = from_line(text_blocks(content, options.encoding), (options.skip or 0) + 1)
    head = list(islice(blocks, 2))
    if not head:
        raise ReadError("there is no edge" + (" after the lines to skip" if options.skip else ""))
    text = b"".join(block for _, block in head)
    top = sample.take(text.decode(), head[0][0], options, whole=len(content.head) < CHUNK)
    blocks = chain(head, blocks)
    name: str | None = options.format
    if not (name or options.columns or top.is_our_text):
        name = lookalikes.format_of(top, content.extension)
    if name in adjacency.SOURCES:
        return adjacency.SOURCES[name](_lines(from_line(blocks, top.start)), top, options)

    layout = sniff(top, options)
    batches = _Parser(layout, options).batches(from_line(blocks, layout.start))
    bipartite = layout.bipartite if options.bipartite is None else options.bipartite
    check = None if options.ids or layout.ours else audit.warn_of_lookalikes
    table = options.bipartite is None and not layout.ours
    return Source(
        batches,
        layout.notes,
        bipartite,
        check=check,
        directed=layout.directed,
        table=table,
        columns=Columns(layout.pair, layout.width, layout.names),
    )

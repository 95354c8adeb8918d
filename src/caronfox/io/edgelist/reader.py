"""Tables as text, SNAP's and KONECT's edge lists included.

A block of lines goes to the compiled parser if only integer ids are wanted, and else to Arrow's.
The general parser takes it if those meet anything unusual. Wherever a quick parser gives a result,
the general one gives the same.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from caronfox._core.words import plural
from caronfox.errors import ReadError
from caronfox.io.cells import SAMPLE_ROWS, SHEET_ERROR, TOTAL, is_number, mostly
from caronfox.io.content.stream import CHUNK, Content
from caronfox.io.content.text import Blocks, from_line, lines, text_blocks
from caronfox.io.edgelist import adjacency, comments, delimiters, lookalikes, sample
from caronfox.io.edgelist.dialect import Layout, sniff
from caronfox.io.edgelist.integers import parse_integers
from caronfox.io.edgelist.splitter import ONE_MARK, Row, Splitter, refusal
from caronfox.io.source.build import Source
from caronfox.io.source.labels import texts
from caronfox.io.source.options import Options
from caronfox.io.table import formulas, headings
from caronfox.io.table.rows import Batch, Rows, Wanted

# The first word of an opening comment such as "#nodes 34".
_SETTING = re.compile(r"(?i).*[:=]|!.*|n|m|nodes|vertices|edges|arcs|version|seed|\w+_\w+")
_LEAST_FOR_ARROW = 2**15  # Fewer bytes than this are parsed sooner than its patterns compile.
_WIDEST_FOR_ARROW = 500  # Fields in a row, each of which lengthens the pattern.


class _Parser:
    """Gives the wanted columns of each block, with the reasons to skip or refuse a row."""

    def __init__(self, layout: Layout, options: Options, wanted: Wanted) -> None:
        self._layout, self._options, self._wanted, self._ends = layout, options, wanted, wanted.ends
        self._splitter = Splitter(layout.dialect.delimiter)
        ids = [cell for row in layout.body for i in self._ends for cell in row.fields[i : i + 1]]
        self._numeric = mostly(is_number, ids)
        self._marked_ids = any(label[:1] in ("#", "%") for label in ids)
        self._escaped = layout.ours and layout.dialect.header
        self._repeated_headers = self._commented_rows = self._totals = 0

    def _is_comment(self, line: int, text: str) -> bool:
        """Whether a line that starts with # or % is a comment, or an edge such as #tag,bob."""
        layout = self._layout
        if self._options.comments is not None or layout.ours:
            return self._options.comments is not False
        if not text.lstrip("#%")[:1].strip():
            return True
        fields = self._splitter.fields(text)
        if len(fields) <= max(self._ends) or (not layout.ragged and len(fields) != layout.width):
            return not (self._marked_ids and line > layout.first.line and " " not in text)
        bare = [fields[0].lstrip("#%").strip(), *fields[1:]]
        ends = [bare[i] for i in self._ends]
        if SHEET_ERROR.fullmatch(fields[0]):
            return False
        if line < layout.first.line and (
            headings.name_ends(bare) or headings.sound_like_ids(ends) or _SETTING.fullmatch(bare[0])
        ):
            return True
        if self._marked_ids or all(fields[i][:1] == text[0] for i in self._ends):
            self._marked_ids = True
            return False
        if self._numeric and (is_number(bare[0]) or not any(map(is_number, ends))):
            self._commented_rows += is_number(bare[0])
            return True
        cure = f"pass --comments to skip such lines, or --no-comments if ids start with {text[0]}"
        raise refusal(Row(line, text, fields), "may be a comment or an edge", cure)

    def _check_shape(self, row: Row) -> None:
        layout, fields = self._layout, row.fields
        if not fields:
            raise refusal(row, "has a quote that is not closed as it should be", "mend the line")
        spare, least = (
            fields[layout.width :],
            max(self._ends) + 1 if layout.ragged else layout.width,
        )
        if len(fields) >= least and (layout.ragged or not any(spare) or spare[0].startswith("#")):
            return
        cause = f"has {plural(len(fields), 'field')}, where {least} are expected"
        if row.line == layout.first.line:
            cure = f"if it is a title or a count, pass --skip {row.line}, or else check --delimiter"
        elif len(fields) <= max(self._ends):
            cure = "mend or remove it, or check --delimiter"
        else:
            numbers = ",".join(str(i + 1) for i in self._ends)
            past_header = f"--no-header --skip {layout.start - 1} " * layout.dialect.header
            cure = (
                "put quotes around an id that holds the delimiter, or, if no other field is ever "
                f"an id, pass {past_header}--columns {numbers}"
            )
        raise refusal(row, cause, cure)

    def _is_total(self, row: Row) -> bool:
        """Whether the last row sums the others up. If it has both ids, the user is asked."""
        word, *rest = [cell for cell in row.fields if cell] or [""]
        if self._layout.ours or not TOTAL.fullmatch(word) or not all(map(is_number, rest)):
            return False
        if len(row.fields) < self._layout.width or not all(row.fields[i] for i in self._ends):
            return True
        if self._options.ids or not rest:
            return False
        raise refusal(row, "looks like a total", "remove it, or pass --ids text if it is an edge")

    def _parse(self, line: int, block: bytes, *, last: bool) -> Batch:
        """The general parser."""
        layout, rows = self._layout, []
        for row in self._splitter.rows(lines([(line, block)]), self._is_comment):
            if layout.dialect.header and row.fields == layout.first.fields and not layout.ours:
                self._repeated_headers += 1  # Files have been joined end to end.
            elif last and self._is_total(row):
                self._totals += 1
            else:
                if len(row.fields) != layout.width:
                    self._check_shape(row)
                    row.fields.extend([""] * (layout.width - len(row.fields)))
                broken = "\n" in row.text and any("\n" in row.fields[i] for i in self._ends)
                if broken and self._options.ids != "text":
                    cure = "close its quote, or pass --ids text if the id does hold a line break"
                    raise refusal(row, "has an id that runs over the line's end", cure)
                rows.append(row)
        columns = {place: [row.fields[place] for row in rows] for place in self._wanted.places}
        if self._escaped:
            columns = {
                place: list(map(formulas.unguard, cells)) for place, cells in columns.items()
            }
        return Batch(columns, np.array([row.line for row in rows], np.int64))

    def _parse_quickly(self, line: int, block: bytes) -> Batch | None:
        layout, wanted, delimiter = self._layout, self._wanted, self._layout.dialect.delimiter
        if self._splitter.inside_row or (self._escaped and b"\"'" in block):
            return None
        plain = block
        if len(delimiter) > 1:
            if b'"' in block:
                return None
            plain, delimiter = block.replace(delimiter.encode(), ONE_MARK.encode()), ONE_MARK
        if self._numeric and {*wanted.others} <= {*wanted.ends}:
            width, skip = layout.width * (not layout.ragged), self._options.comments is not False
            ends = parse_integers(
                plain, delimiter, wanted.ends, width, comments=skip, weight=wanted.weight
            )
            if ends:  # No message names one of these rows, so comments among them may go uncounted.
                columns = dict(zip(wanted.ends, ends, strict=True))
                return Batch(columns, range(line, line + len(ends[0])))
        if len(block) < _LEAST_FOR_ARROW or layout.width > _WIDEST_FOR_ARROW:
            return None
        if layout.dialect.header and layout.first.text.encode() in block:
            return None
        from caronfox.io.edgelist.texts import parse_texts

        if not (found := parse_texts(plain, delimiter, wanted.places, layout.width)):
            return None
        return Batch(
            dict(zip(wanted.places, found, strict=True)), range(line, line + len(found[0]))
        )

    def _check_sizes_line(self, n_rows: int) -> None:
        """Refuse a first line that gives the numbers of nodes and of edges."""
        first, (*sizes, edges) = self._layout.first, self._layout.first.fields
        if self._layout.ours or self._options.header is not None or self._options.ids:
            return
        others = [cell for row in self._layout.body[1:] for cell in row.fields[:2]]
        if edges != str(n_rows - 1) or not 0 < len(sizes) <= min(2, n_rows / 5):
            return
        if all(re.fullmatch("[0-9]{1,18}", cell) for cell in (*sizes, *others)) and (
            max(map(int, others)) <= max(map(int, sizes)) < int(edges)
        ):
            cure = f"pass --skip {first.line} if it does, or --no-header if it is an edge"
            raise refusal(first, "may count the nodes and the edges", cure)

    def batches(self, blocks: Blocks, declared: int, notes: list[str]) -> Iterator[Batch]:
        n_rows = 0
        for line, block, last in _first_and_last_apart(blocks):
            batch = None if last else self._parse_quickly(line, block)
            batch = batch or self._parse(line, block, last=last)
            n_rows += len(batch.numbers)
            yield batch
        for row in self._splitter.end():
            self._check_shape(row)
        self._check_sizes_line(n_rows)
        if n_rows < declared:
            raise ReadError(
                f"it declares {declared:,} edges and has {n_rows:,}, so it is cut off or was "
                "edited; fetch it again, or mend or remove the comment that counts them"
            )
        notes += ["ids may start with # or %"] * self._marked_ids
        for count, kind in (
            (self._commented_rows, "commented-out row"),
            (self._repeated_headers, "repeated header"),
            (self._totals, "closing total"),
        ):
            notes += [f"{plural(count, kind)} skipped"] * bool(count)


def _first_and_last_apart(blocks: Blocks) -> Iterator[tuple[int, bytes, bool]]:
    """The same lines, and whether they are the last row, which may be a total.

    The first rows stand apart too, so that the comments among them slow down nothing else.
    """
    line, block = next(blocks, (1, b""))
    if rest := block.split(b"\n", SAMPLE_ROWS)[-1]:
        yield line, block[: -len(rest)], False
        line, block = line + SAMPLE_ROWS, rest
    for after in blocks:
        yield line, block, False
        line, block = after
    start = block.rstrip(b"\n\t ,;").rfind(b"\n") + 1
    yield line, block[:start], False
    yield line + block.count(b"\n", 0, start), block[start:], True


def source(content: Content, options: Options) -> Rows | Source:
    """The table in plain text, or the edges of one of the formats that look like a table."""
    blocks = from_line(text_blocks(content, options.encoding), (options.skip or 0) + 1)
    start = list(islice(blocks, 2))
    if not start:
        raise ReadError("there is no edge" + (" after the lines to skip" if options.skip else ""))
    text = b"".join(block for _, block in start).decode()
    top = sample.take(text, start[0][0], options, whole=len(content.head) < CHUNK)
    blocks = chain(start, blocks)
    name: str | None = options.format
    if not (name or options.columns or top.is_our_text):
        name = lookalikes.format_of(top, content.extension)
    if name in adjacency.SOURCES:
        return adjacency.SOURCES[name](lines(from_line(blocks, top.start)), top, options)

    layout, said = sniff(top, text, options), comments.declarations(top.comments)
    kind = delimiters.NAMES.get(top.delimiter, repr(top.delimiter))
    notes = [f"{kind}-separated edge list"]
    notes += [f"{plural(layout.titles, 'title line')} skipped"] * bool(layout.titles)
    notes.append(f"header on line {layout.first.line}" if layout.dialect.header else "no header")
    whole = [row.fields for row in layout.body if len(row.fields) >= layout.width]

    def batches(wanted: Wanted) -> Iterator[Batch]:
        parser = _Parser(layout, options, wanted)
        for batch in parser.batches(from_line(blocks, layout.start), said.edges, notes):
            if said.prefix and 1 in batch.columns:
                batch.columns[1] = [
                    own.removeprefix(said.prefix) for own in texts(batch.columns[1])
                ]
            yield batch

    return Rows(
        layout.names,
        [[fields[place] for fields in whole] for place in range(layout.width)],
        batches,
        notes,
        layout.dialect,
        from_file=True,
        ends_lead=layout.ours or (not layout.names and (said.konect or said.bipartite)),
        as_typed=layout.ours,
        directed=said.directed,
        bipartite=said.bipartite,
    )

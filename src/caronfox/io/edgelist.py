"""Edge lists as text."""

from collections.abc import Iterator

from caronfox.errors import ReadError
from caronfox.io.build import Batch, Source
from caronfox.io.options import Options
from caronfox.io.stream import Content, text_blocks


def source(content: Content, options: Options) -> Source:
    """The first two columns of each line."""

    def batches() -> Iterator[Batch]:
        for line, block in text_blocks(content, options.encoding):
            left, right = [], []
            for number, text in enumerate(block.decode().split("\n"), line):
                if (fields := text.split()) and fields[0][0] not in "#%":
                    if len(fields) < 2:
                        raise ReadError(f"line {number} has only one field")
                    left.append(fields[0])
                    right.append(fields[1])
            yield left, right

    return Source(batches(), ["edge list"])

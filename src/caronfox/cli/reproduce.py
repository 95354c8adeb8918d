"""`caronfox reproduce`."""

from pathlib import Path

from caronfox.cli import output
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.errors import CaronFoxError


def reproduce(
    *,
    out: Path,
    data: GraphFile | None = None,
    quick: bool = False,
    seed: int = 1,
    threads: int | None = None,
    json: bool = False,
    reading: ReadOptions | None = None,
) -> None:
    """Draw the figures of the mGG's paper again, and measure its claims.

    Args:
        out: The folder for the figures, as PNG and PDF, and for numbers.json.
        data: Also draw Figure 3, the held-out check, for the graph in this file.
        quick: Take fewer and smaller graphs.
        seed: Fixes every number.
        threads: How many to use; by default, one for each core.
        json: Print numbers.json, with the names of the files.
    """
    from caronfox._core import seeds
    from caronfox._core.workers import thread_count
    from caronfox.paper import claims
    from caronfox.paper.run import NUMBERS, prepared, run
    from caronfox.paper.setting import Setting

    setting = Setting(quick, seeds.resolve(seed), thread_count(threads), progress=True)
    if data is None and reading not in (None, ReadOptions()):
        raise CaronFoxError("the flags for reading a graph need --data FILE")
    named = None
    if data is not None:
        named = read(data, reading), "standard input" if data == "-" else Path(data).name
    with prepared(out, data) as files:
        numbers = run(out, setting, named)
    if json:
        output.print_json(numbers | {"files": files})
        return
    output.print_table([("", "in theory", "measured"), *claims.rows(numbers)])
    output.note(f"wrote the figures and {NUMBERS} to {out}")
    if data is None:
        output.note("Figure 3 is of a simulated graph only; add --data FILE for a real one")

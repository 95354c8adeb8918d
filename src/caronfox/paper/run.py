"""Run every part, and write the figures and their numbers to a folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style

from caronfox._core.atomic import atomic_path, check_output
from caronfox._core.lock import locked_folder
from caronfox._core.types import StrPath
from caronfox._version import __version__
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph
from caronfox.paper import growth, heldout, process, recovery, theorems, truncation
from caronfox.paper.setting import Numbers, Setting
from caronfox.report.files import save_figure

NUMBERS = "numbers.json"
_FORMATS = ("png", "pdf")
_PARTS = {
    "figure1": (process.measure, process.draw),
    "figure2": (growth.measure, growth.draw),
    "theorems": (theorems.measure, theorems.draw),
    "recovery": (recovery.measure, recovery.draw),
    "truncation": (truncation.measure, truncation.draw),
}


@contextmanager
def prepared(out: Path, data: StrPath | None) -> Iterator[list[str]]:
    """Make and lock the folder, and refuse it unless each file can be written. Yields these."""
    names = [*_PARTS, "figure3_simulated"] + ["figure3_data"] * (data is not None)
    files = [f"{name}.{format}" for name in names for format in _FORMATS] + [NUMBERS]
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise CaronFoxError(f"cannot make the folder {out}: {cause}") from error
    with locked_folder(out, out):
        for file in files:
            check_output(out / file, data)
        yield files


@matplotlib.style.context("default")
def run(out: Path, setting: Setting, data: tuple[Graph, str] | None = None) -> Numbers:
    """Measure everything, and only then write it, so that a failure leaves an old run whole.

    `data` is a graph and its name. It goes first, as the one part that may be refused.
    """
    numbers: Numbers = {"version": __version__, "seed": setting.seed, "quick": setting.quick}
    figures = {}
    if data is not None:
        numbers["figure3_data"], checked = heldout.measure_data(*data, setting)
        figures["figure3_data"] = heldout.draw(numbers["figure3_data"], checked)
    for name, (measure, draw) in _PARTS.items():
        numbers[name] = measure(setting)
        figures[name] = draw(numbers[name])
    numbers["figure3_simulated"], checked = heldout.measure_simulated(setting)
    figures["figure3_simulated"] = heldout.draw(numbers["figure3_simulated"], checked)

    for name, figure in figures.items():
        for format in _FORMATS:
            save_figure(figure, out / f"{name}.{format}")
            figure.set_layout_engine("none")  # The other formats keep the first one's layout.
    with atomic_path(out / NUMBERS) as scratch:
        scratch.write_text(json.dumps(numbers, indent=1, allow_nan=False) + "\n")
    return numbers

"""`write_twin_page`: from a finished `TwinJob` to one HTML page."""

from typing import TYPE_CHECKING, Any

import numpy as np

from caronfox._core.atomic import atomic_path
from caronfox._core.types import Ints, StrPath
from caronfox._version import __version__
from caronfox.fits.display.html import environment
from caronfox.fits.twin import TwinJob
from caronfox.graph import Graph
from caronfox.report import gaps
from caronfox.report.evidence import structure_of
from caronfox.report.twin import columns, disclosure, hubs, pictures
from caronfox.twins.columns.real import KEEP

if TYPE_CHECKING:
    from caronfox.twins.columns.twin import TableTwin

_NOTABLE_GAIN = 0.05  # In AUC. The best of a few guesses gains up to about this by luck.


def _patterns(table: "TableTwin", n_nodes: int) -> Ints:
    """The real node that each node of the twin's graph takes after."""
    assert table.plan is not None
    nodes, pattern = table.plan.nodes, np.empty(table.plan.nodes.count, np.int64)
    for some, models in map(nodes.part, range(nodes.n_parts)):
        pattern[some] = nodes.pattern[models]
    return pattern[:n_nodes]


def _tables(table: "TableTwin", twin: Graph) -> dict[str, Any]:
    real = table.real
    pairs = columns.pairs_of(real, twin)
    ids = [own.drop_null() for own in real.ids]
    holders = {"rows": real.table.ends}
    if real.nodes:
        holders["nodes"] = np.arange(len(real.nodes.rows))[:, None]
    whole = (disclosure.rows_out(title, own, holders[title]) for title, own in pairs.items())
    clock = next((own for own in pairs["rows"] if own.judged is real.clock), None)
    every = [pair for own in pairs.values() for pair in own]
    return {
        "sizes": {k: (len(v[0].real.values), len(v[0].twin.values)) for k, v in pairs.items() if v},
        "cards": {k: [columns.card(own, real.text_ids) for own in v] for k, v in pairs.items()},
        "values_out": {k: [disclosure.values_out(own, ids) for own in v] for k, v in pairs.items()},
        "rows_out": [own for own in whole if own],
        "kept": list(dict.fromkeys(own.twin.name for own in every if own.treatment == KEEP)),
        "clock": clock and clock.twin.name,
        "activity": pictures.activity(clock) if clock else {},
    }


def write_twin_page(job: TwinJob, path: StrPath) -> None:
    """Measure what a job has made, and write the page. It has no seed, path or warning."""
    real, twin, table, guesses = job.source.graph, job.measured_graph, job.measured_table, None
    if real is not None:
        has_patterns = table is not None and not table.real.rows_an_edge
        pattern = _patterns(table, twin.n_nodes) if table and has_patterns else None
        guesses = hubs.guesses(real, twin, pattern)
    fidelity = job.fidelity
    if fidelity:
        structure = gaps.twin_gaps(fidelity)
    else:
        structure = gaps.structure_gaps(structure_of(twin, twin.communities, job.seed), [])
    page = environment("caronfox.report").get_template("twin.html")
    text = page.render(
        made=job.record(),
        growth=str(job.twin.growth),
        stand_in=job.measured is not job.twin and str(job.measured.growth),
        kind=twin.kind,
        fidelity=fidelity,
        structure=structure,
        degrees=pictures.degrees(real, twin),
        table=table and _tables(table, twin),
        guesses=guesses,
        gain=guesses and np.fmax(guesses.by_rank, guesses.by_pattern) - guesses.by_degrees,
        notable_gain=_NOTABLE_GAIN,
        version=__version__,
    )
    with atomic_path(path) as scratch:
        scratch.write_bytes(text.encode())

"""Overlapping communities in a fit: as a step of fitting, in the saved file, and as a table."""

from typing import TYPE_CHECKING

import numpy as np

from caronfox._core.interrupt import deferred_interrupt
from caronfox._core.progress import Report
from caronfox._core.types import Array
from caronfox._core.workers import Workers
from caronfox.graph import Graph, label_columns
from caronfox.inference.checkpoint import Checkpoint
from caronfox.inference.driver import Run
from caronfox.inference.overlap import Overlap, link_pairs
from caronfox.inference.overlapping.chain import TRACES
from caronfox.inference.overlapping.learning import Learning
from caronfox.inference.overlapping.memberships import memberships
from caronfox.inference.posterior import Posterior

if TYPE_CHECKING:
    import pandas as pd

_TRACES, _DRAWS = "overlapping", "overlapping_data"  # The groups of the saved file.
_DIMENSIONS = {
    "repeats": ("kept", "pair"),
    "communities": ("link",),
    "alpha": ("kept", "community"),
    "mean": ("node",),
    "sd": ("node",),
}


def with_overlap(
    posterior: Posterior, run: Run, checkpoint: Checkpoint, pool: Workers, report: Report
) -> Posterior:
    """Go on from the measure's finished `run` to the communities. Ctrl-C keeps the draws so far."""
    learning = Learning(posterior, run.states)
    with deferred_interrupt() as interrupted:
        for _ in learning.segments(pool, report):
            stopping = interrupted.is_set()
            checkpoint.save(run, now=stopping)
            if stopping:
                break
    return learning.posterior()


def saved_variables(overlap: Overlap) -> dict[str, tuple[tuple[str, ...], Array]]:
    """By "group/name": the dimensions and the values."""
    variables = {f"{_DRAWS}/{name}": (d, getattr(overlap, name)) for name, d in _DIMENSIONS.items()}
    for name, size in zip(("chain", "draw"), overlap.traces[TRACES[0]].shape, strict=True):
        variables[f"{_TRACES}/{name}"] = (name,), np.arange(size)
    traces = {f"{_TRACES}/{name}": (("chain", "draw"), d) for name, d in overlap.traces.items()}
    return variables | traces


def loaded_overlap(graph: Graph, arrays: dict[str, Array]) -> Overlap | None:
    """The communities of a saved fit, if it has them."""
    if f"{_DRAWS}/alpha" not in arrays:
        return None
    draws = {name: arrays[f"{_DRAWS}/{name}"] for name in _DIMENSIONS}
    traces = {name: arrays[f"{_TRACES}/{name}"] for name in TRACES}
    return Overlap(link_pairs(graph), traces=traces, **draws)


def membership_table(posterior: Posterior) -> "pd.DataFrame":
    """See `Fit.memberships`."""
    import pandas as pd

    found = memberships(posterior)
    names = [*map(str, range(found.found)), "other"]
    columns = label_columns(posterior.graph) | {"community": found.main}
    for prefix, values in ("share", found.mean), ("sd", found.sd):
        columns |= {f"{prefix}_{name}": own for name, own in zip(names, values.T, strict=False)}
    return pd.DataFrame(columns)

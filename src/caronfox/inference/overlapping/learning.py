"""Runs the communities' chains, after those of the measure.

A chain runs in segments, each with a seed of its own, and keeps the last state of each segment
after the warm-up. What it has done lies in the run's `states`, so the checkpoint holds it.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.progress import Report
from caronfox._core.types import Floats
from caronfox._core.workers import Workers
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph, skeleton
from caronfox.inference.overlap import MOST_COMMUNITIES, Overlap
from caronfox.inference.overlapping.chain import SWEEPS_A_ROUND, TRACES, Chain
from caronfox.inference.posterior import Posterior
from caronfox.inference.sampler import Arrays

AUTOMATIC = 64
"""The number of communities on offer, unless the user gives one."""
_FORMING, _WARM_UP, _KEPT = 4, 12, 12  # Segments. Those that form communities begin the warm-up.
# A segment has one round at this many edges, and twice the rounds at a sixteenth of the edges.
_EDGES_OF_ONE_ROUND = 1.4e6
_MOST_DRIFT = 0.1  # Of the log affinity from the first half of the draws to the second.
_BYTES_A_COUNT = 5  # A float32, and a mask over it.
_BYTES_A_LINK = 5  # In one kept draw: its community and its pair's repeats, in up to two copies.
_PREFIX = "overlap_"
_MOVING = ("repeats", "communities", "alpha")


def wanted(overlapping: Any) -> bool | int | None:
    """The option as it is recorded: None, True, or a number of communities."""
    if overlapping is None or isinstance(overlapping, bool | np.bool_):
        return bool(overlapping) or None
    count = validate.count("the number of communities", overlapping, least=2)
    if count > MOST_COMMUNITIES:
        raise CaronFoxError(f"there can be at most {MOST_COMMUNITIES} communities, not {count:,}")
    return count


def _offered(overlapping: bool | int) -> int:
    return AUTOMATIC if overlapping is True else overlapping


def admitted(graph: Graph, overlapping: bool | int, chains: int) -> Graph:
    """The graph that communities are fitted to, or a refusal, before any work is done."""
    _require_memory(graph, graph.n_edges, _offered(overlapping), chains)
    if not graph.directed:
        return graph
    pairs = skeleton(graph)
    pairs.info["arcs"] = graph.n_edges
    return pairs


def _require_memory(graph: Graph, links: float, communities: int, chains: int) -> None:
    counts, draws = graph.n_nodes * communities, _KEPT * (links + graph.n_nodes)
    memory.require(
        chains * (_BYTES_A_COUNT * counts + _BYTES_A_LINK * draws),
        f"fitting {communities} communities to {graph.n_nodes:,} nodes and {links:.3g} links",
        "ask for fewer communities or chains, or fit a p-sample of the graph",
    )


def _rounds(posterior: Posterior) -> int:
    """Those of a segment. Small graphs get more, as they are cheap there. `draws` can add more."""
    by_size = round((_EDGES_OF_ONE_ROUND / posterior.graph.n_edges) ** (1 / 4))
    asked = math.ceil((posterior.settings["draws_asked"] or 0) / (_KEPT * SWEEPS_A_ROUND))
    return max(1, by_size, asked)


class _Task(NamedTuple):
    state: Arrays
    seed: int
    rounds: int
    segment: int


def _advance(chain: Chain, task: _Task) -> Arrays:
    forming, kept = task.segment < _FORMING, task.segment >= _WARM_UP
    return chain.advance(task.state, task.seed, task.rounds, forming=forming, kept=kept)


def _drift(traces: dict[str, Floats]) -> float:
    """How much the links' log affinity rose between the halves of the draws, beyond chance."""
    early, late = np.array_split(traces["log_affinity"], 2, axis=1)
    if not late.size:
        return 0.0
    return float(late.mean() - early.mean() - late.std(axis=1).mean())


def _advice(graph: Graph, overlap: Overlap) -> Iterator[str]:
    if "arcs" in graph.info:
        yield (
            f"communities take no account of directions, so the graph's {graph.info['arcs']:,} "
            f"arcs were fitted as {graph.n_edges:,} linked pairs, and all results are of pairs"
        )
    if _drift(overlap.traces) > _MOST_DRIFT:
        sweeps = overlap.traces["log_affinity"].shape[1] * SWEEPS_A_ROUND
        yield (
            "the communities were still forming when the chains stopped; "
            f"for sharper ones, ask for {max(4 * sweeps, 500)} draws or more"
        )


class Learning:
    """The communities' chains for one fit. They live in `states`, which has an entry for each."""

    def __init__(self, posterior: Posterior, states: list[Arrays]) -> None:
        count = _offered(posterior.settings["overlapping"])
        _require_memory(posterior.graph, posterior.draws["links"].mean(), count, len(states))
        self._posterior, self._states, self._chain = posterior, states, Chain(posterior, count)

    @property
    def _done(self) -> int:
        return int(self._states[0].get(_PREFIX + "segments", 0))

    @property
    def finished(self) -> bool:
        """Whether all the draws have been made."""
        return self._done == _WARM_UP + _KEPT

    def _task(self, chain: int) -> _Task:
        seed = seeds.child(self._posterior.settings["seed"], "overlap", chain, self._done)
        if self._done:
            state = {name: self._states[chain][_PREFIX + name] for name in _MOVING}
        else:
            state = self._chain.start(seed)
        return _Task(state, seed, _rounds(self._posterior), self._done)

    def segments(self, pool: Workers, report: Report) -> Iterator[None]:
        """Run to the end, yielding after each segment, when the run can be saved or left."""
        while not self.finished:
            done, tasks = self._done, list(map(self._task, range(len(self._states))))
            moved = list(pool.map(_advance, self._chain, tasks))
            for state, new in zip(self._states, moved, strict=True):
                own = {name: new[name] for name in _MOVING} | {"segments": np.array(done + 1)}
                if done >= _WARM_UP:
                    own["moments"] = new.pop("moments") + state.get(_PREFIX + "moments", 0)
                    repeats = new["repeats"].astype(np.min_scalar_type(new["repeats"].max()))
                    own |= {f"{name}_{done}": a for name, a in (new | {"repeats": repeats}).items()}
                state.update({_PREFIX + name: array for name, array in own.items()})
            report("communities", done + 1, _WARM_UP + _KEPT)
            yield

    def posterior(self) -> Posterior:
        """The posterior with its communities. Stopped in their warm-up, it has none."""
        kept, posterior = range(_WARM_UP, self._done), self._posterior
        if not self.finished:
            said = f"the fit was interrupted, and holds {len(kept)} draws of communities a chain"
            settings = posterior.settings | {"interrupted": True}
            posterior = replace(posterior, settings=settings, warnings=[said, *posterior.warnings])
        if not kept:
            return posterior

        def draws(name: str) -> list[Any]:
            return [state[f"{_PREFIX}{name}_{at}"] for state in self._states for at in kept]

        alpha = np.array(draws("alpha"), float)
        mean, square = np.sum([s[_PREFIX + "moments"] for s in self._states], axis=0).T / len(alpha)
        figures = np.reshape(draws("trace"), (len(self._states), -1, len(TRACES)))
        overlap = Overlap(
            self._chain.pairs,
            np.stack(draws("repeats")),
            np.concatenate(draws("communities")),
            alpha,
            mean,
            np.sqrt(np.maximum(square - mean**2, 0)),
            dict(zip(TRACES, np.moveaxis(figures, 2, 0), strict=True)),
        )
        said_now = _advice(posterior.graph, overlap)
        return replace(posterior, overlap=overlap, warnings=[*posterior.warnings, *said_now])

"""A running fit on disk: a NumPy archive of plain arrays beside the output, with no pickle."""

import hashlib
import json
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from caronfox._core.atomic import atomic_path
from caronfox._core.lock import locked_file
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError, CaronFoxWarning, ReadError
from caronfox.graph import Graph, skeleton
from caronfox.inference.driver import Run
from caronfox.inference.sampler import Arrays
from caronfox.models.model import AUTO, Model, upgraded, with_components
from caronfox.models.space import Space
from caronfox.models.two_mode_space import model_from, model_record, side_models, wanted_model

FORMAT_VERSION = 3
_SECONDS = 2.0  # The least wait between checkpoints,
_WAIT_PER_WRITE = 20  # and the least in multiples of the time that one takes to write.
_COUNTERS = ("segments", "window", "goal", "finished")


def _fingerprint(graph: Graph) -> str:
    digest = hashlib.sha256(graph.edges.data)
    labels = graph.labels
    digest.update(
        json.dumps(labels.tolist()).encode() if labels.dtype == object else labels.tobytes()
    )
    return digest.hexdigest()


class Checkpoint:
    """The checkpoint of the fit to be saved at `out`. With no `out`, it does nothing."""

    def __init__(self, out: StrPath | None, resume: bool) -> None:
        if resume and out is None:
            raise CaronFoxError("resume needs the --out of the fit to go on with")
        self._path = None if out is None else Path(f"{out}.checkpoint")
        self._resume = resume
        self._header: dict[str, Any] = {}
        self._arrays: Arrays = {}
        self._identity: dict[str, Any] = {}
        self._choice: dict[str, Any] = {}
        self._due = time.monotonic() + _SECONDS
        self._failing = False
        if self._path and resume and self._path.exists():
            self._read(self._path)

    def _read(self, path: Path) -> None:
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                self._arrays = dict(archive)
            self._header = json.loads(self._arrays.pop("header").item())
            if (version := self._header["format_version"]) < 3:
                for holder, key in (self._header["identity"], "model"), (self._header, "chosen"):
                    if key in holder:
                        holder[key] = upgraded(holder[key])
        except Exception as error:
            raise ReadError(f"{path} is damaged; leave out --resume to start again") from error
        if version > FORMAT_VERSION:
            raise ReadError(f"{path} is from a newer caronfox; upgrade to resume it")

    @property
    def seed(self) -> int | None:
        """The seed of the run to resume, if there is one."""
        return self._header["identity"]["seed"] if self._header else None

    def open(self, graph: Graph, settings: dict[str, Any]) -> Run | None:
        """The run to resume, if any. One of another graph or other settings is refused."""
        if self._path is None:
            return None
        self._identity = json.loads(json.dumps(settings | {"graph": _fingerprint(graph)}))
        if not self._header:
            self._start_afresh(self._path)
            return None
        recorded = self._header["identity"]
        if other := [
            k for k, v in self._identity.items() if k != "version" and recorded.get(k) != v
        ]:
            raise CaronFoxError(
                f"{self._path} is of a fit with another {' and '.join(other)}; "
                "repeat that fit's command, or leave out --resume to start again"
            )

        def group(prefix: str) -> Arrays:
            found = (key for key in self._arrays if key.startswith(prefix))
            return {key.removeprefix(prefix): self._arrays[key] for key in found}

        chains = range(recorded["chains"])
        states, traces = ([group(f"{kind}.{c}.") for c in chains] for kind in ("state", "trace"))
        run = Run(states, group("tuning."), traces, *(self._header[name] for name in _COUNTERS))
        self._arrays = {}
        return run

    def as_begun(self, graph: Graph, model: Model) -> tuple[Graph, Model]:
        """The graph and the model under the defaults with which the run began.

        Before version 3 those were the mGG, one mode and no directions, whatever a file declared.
        """
        if self._header.get("format_version", FORMAT_VERSION) >= 3:
            return graph, model
        recorded = self._header["identity"]
        if graph.directed and _fingerprint(pairs := skeleton(graph)) == recorded["graph"]:
            graph = pairs
        sides = [Model("mgg") if own.name == AUTO else own for own in side_models(model)]
        both = len(sides) == 2 and "sides" in recorded["model"]
        return graph, wanted_model(sides if both else sides[0])

    def resumed_model(self, model: Model, run: Run) -> Model:
        """The model with the components that `run` began with, which a new search might miss."""
        if "chosen" in self._header:
            return model_from(self._header["chosen"])
        if model.components is not None or model.name != "blend":
            return model
        # Version 1 does not list them, but they are all GGs, with as many coordinates each.
        each = Space(with_components(model, ("gg",)), edges=1).dimension
        return with_components(model, ("gg",) * (len(run.states[0]["x"]) // each if each else 1))

    def keep_choice(self, chosen: Model) -> None:
        """Record the model that the chains run on, whose components a search may have chosen."""
        self._choice = {"chosen": model_record(chosen)}

    def _start_afresh(self, path: Path) -> None:
        if self._resume:
            text = f"there is no {path} to resume, so the fit starts from the beginning"
        elif path.exists():
            text = f"an unfinished fit was not resumed; it is kept as {path.replace(f'{path}.old')}"
        else:
            return
        warnings.warn(text, CaronFoxWarning, stacklevel=4)

    def save(self, run: Run, *, now: bool = False) -> None:
        """Write the run, if one is due. A full disk leaves the last one, and the fit goes on."""
        began = time.monotonic()
        if self._path is None or not (now or began >= self._due):
            return
        header = {"format_version": FORMAT_VERSION, "identity": self._identity, **self._choice}
        header |= {name: getattr(run, name) for name in _COUNTERS}
        groups = {"tuning": run.tuning}
        for chain, (state, trace) in enumerate(zip(run.states, run.traces, strict=True)):
            groups |= {f"state.{chain}": state, f"trace.{chain}": trace}
        arrays = {f"{g}.{name}": array for g, own in groups.items() for name, array in own.items()}
        try:
            with atomic_path(self._path) as scratch, scratch.open("wb") as file:
                np.savez(file, header=np.array(json.dumps(header)), allow_pickle=False, **arrays)
        except CaronFoxError as error:
            if not self._failing:
                warnings.warn(f"{error}; the fit goes on without it", CaronFoxWarning, stacklevel=3)
            self._failing = True
        self._due = time.monotonic() + max(_SECONDS, _WAIT_PER_WRITE * (time.monotonic() - began))

    @contextmanager
    def until_saved(self, run: Run, *, finished: bool) -> Iterator[None]:
        """Keep the checkpoint unless the block saves a `finished` fit."""
        try:
            yield
        except CaronFoxError as error:
            self.save(run, now=True)
            raise CaronFoxError(f"{error}; mend that, and repeat with --resume") from error
        if self._path and finished:
            self._path.unlink(missing_ok=True)


@contextmanager
def locked_checkpoint(out: StrPath | None, resume: bool) -> Iterator[Checkpoint]:
    """The checkpoint of `out`, which no other fit may read, move or write meanwhile."""
    with nullcontext() if out is None else locked_file(out):
        yield Checkpoint(out, resume)

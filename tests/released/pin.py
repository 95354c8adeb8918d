"""Saves a small file of every format, with what each gives back. It pins one release, once:

    PYTHONPATH=RELEASE/src:tests python -m released.pin tests/released/COMMIT

The calls below are those of a14ee62. Bring them up to date to pin a later release.
"""

import contextlib
import itertools
import json
import sys
import warnings
from pathlib import Path
from unittest.mock import patch

import numpy as np
from released import facts

import caronfox as cf
from caronfox.inference.checkpoint import Checkpoint

PLAIN, ARCS, SIDES = "plain.txt", "arcs.txt", "sides.txt"
DRAWS = 70  # Of a fit that is stopped.
SHORT = {"chains": 2, "track": 2, "seed": 5}
GG = cf.GeneralizedGamma(sigma=0.3, tau=1, eta=25)


class StoppedError(Exception):
    """Ends a run half way."""


def write_graphs():
    """Three groups with triangles and a few links between them; the same as arcs; and two sides."""
    rng = np.random.default_rng(1)
    weight, group = rng.pareto(2, 75) + 0.3, np.arange(75) % 3
    rate = np.outer(weight, weight) * np.where(group[:, None] == group, 0.11, 0.004)
    linked = (rng.random(rate.shape) < -np.expm1(-rate)) & ~np.eye(75, dtype=bool)
    arcs = np.argwhere(linked).tolist()
    Path(PLAIN).write_text("".join(f"né{u} né{v}\n" for u, v in arcs), encoding="utf-8")
    Path(ARCS).write_text("".join(f"{u} {v}\n" for u, v in arcs))
    Path(SIDES).write_text("".join(f"{u} {v // 2}\n" for u, v in arcs))


def save_fits():
    def model(name, components=None, **priors):
        return {"model": cf.Model(name, priors=priors, components=components)}

    sides = cf.read_graph(SIDES, bipartite=True)
    fits = {
        "mgg": (PLAIN, {"structure": True}),
        "hmc-loops": (cf.generate(GG, seed=1, loops=True), {"method": "hmc"}),
        "sample": (cf.read_graph(PLAIN, sample=0.8, seed=1), {"model": "gg"}),
        "one-minus-sigma": (PLAIN, model("gg", sigma="uniform:0,0.5")),
        "sigma-itself": (PLAIN, model("gg", sigma="itself:uniform:0,0.5")),
        "tail-less-one": (PLAIN, model("pgg", tail="uniform:2,3", tau="scipy.gamma:2")),
        "blend": (PLAIN, model("blend", ("gg", "pgg"), sigma_1="uniform:2,3")),
        "directed": (ARCS, {"directed": True, "structure": True}),
        "two-mode": (sides, {"two_mode": True, "structure": True, "model": ("gg", "mgg")}),
        "one-mode-of-two-sides": (sides, {}),
    }
    recorded = {}
    for name, (graph, options) in fits.items():
        fit = cf.fit(graph, draws=16, out=f"fits/{name}.nc", **SHORT, **options)
        measures = fit.measure(), fit.draw_measure(seed=1)
        recorded[name] = {
            "stored": facts.of_fit(fit),
            "log_evidence": fit.log_evidence,
            "expects": [count for own in measures for count in facts.of_measure(own)],
        }
    return recorded


def save_checkpoints():
    save = Checkpoint.save

    def stop_after_some_draws(self, run, *, now=False):
        if run.goal == DRAWS and run.length:  # The warm-up has other goals.
            save(self, run, now=True)
            raise StoppedError

    runs = {
        "default": (PLAIN, {}),
        "blend": (PLAIN, {"model": "blend"}),
        "one-minus-sigma": (PLAIN, {"model": cf.Model("pgg", priors={"sigma": "uniform:0,0.5"})}),
        "directed": (ARCS, {"model": "pgg", "directed": True}),
        "two-mode": (SIDES, {"model": "gg", "two_mode": True}),
    }
    recorded = {}
    for name, (graph, options) in runs.items():
        with (
            patch.object(Checkpoint, "save", stop_after_some_draws),
            patch("caronfox.inference.driver._ROUND_SECONDS", 0),
            contextlib.suppress(StoppedError),
        ):
            cf.fit(graph, draws=DRAWS, out=f"checkpoints/{name}.nc", **SHORT, **options)
        with np.load(f"checkpoints/{name}.nc.checkpoint") as archive:
            kept = np.stack([archive[f"trace.{chain}.w_star"] for chain in range(2)])
            version = json.loads(archive["header"].item())["format_version"]
        recorded[name] = {"version": version, "draws": kept.shape[1], "w_star": facts.digest(kept)}
    return recorded


def save_models():
    fits = {"plain": "mgg", "directed": "directed", "two-mode": "two-mode", "bare": "sigma-itself"}
    recorded = {}
    for name, source in fits.items():
        fit = cf.load_fit(f"fits/{source}.nc")
        fit.share(f"models/{name}.json")
        recorded[name] = {"fit": source, "expects": facts.of_measure(fit.measure())}
    return recorded


def stopped_at(call, target):
    """Lets the function `target` work so many times, and then fail."""
    module, _, name = target.rpartition(".")
    real, calls = getattr(sys.modules[module], name), itertools.count()

    def failing(*arguments):
        if next(calls) >= call:
            raise StoppedError
        return real(*arguments)

    return patch(target, failing)


def save_shards():
    measure = cf.MixedGeneralizedGamma(beta=1, c=1, eta=120)
    directed, two_mode = (cf.load_fit(f"fits/{n}.nc").measure() for n in ("directed", "two-mode"))

    def draw(measure, **options):
        return lambda out: cf.generate_shards(measure, out, seed=1, threads=1, **options)

    def twin(source, **options):
        return lambda out: cf.twin(source, times=4, seed=1, threads=1, out=out, **options)

    runs = {
        "draw": draw(measure),
        "draw-shuffled": draw(measure, shuffle=True, format="text"),
        "draw-directed": draw(directed.scaled(3)),
        "draw-two-mode": draw(two_mode.scaled(4), shuffle=True),
        "twin": twin(PLAIN),
        "twin-directed": twin(ARCS, directed=True),
        "twin-two-mode": twin(SIDES, two_mode=True),
    }
    recorded = {}
    with (  # As the fixture `small_blocks`, so that a small graph has several shards.
        patch("caronfox.sampling.exact.plan.BLOCK_ENDS", 2**10),
        patch("caronfox.sampling.exact.tiles.TILE_LINKS", (2**9, 2**11)),
        patch("caronfox.io.shards.files.GROUP_EDGES", 100),
    ):
        for name, write in runs.items():
            with patch("caronfox.streaming.copies._LEAST_SHARD_EDGES", 400):
                assert len(write(f"finished/{name}")["shards"]) > 1, name
            recorded[name] = facts.of_graph(cf.read_graph(f"finished/{name}", **kind_of(name)))
        for name in "draw", "draw-shuffled", "draw-two-mode":
            failing = stopped_at(1, "caronfox.io.shards.files.write_shard")
            with failing, contextlib.suppress(StoppedError):
                runs[name](f"unfinished/{name}")
    failing = patch("caronfox.streaming.workspace.Workspace.finish", side_effect=StoppedError)
    with failing, contextlib.suppress(StoppedError):
        runs["twin"]("unfinished/twin")
    return recorded


def kind_of(name):
    """The reading options under which a14ee62 keeps a folder's directions or sides."""
    return {"bipartite": True} if name.endswith("two-mode") else {"directed": "directed" in name}


if __name__ == "__main__":
    warnings.simplefilter("ignore", cf.CaronFoxWarning)
    with contextlib.chdir(sys.argv[1]):
        for folder in "fits", "checkpoints", "models":
            Path(folder).mkdir()
        write_graphs()
        recorded = {"fits": save_fits(), "checkpoints": save_checkpoints()}
        recorded |= {"models": save_models(), "shards": save_shards()}
        Path("recorded.json").write_text(json.dumps(recorded, indent=1) + "\n")

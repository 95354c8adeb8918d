"""The joint-distribution test of `test_geweke`, for the two-mode sampler.

Every σ is below 0, so a side has finitely many atoms, and a world is drawn with one Poisson
variate for each pair of them. That shares nothing with the generator.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
import wrong
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.inference.collapsed import hubs, scan
from caronfox.inference.network import arrange
from caronfox.inference.two_mode import sweep
from caronfox.inference.two_mode.start import Side, find_sides
from caronfox.models.two_mode_space import SUFFIXES, TwoModeModel
from caronfox.priors import Gamma, LogNormal, Uniform
from studies.scenarios import draw_measure

SHAPE = {"1-sigma": Uniform(1.2, 2.5), "tau": LogNormal(1.3, 0.5)}
MODEL = TwoModeModel(
    cf.Model("gg", priors=SHAPE | {"mass": Gamma(30, 5)}),
    cf.Model("blend", components=2, priors=SHAPE | {"mass": LogNormal(1, 0.3)}),
)
REPLICATES = 450


class World(NamedTuple):
    measures: list
    network: object
    sides: np.ndarray
    degrees: np.ndarray
    weights: np.ndarray
    unseen: list


def atoms(rng, measure):
    parts = getattr(measure, "components", [measure])
    counts = [rng.poisson(gg.eta * gg.tau**gg.sigma / -gg.sigma) for gg in parts]
    return np.hstack(
        [rng.gamma(-gg.sigma, 1 / gg.tau, n) for gg, n in zip(parts, counts, strict=True)]
    )


@cache
def worlds(tied):
    """By rank. If the sides are not `tied`, the prior lacks its factor exp(−(W − V)²)."""
    rng, found = np.random.default_rng(1), []
    while len(found) <= REPLICATES:
        measures = [draw_measure(rng, model) for model in MODEL.sides]
        w, v = (atoms(rng, measure) for measure in measures)
        links = rng.poisson(2 * np.outer(w, v))
        if not links.any() or (tied and rng.exponential() < (w.sum() - v.sum()) ** 2):
            continue
        rows, columns = links.any(axis=1), links.any(axis=0)
        links = links[rows][:, columns]
        sides = np.repeat([0, 1], links.shape)
        graph = cf.Graph(np.argwhere(links) + np.array([0, len(links)]), len(sides), loops=True)
        tops = [np.argmax(graph.degrees * (sides == side)) for side in (0, 1)]
        network = arrange(graph, np.array(tops))
        degrees, weights = np.append(links.sum(1), links.sum(0)), np.append(w[rows], v[columns])
        ranked = (values[network.order] for values in (sides, degrees, weights))
        found.append(World(measures, network, *ranked, [w[~rows].sum(), v[~columns].sum()]))
    return found


def coordinates(measure, u):
    parts = getattr(measure, "components", [measure])
    return np.log([[1 - gg.sigma, gg.tau, gg.laplace_exponent(u)] for gg in parts]).ravel()


def features(world, centre, state, weights, unseen):
    x, degrees = np.append(state["x_side0"], state["x_side1"]), state["degrees"]
    extra = degrees - world.network.degrees
    found = [*x, *(x - centre) ** 2, *(x - centre) * math.log(len(degrees)), *weights, *unseen]
    found += [
        x.sum(),
        weights.prod(),
        (x[1] - centre[1]) * (x[4] - centre[4]),
        *extra[:2],
        extra.sum(),
    ]
    found += list((weights * math.sqrt(degrees.sum()) - degrees[:2]) ** 2 / degrees[:2])
    return [*found, extra[len(extra) // 3 :].sum()]


def scores(tied=True):
    """How far each feature's mean has moved, in standard errors."""
    pilot, *others = worlds(tied)
    starts, _ = find_sides(pilot.network, pilot.sides, MODEL, 0)
    sampler = sweep.TwoModeSampler(pilot.network, starts)
    (like,), tuning = sampler.start(0, 1)
    rng, u = np.random.default_rng(0), sampler.space.u
    prior = np.hstack(
        [[coordinates(draw_measure(rng, model), u) for _ in range(300)] for model in MODEL.sides]
    )
    tuning, centre = sampler.adapt([like], tuning, [{"x": prior}]), prior.mean(axis=0)
    changes, moved = [], 0
    for seed, world in enumerate(others):
        state, sides = {"degrees": world.degrees.copy()}, []
        for side, suffix in enumerate(SUFFIXES):
            (nodes,) = np.nonzero(world.sides == side)
            # The sampler's plan may depend on the graph, but not on the state.
            start = starts[side].start._replace(degrees=world.network.degrees[nodes])
            sides.append(Side(nodes, start))
            state[f"x{suffix}"] = coordinates(world.measures[side], u)
            state[f"sums{suffix}"] = np.zeros((len(nodes), 2))
            state[f"summed{suffix}"] = np.zeros(len(nodes))
        before = features(world, centre, state, world.weights[:2], world.unseen)
        trace = sweep.TwoModeSampler(world.network, sides).advance(state, tuning, seed, 6, True)
        unseen = [trace[f"w_star{suffix}"][-1] for suffix in SUFFIXES]
        after = features(world, centre, state, trace["weights"][-1], unseen)
        changes.append(np.subtract(after, before))
        moved += before[0] != after[0] and before[3] != after[3]
    assert moved > 0.7 * REPLICATES, "a sampler that stands still would pass"
    return z_score(changes, 0)


@pytest.fixture
def every_move(monkeypatch):
    """Leaves most of a small graph to the scan, and gives the move for hubs to each side's top."""
    monkeypatch.setattr(scan, "LEAST_OUTER", 1)
    monkeypatch.setattr(scan, "VISIT_COST", 0)
    monkeypatch.setattr(scan, "VISITS_PER_LINK", 2)
    monkeypatch.setattr(sweep, "LEAST_INNER", 1)
    monkeypatch.setattr(hubs, "saturated", lambda *_: np.arange(2))


def test_the_sampler_leaves_the_joint_law_alone():
    assert_within_error(scores())


@pytest.mark.usefixtures("every_move")
def test_with_the_scan_and_the_move_for_hubs():
    inner = [scan.divide(w.network, 3).inner / len(w.degrees) for w in worlds(True)[:50]]
    assert np.mean(inner) < 0.5
    assert_within_error(scores())


@pytest.mark.parametrize("error", [wrong.halved_rate, wrong.dropped_jacobian])
def test_a_wrong_sampler_is_rejected(error, monkeypatch):
    error(monkeypatch)
    assert_rejected(scores())


def test_worlds_whose_sides_are_not_tied_are_rejected():
    assert_rejected(scores(tied=False))

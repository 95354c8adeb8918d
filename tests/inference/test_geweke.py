"""Joint-distribution tests (Geweke, 2004), with independent replicates for exact error bars.

A replicate draws the parameters, the graph and all that is latent from the model. That state is
then a draw from the graph's posterior, so a right sampler that starts there leaves the mean of
every function of the state and the graph as it was, however slowly it mixes.
"""

import math
from functools import cache

import numpy as np
import pytest
import wrong
from forward import simulate
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.inference import network as networks
from caronfox.inference.collapsed import hubs, scan, sweep
from caronfox.inference.collapsed.sweep import Collapsed
from caronfox.inference.conditionals.likelihood import log_likelihood
from caronfox.inference.conditionals.saddle import Histogram
from caronfox.inference.hmc.sweep import Hmc
from caronfox.inference.start import find_start
from caronfox.priors import Gamma, LogNormal, LogUniform, Uniform
from studies.scenarios import draw_measure

MGG = {"beta": LogNormal(-1, 0.7), "c": LogNormal(-1.3, 0.5), "mass": Gamma(30, 5)}
GG = {"1-sigma": LogNormal(-0.4, 0.5), "tau": LogNormal(0.7, 0.5), "mass": Gamma(30, 5)}
MODELS = {
    "mgg": cf.Model("mgg", priors=MGG),
    "gg": cf.Model("gg", priors=GG),
    "narrow": cf.Model(
        "mgg",
        priors={"c": LogUniform(0.1, 0.3), "eta": Gamma(20, 0.4)},
        fixed={"beta": 0.3, "s_min": 0.2, "s_max": 0.7},
    ),
    "range": cf.Model("mgg", priors=MGG | {"s_min": Uniform(0, 1), "s_max": Uniform(0, 1)}),
    "blend": cf.Model("blend", components=2, priors=GG | {"mass": LogNormal(1, 0.3)}),
    "heavy": cf.Model("gg", priors=GG | {"tau": LogNormal(-0.7, 0.3)}),
}
REPLICATES = 450
LINKS = {
    "log": math.log,
    "log1m": lambda x: math.log(1 - x),
    "logit": lambda x: math.log(x / (1 - x)),
}


@cache
def worlds(name, loops):
    rng, found = np.random.default_rng([list(MODELS).index(name), loops]), []
    while len(found) <= REPLICATES:
        if world := simulate(rng, draw_measure(rng, MODELS[name]), loops):
            found.append(world)
    return found


def arranged(world):
    """With the top hub and a least node tracked."""
    return networks.arrange(world.graph, np.argsort(world.graph.degrees, kind="stable")[[-1, 0]])


def coordinates(space, measure):
    x = []
    for component, part in zip(
        space.components, getattr(measure, "components", [measure]), strict=True
    ):
        x += [LINKS[p.link](getattr(part, p.name)) for p, _ in component.free]
        x.append(math.log(part.laplace_exponent(space.u)))
    return np.array(x)


def true_state(space, network, world, like):
    """The keys of `like`, which is a state for another graph."""
    order, measure = network.order, world.measure
    logits = np.zeros(len(order))
    if isinstance(measure, cf.MixedGeneralizedGamma):
        logits = np.log((world.indices - measure.s_min) / (measure.s_max - world.indices))[order]
    state = {
        "x": coordinates(space, measure),
        "degrees": world.degrees[order],
        "log_weights": world.log_weights[order],
        "logits": logits,
        "w_star": np.array(world.unseen),
        "sums": np.zeros((len(order), 2)),
    }
    return {key: state.get(key, value).copy() for key, value in like.items()}


def features(space, network, centre, state, weights, unseen):
    x, degrees = state["x"], state["degrees"]
    extra, u = degrees - network.degrees, math.sqrt(2 * degrees.sum())
    terms = space.evaluate(x[None])[0].at(0)
    found = [
        *x,
        *(x - centre) ** 2,
        *(x - centre) * math.log(len(degrees) / len(network.edges)),
        (terms.log_psi(u) - math.log(len(degrees))) ** 2,
        log_likelihood(terms, Histogram(*np.unique(degrees, return_counts=True))),
        *weights,
        *weights**0.1,
        (weights[0] * u - degrees[0]) ** 2 / degrees[0],
        unseen,
        (unseen - math.exp(terms.log_kappa(1, u))) ** 2,
        extra[0],
        extra.sum(),
        extra[len(extra) // 3 :].sum(),
    ]
    if "log_weights" in state:
        logs, places = state["log_weights"], np.tanh(state["logits"] / 2)
        mass = np.exp(logs).sum() + unseen
        found += [mass, (mass - u / 2) ** 2, np.log1p(np.abs(logs)).sum()]
        found += [places.sum(), places @ places, places @ np.exp(logs)] if places.any() else []
    return found


def scores(method, name, loops):
    """How far each feature's mean has moved, in standard errors."""
    pilot, *others = worlds(name, loops)
    # The tuning must not depend on a replicate's state. All share the pilot's, and its `Space`.
    start = find_start(arranged(pilot), MODELS[name], 0)
    space, sampler = start.space, method(arranged(pilot), start)
    (like,), tuning = sampler.start(0, 1)
    rng = np.random.default_rng(0)
    prior = np.array([coordinates(space, draw_measure(rng, MODELS[name])) for _ in range(300)])
    if method is Collapsed:  # Its independent proposals have to suit every graph.
        tuning = sampler.adapt([like], tuning, [{"x": prior}])
    changes, moved = [], 0
    for i, world in enumerate(others):
        network = arranged(world)
        sampler = method(network, start._replace(degrees=network.degrees))
        state = true_state(space, network, world, like)
        weights, x = np.exp(world.log_weights[network.order[:2]]), state["x"].copy()
        before = features(space, network, prior.mean(axis=0), state, weights, world.unseen)
        trace = sampler.advance(state, tuning, i, 1 if method is Hmc else 8, True)
        last = trace["weights"][-1], trace["w_star"][-1]
        changes.append(
            np.subtract(features(space, network, prior.mean(axis=0), state, *last), before)
        )
        moved += not np.array_equal(x, state["x"])
    assert moved > 0.7 * REPLICATES, "a sampler that stands still would pass"
    return z_score(changes, 0)


@pytest.fixture
def fringe(monkeypatch):
    """Leaves most of a small graph outside the inner bands, with many of the repeated links."""
    monkeypatch.setattr(scan, "LEAST_OUTER", 1)
    monkeypatch.setattr(scan, "VISIT_COST", 0)
    monkeypatch.setattr(scan, "VISITS_PER_LINK", 2)
    monkeypatch.setattr(sweep, "LEAST_INNER", 1)


@pytest.fixture
def hub_moves(monkeypatch):
    """Gives the move for hubs to the two top nodes."""
    monkeypatch.setattr(hubs, "saturated", lambda _, degrees: np.argsort(-degrees)[:2])


@pytest.mark.parametrize(
    ("name", "loops"), [("mgg", False), ("gg", True), ("range", True), ("blend", False)]
)
def test_collapsed(name, loops):
    assert_within_error(scores(Collapsed, name, loops))


@pytest.mark.usefixtures("fringe")
@pytest.mark.parametrize(("name", "loops"), [("narrow", True), ("gg", False)])
def test_collapsed_with_a_fringe(name, loops):
    graphs = map(arranged, worlds(name, loops)[:50])
    assert np.mean([1 - scan.divide(n, 3).inner / len(n.degrees) for n in graphs]) > 0.5
    assert_within_error(scores(Collapsed, name, loops))


@pytest.mark.usefixtures("fringe", "hub_moves")
@pytest.mark.parametrize(("name", "loops"), [("heavy", True), ("heavy", False), ("blend", False)])
def test_collapsed_with_moves_for_hubs(name, loops):
    assert_within_error(scores(Collapsed, name, loops))


@pytest.mark.usefixtures("fringe", "hub_moves")
def test_a_wrong_move_for_hubs_is_rejected(monkeypatch):
    wrong.forgotten_repeats(monkeypatch)
    assert_rejected(scores(Collapsed, "heavy", False))


@pytest.mark.parametrize(
    ("name", "loops"),
    [
        pytest.param("mgg", False, marks=pytest.mark.long),
        pytest.param("narrow", True, marks=pytest.mark.long),
        ("gg", False),
        ("gg", True),
    ],
)
def test_hmc(name, loops):
    assert_within_error(scores(Hmc, name, loops))


@pytest.mark.usefixtures("fringe")
@pytest.mark.parametrize(
    ("method", "name", "error"),
    [
        (Collapsed, "gg", wrong.dropped_jacobian),
        (Collapsed, "gg", wrong.halved_rate),
        (Collapsed, "gg", wrong.forgotten_visits),
        (Hmc, "gg", wrong.dropped_jacobian),
        (Hmc, "gg", wrong.forgotten_unseen_mass),
        (Hmc, "gg", wrong.halved_cross_term),
        (Hmc, "mgg", wrong.forgotten_index_scale),
    ],
)
def test_a_wrong_sampler_is_rejected(method, name, error, monkeypatch):
    error(monkeypatch)
    assert_rejected(scores(method, name, False))

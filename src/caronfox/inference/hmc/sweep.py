"""The paper's Algorithm 1, which keeps every weight in its state.

An iteration moves the weights and their indices by Hamiltonian Monte Carlo, then the parameters
together with the unseen mass, then the link counts. It has the same target as the collapsed
sampler, and shares little of its mathematics, so each checks the other.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Floats
from caronfox.errors import CaronFoxError
from caronfox.inference.conditionals.counts import draw_degrees
from caronfox.inference.conditionals.saddle import approximate_log_posterior
from caronfox.inference.hmc import joint, leapfrog
from caronfox.inference.network import Network
from caronfox.inference.optimise import Mode, climb
from caronfox.inference.sampler import Arrays
from caronfox.inference.start import Start, tally
from caronfox.measures.base import mixing_of
from caronfox.measures.pgg import ParetoGeneralizedGamma
from caronfox.measures.terms import Terms, log_sum
from caronfox.models.model import Model
from caronfox.models.space import Space

_DURATION = 1.4, 2.8  # Of a trajectory. At π/2, a Gaussian forgets where it began.
_MOST_LEAPS = 256
_TRIES = 16  # Proposals in one round of step 2.
_ACCEPTANCE = np.array([0.75, 0.25])  # What the warm-up aims for, in steps 1 and 2.
_NODES_PER_DRAW = 8000  # A draw of a smaller graph takes several iterations, up to:
_MOST_ITERATIONS = 8
_NODES_PER_ROUND = 4000  # On a large graph step 2 costs next to nothing, so it gains rounds, up to:
_MOST_ROUNDS = 4
_JITTER = 0.7, 1.2  # The range of a random factor on the step size, against resonance.
_NUDGE = 0.15  # A log step size moves by this times the miss in acceptance,
_LOG_STEPS = -9, 2  # within this range.
_MASSES = 0.2, 5.0  # The range of the adapted masses.
_FARTHEST = 15.0  # How far a start may lie under the mode, in log density.


class _Sums(NamedTuple):
    """All that step 2 needs to know about the nodes."""

    weights: float
    log_weights: float
    indices: float


class Hmc:
    """The `Sampler` behind `method="hmc"`."""

    segment = 8
    windows: tuple[int, ...] = (2, 4, 6, 12)

    @staticmethod
    def admit(model: Model) -> None:
        """Refuse a model that the algorithm does not cover."""
        advice = "leave out --method, as the default sampler can"
        if model.components is None or len(model.components) > 1:
            raise CaronFoxError(f"the method hmc cannot fit a blend; {advice}")
        (component,) = Space(model, 1).components
        if component.family is ParetoGeneralizedGamma:
            raise CaronFoxError(f"the method hmc cannot fit a Pareto tail; {advice}")
        mixing = mixing_of(component.family)
        ends = (mixing.low, mixing.high) if mixing else ()
        if inferred := [p.name for p, _ in component.free if p.name in ends]:
            raise CaronFoxError(f"the method hmc cannot infer {' and '.join(inferred)}; {advice}")

    def __init__(self, network: Network, start: Start) -> None:
        self.network, self.space, self._start = network, start.space, start
        (self._component,) = self.space.components
        self._mixing = mixing_of(self._component.family)
        nodes = len(network.degrees)
        self.iterations = min(max(_NODES_PER_DRAW // nodes, 1), _MOST_ITERATIONS)
        self._rounds = min(1 + nodes // _NODES_PER_ROUND, _MOST_ROUNDS)

    def _target(self, state: Arrays) -> leapfrog.Target:
        values, terms, _, _ = self._component.unpack(state["x"][None], self.space.u)
        low = high = float(terms.sigma[0, 0])
        c = 1.0
        if self._mixing:
            low, high, c = (float(values[name][0]) for name in self._mixing)
        degrees, rate = state["degrees"], float(terms.rate[0, 0])
        u = math.sqrt(2 * degrees.sum())
        return leapfrog.Target(degrees, low, high, math.log(c), rate, float(state["w_star"]), u)

    def _sums(self, state: Arrays, weights: Floats) -> _Sums:
        indices = 0.0
        if self._mixing:
            fixed = self._component.fixed
            low, high = fixed[self._mixing.low], fixed[self._mixing.high]
            places = (1 + np.tanh(state["logits"] / 2).mean()) / 2
            indices = len(weights) * (low + (high - low) * places)
        return _Sums(weights.sum(), state["log_weights"].sum(), indices)

    def _log_target(self, x: Floats, sums: _Sums) -> tuple[Terms, Floats]:
        """The terms, and log p(φ) ∏ ρ(w_i, s_i) up to a constant, for a batch of points."""
        (terms, total), nodes = self.space.evaluate(x), len(self.network.degrees)
        with np.errstate(all="ignore"):
            if self._mixing:
                values = self._component.unpack(x, self.space.u).values
                log_c = np.log(values[self._mixing.scale])
                total += nodes * values["log_eta"] + sums.indices * log_c
            else:
                sigma = terms.sigma[:, 0]
                norm = np.array([math.lgamma(1 - s) if -1e300 < s < 1 else np.inf for s in sigma])
                total += nodes * (terms.log_eta[:, 0] - norm) - sigma * sums.log_weights
            total -= terms.rate[:, 0] * sums.weights
        return terms, np.where(np.isfinite(total), total, -np.inf)

    def _axes(self, states: list[Arrays]) -> Floats:
        """A root of the covariance of φ given the weights, which is far under the posterior's."""
        covariances = [self._conditional_mode(state).covariance for state in states]
        return np.asarray(np.linalg.cholesky(np.mean(covariances, axis=0)))

    def _conditional_mode(self, state: Arrays) -> Mode:
        sums, unseen = self._sums(state, np.exp(state["log_weights"])), float(state["w_star"])
        t = 2 * (sums.weights + unseen)

        def log_density(x: Floats) -> Floats:
            """With w* held at its mean, under which exp(−W²) is expanded around t."""
            terms, total = self._log_target(x, sums)
            with np.errstate(all="ignore"):
                mean = np.exp(log_sum(terms.tilted(t).log_mean_by_term()))
                total = total - terms.psi(t) - (mean - unseen) ** 2
            return np.where(np.isfinite(total), total, -np.inf)

        axes = np.eye(self.space.dimension) / math.sqrt(len(self.network.degrees))
        return climb(log_density, Mode(state["x"], 0.0, axes), 3)

    def _state_at(self, generator: np.random.Generator, x: Floats) -> Arrays:
        """Independent tilted draws of the nodes, which are close to their law given `x`."""
        degrees = self._start.degrees
        state: Arrays = {"x": x, "degrees": degrees.copy(), "w_star": np.zeros(())}
        target, terms = self._target(state), self.space.evaluate(x[None])[0].at(0)
        u = target.u
        for _ in range(20):  # At u = 2W, the tilt e^(−uw) matches exp(−W²).
            rate = target.rate + u
            unseen = np.exp(log_sum(terms.tilted(u).log_mean_by_term()))
            mass = unseen + (degrees.sum() - len(degrees) * terms.sigma.mean()) / rate
            u = math.sqrt(2 * mass * u)
        s = np.full(len(degrees), target.low)
        if self._mixing:
            for m in np.unique(degrees):
                logs = terms.log_kappa_by_term(m, u)
                (nodes,) = np.nonzero(degrees == m)
                s[nodes] = generator.choice(terms.sigma, len(nodes), p=np.exp(logs - log_sum(logs)))
        state["logits"] = np.log((s - target.low + 1e-300) / (target.high - s + 1e-300))
        shape = degrees - s
        state["log_weights"] = np.log(generator.gamma(shape + 1) / rate)
        state["log_weights"] -= generator.exponential(size=len(degrees)) / shape
        state["w_star"] = np.array(unseen)
        return state | {"sums": np.zeros((len(degrees), 2)), "summed": np.zeros(())}

    def start(self, seed: int, chains: int) -> tuple[list[Arrays], Arrays]:
        """Chains start from the mode's counts, at points spread twice as wide as the posterior."""
        mode, generator = self._start.mode, seeds.generator(seed, "spread")
        log_steps = np.array([-math.log(len(self.network.degrees) + 8) / 4, 0.0])
        states = []
        for _ in range(chains):
            steps = generator.normal(size=(20, self.space.dimension))
            points = np.vstack([mode.x + 2 * np.einsum("ij,nj->ni", mode.axes, steps), mode.x])
            x = points[self._plausible(points).argmax()]
            states.append(self._state_at(generator, x) | {"log_steps": log_steps.copy()})
        masses = np.ones(leapfrog.COORDINATES)
        return states, {"log_steps": log_steps, "masses": masses, "axes": self._axes(states)}

    def _plausible(self, points: Floats) -> Array:
        """Which points are not far off a curved ridge, which this chain would be slow to find."""
        terms, log_prior = self.space.evaluate(points)
        histogram = tally(np.bincount(self._start.degrees))
        values = approximate_log_posterior(terms, log_prior, histogram)
        return np.asarray(values >= values[-1] - _FARTHEST)

    def _move_nodes(
        self,
        generator: np.random.Generator,
        rng: Array,
        state: Arrays,
        step: float,
        masses: Floats,
        work: Floats,
    ) -> tuple[float, tuple[float, float, float]]:
        """Step 1. Returns the chance of acceptance, and the mean squared forces."""
        target, q = self._target(state), work[0]
        step *= generator.uniform(*_JITTER)
        leaps = min(math.ceil(generator.uniform(*_DURATION) / step), _MOST_LEAPS)
        leapfrog.split(rng, target, state["log_weights"], state["logits"], q)
        gain, squares = leapfrog.trajectory(rng, target, step, leaps, masses, q, work[1:])
        if gain > -generator.exponential():
            leapfrog.join(target, q, state["log_weights"], state["logits"])
        return math.exp(min(gain, 0.0)), squares

    def _move_parameters(
        self, generator: np.random.Generator, rng: Array, state: Arrays, axes: Floats, sums: _Sums
    ) -> float:
        """Step 2, as a random walk by way of a midpoint. Returns the share that was accepted."""
        steps = np.einsum("ij,nj->ni", axes, generator.normal(size=(_TRIES + 1, len(axes))))
        x = state["x"] + (steps - steps[0])
        pool, log_target = self._log_target(x, sums)
        rates = np.empty(pool.rate.shape[1])
        reached, unseen, moves = joint.update(
            rng, pool, log_target, sums.weights, float(state["w_star"]), rates
        )
        state["x"], state["w_star"] = x[reached].copy(), np.array(unseen)
        return moves / _TRIES

    def advance(self, state: Arrays, tuning: Arrays, seed: int, draws: int, keep: bool) -> Arrays:
        """Make one segment of draws. In the warm-up, each iteration nudges the two step sizes."""
        generator, rng = seeds.generator(seed, "proposals"), seeds.stream(seed, "iterations")
        log_steps = (tuning if keep else state)["log_steps"]
        work = np.empty((5, len(state["degrees"]), leapfrog.COORDINATES))
        rows: list[dict[str, Array | float | tuple[float, ...]]] = []
        for _ in range(draws):
            for _ in range(self.iterations):
                step, scale = np.exp(log_steps)
                chance, squares = self._move_nodes(
                    generator, rng, state, step, tuning["masses"], work
                )
                weights = np.exp(state["log_weights"])
                sums, axes = self._sums(state, weights), scale * tuning["axes"]
                moved = sum(
                    self._move_parameters(generator, rng, state, axes, sums)
                    for _ in range(self._rounds)
                )
                state["degrees"] = draw_degrees(rng, self.network, weights)
                accepted = np.array([chance, moved / self._rounds])
                if not keep:
                    log_steps[:] = np.clip(
                        log_steps + _NUDGE * (accepted - _ACCEPTANCE), *_LOG_STEPS
                    )
            if keep:
                state["sums"][:, 0] += weights
                state["sums"][:, 1] += weights**2
                state["summed"] += 1
            rows.append(
                {
                    "x": state["x"],
                    "w_star": state["w_star"],
                    "links": state["degrees"].sum() / 2,
                    "largest_weight": weights.max(),
                    "weights": weights[: self.network.tracked].copy(),
                    "log_steps": log_steps.copy(),
                    "accepted": accepted,
                    "squares": squares,
                }
            )
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def adapt(self, states: list[Arrays], tuning: Arrays, traces: list[Arrays]) -> Arrays:
        """Take the step sizes reached, masses from the forces, and step 2's shape afresh."""
        log_steps, squares = (
            np.concatenate([trace[name][len(trace[name]) // 2 :] for trace in traces]).mean(axis=0)
            for name in ("log_steps", "squares")
        )
        for state in states:
            state["sums"][:] = state["summed"][...] = 0
            state["log_steps"] = log_steps.copy()
        masses = np.clip(squares, *_MASSES)
        return {"log_steps": log_steps, "masses": masses, "axes": self._axes(states)}

    def sociability(self, states: list[Arrays]) -> tuple[Floats, Floats]:
        """From the draws."""
        sums = np.sum([state["sums"] for state in states], axis=0)
        mean, square = sums.T / sum(state["summed"] for state in states)
        return mean, np.sqrt(np.maximum(square - mean**2, 0))

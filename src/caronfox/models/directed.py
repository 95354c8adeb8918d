"""`Directed`: a measure whose nodes have roles, which share their weight among kinds of tie.

A role has shares (o, n, r) for ends that go out, come in, and are mutual. With ō, n̄ and r̄ their
means over the measure's mass, nodes i and j have links of three kinds, at 2 w_i w_j times

    i → j: o_i n_j / √(ō n̄)        j → i: n_i o_j / √(ō n̄)        i ↔ j: r_i r_j / r̄

Where ō = n̄, a node thus has as many links as it would without directions. A linked pair is tied
as the first of its links is.

A node's role depends on its weight, through a clock that rings at the rate w: `times` cut the
clock's range into stretches, and each stretch has its own `mix` of roles. Heavy nodes ring early.
None of this depends on η, so the model is closed under p-sampling.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError
from caronfox.graph import IN, MUTUAL, OUT
from caronfox.measures.base import Measure, terms_of
from caronfox.measures.terms import Terms, log_sum

_ROUNDING = 1e-6  # How far from 1 a row of shares may add up to.


class Part(NamedTuple):
    """Some of the atoms of `terms`: of those first hit from `starts[c]` on, the share `kept[c]`.

    The time of an atom's first hit serves as its clock.
    """

    terms: Terms
    starts: Floats
    kept: Floats

    @classmethod
    def whole(cls, terms: Terms) -> "Part":
        """All the atoms."""
        return cls(terms, np.zeros(1), np.ones(1))

    def total(self, values: Floats) -> Floats:
        """An integral against the part, from `values[..., c]` against `terms.tilted(starts[c])`."""
        by_stretch = values.copy()
        by_stretch[..., :-1] -= values[..., 1:]
        return np.asarray(by_stretch @ self.kept)

    def scaled(self, log_factor: float) -> "Part":
        """The part times exp(`log_factor`)."""
        return self._replace(terms=self.terms.scaled(log_factor))

    def tilted(self, t: float) -> "Part":
        """The atoms that are not hit by time t, with their clocks set back by t."""
        now = self.starts.searchsorted(t, side="right") - 1
        return Part(self.terms.tilted(t), np.maximum(self.starts[now:] - t, 0), self.kept[now:])

    def stretches(self, span: float) -> tuple[Terms, Floats]:
        """The atoms hit within `span`, as those of a batch of measures, each hit within a time."""
        count = self.starts.searchsorted(span, side="right")
        starts = self.starts[:count]
        lengths = np.concatenate([starts[1:], [span]]) - starts
        return self.terms.tilted(starts).scaled(np.log(self.kept[:count])), lengths

    def unhit(self, span: float) -> Terms:
        """The atoms that are not hit within a `span` that reaches the last of `starts`."""
        return self.terms.tilted(span).scaled(np.log(self.kept[-1]))

    def hit(self, span: float) -> float:
        """The expected number of atoms that are hit within `span`."""
        terms, lengths = self.stretches(span)
        return float(terms.psi(lengths).sum())


def _rows(name: str, values: ArrayLike, width: int, what: str) -> Floats:
    """`values` as rows of `width` shares."""
    try:
        rows = np.array(values, float, ndmin=2)
    except (TypeError, ValueError):
        rows = np.empty(0)
    shaped = rows.ndim == 2 and rows.shape[1] == width and len(rows)
    if not (shaped and (rows >= 0).all() and np.abs(rows.sum(axis=1) - 1).max() <= _ROUNDING):
        raise CaronFoxError(f"each row of {name} must have {what}, which add up to 1")
    return rows


class Directed:
    """A measure with directions. It stands in for one in `generate`, `expect` and the like.

    Args:
        measure: The Lévy measure of the weights.
        shares: For each role, its shares of (out, in, mutual) ends.
        mix: The chance of each role, with a row for each stretch of the clock, heaviest nodes
            first. By default all roles are equally likely.
        times: Where one stretch ends and the next starts. A node of weight w is past time t with
            probability exp(−t w).
    """

    name = "directed"

    def __init__(
        self,
        measure: Measure,
        *,
        shares: ArrayLike,
        mix: ArrayLike | None = None,
        times: ArrayLike = (),
    ) -> None:
        if not isinstance(measure, Measure):
            raise CaronFoxError(f"Directed takes a measure, not {type(measure).__name__}")
        if terms_of(measure).rate.min() == 0:
            raise CaronFoxError("shares need a finite mean mass, so beta must be above 0")
        self.measure = measure
        self.shares = _rows("shares", shares, 3, "the out, in and mutual shares")
        self.times: Floats = np.array(times, float).ravel()
        if not (np.isfinite(self.times).all() and (np.diff(self.times, prepend=0) > 0).all()):
            raise CaronFoxError("times must be finite, above 0 and rising")
        roles, stretches = len(self.shares), len(self.times) + 1
        even = np.full((stretches, roles), 1 / roles)
        self.mix = _rows("mix", even if mix is None else mix, roles, "a chance for each role")
        if len(self.mix) != stretches or not self.mix.all():
            raise CaronFoxError("mix must have one row more than there are times, and no 0")
        if self.shares[:, OUT].any() != self.shares[:, IN].any():
            raise CaronFoxError("out ends meet in ends, so shares must have both or neither")

    @property
    def parameters(self) -> dict[str, Any]:
        """`shares`, `mix` and `times`, and under `measure` its `model` and parameters."""
        own = {"shares": self.shares, "mix": self.mix, "times": self.times}
        record = {"model": self.measure.name, **self.measure.parameters}
        return {"measure": record, **{name: values.tolist() for name, values in own.items()}}

    def scaled(self, factor: float) -> Self:
        """The same with η multiplied by `factor`."""
        measure = self.measure.scaled(factor)
        return type(self)(measure, shares=self.shares, mix=self.mix, times=self.times)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Directed) and other.parameters == self.parameters

    def __hash__(self) -> int:
        return hash(self.measure)

    def __repr__(self) -> str:
        return f"<Directed {self.measure}, with {len(self.shares)} roles>"


def roles_of(model: Directed, terms: Terms) -> list[Part]:
    """The atoms of each role, where `terms` are those of the model's measure."""
    starts = np.concatenate([[0.0], model.times])
    return [Part(terms, starts, kept) for kept in model.mix.T]


def mean_shares(model: Directed) -> Floats:
    """(ō, n̄, r̄): the shares of all the mass."""
    terms = terms_of(model.measure)
    log_later = log_sum(terms.tilted(np.concatenate([[0.0], model.times])).log_mean_by_term())
    by_stretch = -np.diff(np.exp(log_later - log_later[0]), append=0.0)
    return np.asarray(by_stretch @ model.mix @ model.shares)


def tie_rates(model: Directed) -> Floats:
    """[k, l, tie]: the rate of links that tie a node of role k to one of role l, over 2 w v."""
    mean = mean_shares(model)
    partner = [IN, OUT, MUTUAL]  # The kind of end that each kind meets.
    norm = np.sqrt(mean * mean[partner])
    products = model.shares[:, None, :] * model.shares[None, :, partner]
    return np.asarray(products / np.where(norm > 0, norm, 1.0))

"""Deliberate errors in the samplers, for negative controls. Each takes a `monkeypatch`."""

import math

from caronfox import priors
from caronfox.inference.collapsed import hubs, scan
from caronfox.inference.collapsed.sweep import Collapsed
from caronfox.inference.conditionals import counts
from caronfox.inference.hmc import joint
from caronfox.inference.hmc.sweep import Hmc
from caronfox.models.space import Space


def dropped_jacobian(monkeypatch):
    """A log-normal prior's density of x, taken for that of log x."""
    right = priors.LogNormal._log_density
    monkeypatch.setattr(priors.LogNormal, "_log_density", lambda p, log_x: right(p, log_x) - log_x)


def halved_rate(monkeypatch):
    """Repeated links at the rate w_i w_j, and not twice that."""
    right, redraw = counts._add_links, scan._redraw

    def add_links(rng, network, first, stop, weights, *rest):
        right(rng, network, first, stop, weights * 0.5**0.5, *rest)

    monkeypatch.setattr(counts, "_add_links", add_links)
    monkeypatch.setattr(scan, "_redraw", lambda *a: redraw(*a[:-2], a[-2] * 0.5**0.5, a[-1]))


def forgotten_visits(monkeypatch):
    """Visited pairs redrawn at their usual odds, as if the choice said nothing of them."""
    right = scan.Scan._draw

    def draw(self, chances, thinned, *rest):
        right(self, chances if thinned else chances**0, thinned, *rest)

    monkeypatch.setattr(scan.Scan, "_draw", draw)


def forgotten_repeats(monkeypatch):
    """A hub's move as if each of its edges were one link."""
    right = hubs._step
    monkeypatch.setattr(
        hubs, "_step", lambda own, *a: right(own._replace(starts=0 * own.starts), *a)
    )


def halved_rate_throughout(monkeypatch):
    """The collapsed sampler for links at the rate w_i w_j: the right one, run on w/√2."""
    evaluate, advance = Space.evaluate, Collapsed.advance

    def shrunk(*given, **options):
        terms, log_prior = evaluate(*given, **options)
        log_eta = terms.log_eta - terms.sigma * math.log(2) / 2
        return terms._replace(log_eta=log_eta, rate=terms.rate * math.sqrt(2)), log_prior

    def restored(*given):
        trace = advance(*given)
        return trace | {"weights": trace["weights"] * math.sqrt(2)}

    monkeypatch.setattr(Space, "evaluate", shrunk)
    monkeypatch.setattr(Collapsed, "advance", restored)


def forgotten_unseen_mass(monkeypatch):
    """Trajectories under exp(−(Σw)²), with no w*."""
    right = Hmc._target
    monkeypatch.setattr(Hmc, "_target", lambda *given: right(*given)._replace(unseen=0.0))


def forgotten_index_scale(monkeypatch):
    """Trajectories with no factor c^s."""
    right = Hmc._target
    monkeypatch.setattr(Hmc, "_target", lambda *given: right(*given)._replace(log_c=0.0))


def halved_cross_term(monkeypatch):
    """A joint update under exp(−S w*), where exp(−W²) has exp(−2S w*)."""
    right = joint.update

    def update(rng, pool, log_target, seen, *rest):
        return right(rng, pool, log_target, seen / 2, *rest)

    monkeypatch.setattr(joint, "update", update)

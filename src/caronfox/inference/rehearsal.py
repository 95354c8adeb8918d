"""Compiles, into the cache on disk, what a fit needs after it has found its start.

Numba compiles on one core. So a first `caronfox fit` runs this module as a second process, while
it compiles the reader and the likelihood itself. The steps are in the order of its need for them.
"""

import gc

import numpy as np

from caronfox._core import seeds
from caronfox.graph import Graph
from caronfox.inference.collapsed.scan import Scan, outer_pairs
from caronfox.inference.conditionals.counts import draw_degrees
from caronfox.inference.conditionals.saddle import ROOT_TOLERANCE, Histogram, saddle, workspace
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import arrange
from caronfox.measures.base import terms_of
from caronfox.measures.gg import GeneralizedGamma


def rehearse() -> None:
    """Take each step once, on a path of three nodes."""
    measure, rng, weights = GeneralizedGamma(sigma=0.5, tau=1, eta=1), seeds.stream(0), np.ones(3)
    measure.draw_total_mass(seed=0)

    network = arrange(Graph(np.array([[0, 1], [1, 2]]), 3), np.array([1]))
    degrees = draw_degrees(rng, network, weights)

    scan = Scan(network, outer_pairs(network, 1), rng)
    scan.draw_all(weights, degrees)
    scan.choose()

    terms, histogram = terms_of(measure), Histogram(*np.unique(degrees, return_counts=True))
    work = workspace(histogram, terms)
    saddle(terms, histogram, ROOT_TOLERANCE, work)
    conditional = Conditional(terms, histogram, work)
    conditional.add_moments(degrees, np.zeros((3, 2)))
    conditional.draw(rng, degrees[:1], np.bincount(degrees[1:]), weights)


if __name__ == "__main__":
    gc.disable()  # What the compiler makes lasts as long as this process.
    rehearse()

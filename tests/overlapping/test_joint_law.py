"""A joint-distribution test: the sampler must leave a draw from the model a draw from the model."""

import numpy as np
import pytest
from scipy.stats import chisquare
from stats import LEVEL, assert_rejected, assert_within_error, z_score

from caronfox._core import seeds
from caronfox.inference.overlap import COMMUNITY
from caronfox.inference.overlapping import chain, moves

WEIGHTS, SIDES = np.array([1.2, 0.5, 0.6, 0.2]), np.array([0, 0, 1, 1])
COMMUNITIES, WORLDS, STEPS = 3, 1000, 12


@pytest.fixture(autouse=True)
def sharp_communities(monkeypatch):
    """Under the usual prior, most of such tiny graphs would have next to no communities."""
    monkeypatch.setattr(chain, "PRIOR_RATE", 1.0)


def forward(rng, two_mode):
    """α and the rows (i, j, community) of the links, given that every end finds a partner."""
    sides = [SIDES == 0, SIDES == 1] if two_mode else [SIDES >= 0] * 2
    masses = [WEIGHTS[side].sum() for side in sides]
    while True:
        alpha = rng.gamma(chain.PRIOR_SHAPE / COMMUNITIES, 1 / chain.PRIOR_RATE, COMMUNITIES)
        below = rng.dirichlet(alpha, len(WEIGHTS)).cumsum(axis=1)[:, :-1]
        count = rng.poisson(masses[0] * masses[1] * (2 if two_mode else 1))
        odds = (WEIGHTS * side / mass for side, mass in zip(sides, masses, strict=True))
        ends = np.array([own.cumsum().searchsorted(rng.random(count)) for own in odds])
        picks = (rng.random((2, count, 1)) > below[ends]).sum(axis=2)
        if two_mode:
            order = np.argsort(picks, axis=1, kind="stable")
            ends, picks = (np.take_along_axis(own, order, 1) for own in (ends, picks))
        else:
            order = np.argsort(picks, axis=None, kind="stable").reshape(-1, 2).T
            ends, picks = ends.ravel()[order], picks.ravel()[order]
        if (picks[0] == picks[1]).all():
            return alpha.astype(np.float32), np.column_stack([*np.sort(ends, axis=0), picks[0]])


def as_links(rng, rows, two_mode):
    """The sampler's state, with the loops unobserved. A pair's links are in random order."""
    edges = sorted({(i, j) for i, j, _ in rows.tolist() if i != j})
    pairs = edges + ([] if two_mode else [(i, i) for i in range(len(WEIGHTS))])
    places = np.array([pairs.index((i, j)) for i, j, _ in rows.tolist()], int)
    communities = rows[np.lexsort([rng.random(len(rows)), places]), 2].astype(COMMUNITY)
    repeats = np.bincount(places, minlength=len(pairs)).astype(np.int32)
    return moves.Links(np.array(pairs, np.int32).reshape(-1, 2), len(edges), repeats, communities)


def figures(links, tally, alpha):
    sizes, total = np.bincount(links.communities, minlength=COMMUNITIES), alpha.sum()
    return [
        sizes.sum(),
        tally.ends[0],
        links.repeats[links.edges :].sum(),
        np.count_nonzero(sizes),
        np.count_nonzero(tally.counts),
        sizes.max(),
        np.log(total),
        alpha @ sizes / total,
    ]


@pytest.fixture(scope="module", params=[False, True], ids=["one mode", "two modes"])
def two_mode(request):
    return request.param


def changes(two_mode, *, paired_as, weights=WEIGHTS):
    """By world, the figures before some steps of the sampler and after them."""
    rng, stream, found = np.random.default_rng(1), seeds.stream(1), []
    for _ in range(WORLDS):
        alpha, rows = forward(rng, two_mode)
        links = as_links(rng, rows, two_mode)
        tally = moves.Tally.empty(len(WEIGHTS), COMMUNITIES, paired_as)
        moves.add_up(links, tally)
        before = figures(links, tally, alpha)
        for _ in range(STEPS):
            links = chain.swept(stream, links, tally, alpha, weights)
            alpha = chain.draw_alpha(stream, rng, tally, alpha)
        found.append([before, figures(links, tally, alpha)])
    before, after = np.moveaxis(np.array(found, float), 1, 0)
    varies = before.std(axis=0) > 0
    return before[:, varies], after[:, varies]


def test_the_sampler_keeps_the_joint_law_and_moves(two_mode):
    before, after = changes(two_mode, paired_as=two_mode)
    assert_within_error(z_score(after - before, 0))
    assert ((after - before).var(axis=0) > before.var(axis=0) / 4).all()


def test_a_sampler_that_counts_the_pairings_wrongly_fails():
    before, after = changes(False, paired_as=True)
    assert_rejected(z_score(after - before, 0))


def test_a_sampler_whose_hidden_links_have_the_wrong_rate_fails():
    before, after = changes(False, paired_as=False, weights=WEIGHTS * 1.15)
    assert_rejected(z_score(after - before, 0))


@pytest.mark.parametrize("communities", [8, 21])
def test_a_link_picks_among_many_communities_by_their_odds(communities):
    """The worlds above have too few for the search by blocks. A lone link's odds are α²."""
    alpha = np.random.default_rng(1).uniform(0.3, 1, communities).astype(np.float32)
    pair, stream = np.array([[0, 1]], np.int32), seeds.stream(1)
    links = moves.Links(pair, 1, np.ones(1, np.int32), np.zeros(1, COMMUNITY))
    tally, picks = moves.Tally.empty(2, communities, False), np.zeros(communities)
    moves.add_up(links, tally)
    for _ in range(5000):
        links = chain.swept(stream, links, tally, alpha, None)
        picks[links.communities] += 1
    odds = alpha.astype(float) ** 2
    assert chisquare(picks, picks.sum() * odds / odds.sum()).pvalue > LEVEL

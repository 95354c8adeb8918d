"""Glued twins follow the Caron-Fox law, and their parts are what a slow gluing gives."""

import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_score
from structured import simple, teams

import caronfox as cf
from caronfox._core.workers import workers
from caronfox.graph import reciprocity
from caronfox.structure.communities import communities_of
from caronfox.twins.growth import spans
from caronfox.twins.growth.copies import Copies
from caronfox.twins.growth.gluing import Gluing
from caronfox.twins.growth.layout import Layouts
from caronfox.twins.growth.links import Sets
from caronfox.twins.growth.plan import Setting, Wiring
from caronfox.twins.growth.runs import ALONE, FIRST_ID, LAST_ID, glue, is_in_last
from caronfox.twins.growth.sample import Sample
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.wiring.wirer import Wirer

GRAPH = teams(groups=4, people=80, papers=70)
PROFILE = profile_of(GRAPH, communities_of(GRAPH, 1), two_mode=False)


def node_id(gluer, node, copy):
    """The id of a model node in a whole copy, worked out slowly."""
    first, alone, shared, order, turn, *_ = gluer.nodes[node].tolist()
    copies, single = gluer.orders.shape[1], alone + shared
    place = gluer.orders[order, (copy + turn) % copies]
    if place < single:
        return first + place
    along = (place - single + (turn + 0.5) / copies) / (copies - single)
    return first + alone + int(shared * along**1.5)


def layout_at(times):
    wirings = [Wiring.draw(Wirer(PROFILE), seed) for seed in range(3)]
    runs = spans.by_law(np.random.default_rng(1), PROFILE, times, np.full(PROFILE.n_nodes, 0.2))
    sets = Sets.of(wirings)
    layouts = Layouts(wirings, sets, runs, np.zeros(PROFILE.n_nodes, int), times, seed=1)
    return wirings, sets.links, layouts.nearest(times * GRAPH.n_edges)


@pytest.mark.parametrize("times", [1.4, 7.5])
def test_parts_hold_each_pair_of_a_gluing_copy_by_copy_once(times):
    wirings, links, (gluer, n_ids, size) = layout_at(times)
    whole, slow = gluer.orders.shape[1], set()
    for copy in range(whole):
        ids = np.array([node_id(gluer, node, copy) for node in range(PROFILE.n_nodes)])
        slow |= set(map(frozenset, ids[wirings[copy % 3].pairs].tolist()))
    last = links.pairs[
        [
            wiring == whole % 3 and is_in_last(gluer, *pair, source)
            for pair, wiring, source, _ in zip(*links, strict=True)
        ]
    ]
    slow |= set(map(frozenset, gluer.nodes[last, LAST_ID].tolist()))
    pairs = glue(gluer, links)[0].pairs
    assert set(map(frozenset, pairs.tolist())) == slow
    assert len(pairs) == len(slow) == pytest.approx(size, rel=0.002)
    assert np.array_equal(np.unique(pairs), np.arange(n_ids.sum()))


def test_every_run_has_a_copy_and_those_that_stand_alone_have_one():
    *_, (gluer, n_ids, _) = layout_at(20)
    for node in range(0, PROFILE.n_nodes, 7):
        ids = [node_id(gluer, node, copy) for copy in range(gluer.orders.shape[1])]
        lengths = np.bincount(ids - gluer.nodes[node, FIRST_ID])
        assert len(lengths) == n_ids[node]
        assert lengths.min() >= 1
        assert (lengths[: gluer.nodes[node, ALONE]] == 1).all()


def test_runs_give_the_nodes_of_a_larger_draw_and_copies_do_not():
    measure, scale = cf.resize(cf.GeneralizedGamma(sigma=0.7, tau=1, eta=1), edges=3e4), 3
    small, large = (cf.expect(own, max_degree=1) for own in (measure, measure.scaled(scale)))
    grown = []
    for seed in range(6):
        profile = profile_of(cf.generate(measure, seed=seed), None, two_mode=False)
        runs = spans.by_law(
            np.random.default_rng(seed), profile, scale**2, np.zeros(profile.n_nodes)
        )
        grown.append(runs.number.mean())
    assert_within_error(z_score(grown, large.nodes / small.nodes))
    assert_rejected(z_score(grown, scale**2))


@pytest.mark.parametrize("times", [0.25, 9, 100])
def test_the_degree_at_an_end_grows_as_the_root_of_the_edges(times):
    graph = cf.generate(cf.resize(cf.GeneralizedGamma(sigma=0.5, tau=1, eta=1), edges=5e3), seed=1)
    twin = cf.twin(graph, times=times, seed=1)
    power = np.log(twin.degrees[twin.edges].mean() / graph.degrees[graph.edges].mean())
    # Real histories have powers from 0.34 to 0.65, and copies have 0.
    assert 0.4 < power / np.log(times) < 0.6


@pytest.mark.parametrize(
    ("times", "nodes"), [(0.5, 0.45), (0.5, 0.9), (1, 1.4), (1.5, 1.1), (6, 1.5), (6, 12)]
)
def test_a_stated_number_of_nodes_is_met(times, nodes):
    twin = cf.twin(GRAPH, edges=times * GRAPH.n_edges, nodes=round(nodes * GRAPH.n_nodes), seed=1)
    simple(twin)
    assert twin.n_nodes == round(nodes * GRAPH.n_nodes)
    assert twin.n_edges == pytest.approx(times * GRAPH.n_edges, rel=0.01)


def test_few_nodes_make_room_by_mixing_their_communities():
    caves = [(u, v) for u in range(120) for v in range(u) if u // 12 == v // 12 or u == v + 12]
    twin = cf.twin(caves, times=6, nodes=170, seed=1)
    assert simple(twin).vcount() == 170
    assert twin.n_edges == pytest.approx(6 * len(caves), rel=0.01)


def test_small_cliques_give_up_their_nodes_to_a_piece_that_needs_them():
    triangles = [(at + u, at + v) for at in range(30, 45, 3) for u, v in [(0, 1), (0, 2), (1, 2)]]
    edges = [(u, v) for u in range(30) for v in range(u) if (u + 2 * v) % 5 == 0] + triangles
    twin = cf.twin(edges, times=64, nodes=300, seed=1)
    assert simple(twin).vcount() == 300
    assert twin.n_edges == pytest.approx(64 * len(edges), rel=0.01)


@pytest.mark.parametrize("times", [0.5, 10])
def test_a_grown_directed_twin_keeps_its_reciprocity(times):
    is_mutual = (
        np.random.default_rng(1).random(GRAPH.n_edges) < GRAPH.degrees[GRAPH.edges].min(1) / 15
    )
    graph = cf.as_graph(np.vstack([GRAPH.edges, GRAPH.edges[is_mutual, ::-1]]), directed=True)
    twin = cf.twin(graph, times=times, seed=1)
    assert simple(twin).ecount() == pytest.approx(times * graph.n_edges, rel=0.01)
    assert reciprocity(twin) == pytest.approx(reciprocity(graph), abs=0.05)


def renamed_and_weighted(wirings, nodes):
    rng, dressed = np.random.default_rng(1), []
    like = nodes.group * 1000 + GRAPH.degrees[nodes.origin]
    for pairs, ways, _ in wirings:
        name = np.empty(len(like), np.int32)
        name[np.argsort(like)] = np.lexsort((rng.random(len(like)), like))
        dressed.append(Wiring(name[pairs], ways, rng.integers(1, 4, len(pairs))))
    return dressed


@pytest.mark.parametrize(
    "growth", [Gluing(6.5), Gluing(4, 3000), Sample(0.4), Sample(1, 400), Copies(6), Copies(2.5)]
)
def test_a_dressed_plan_says_what_each_pair_and_node_stands_for(growth):
    with workers(1) as pool:
        plan = growth.plan(PROFILE, Setting(1, True, pool, renamed_and_weighted))
    parts = [plan.part(number)[:4] for number in range(plan.n_parts)]
    pairs, _, source, copy = map(np.concatenate, zip(*parts, strict=True))
    model = np.full(plan.n_nodes, -1)
    for ids, of_ids, _ in map(plan.node_part, range(plan.n_node_parts)):
        model[ids] = of_ids
    simple(cf.Graph(pairs, plan.n_nodes))
    wirings = Wiring.joined(plan.wirings)
    assert np.array_equal(model[pairs], wirings.pairs[source])
    assert len(set(zip(source, copy, strict=True))) == len(pairs)
    assert copy.max() < plan.n_copies
    due = growth.times * wirings.weights.sum() / len(plan.wirings)
    assert wirings.weights[source].sum() == pytest.approx(due, rel=0.01)

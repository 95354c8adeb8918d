"""p-sampling while reading."""

import tracemalloc

import numpy as np
import pytest
from graph_helpers import edges_of, saved

import caronfox as cf
from caronfox._core import seeds
from caronfox.io.source.build import Source, build
from caronfox.io.source.labels import Sampler

PAIRS = np.random.default_rng(0).integers(-100, 300, size=(5000, 2))


def kept_nodes(labels, share, seed):
    return Sampler(share, seed, bipartite=False)(labels, labels)[0]


def test_the_compiled_hash_is_splitmix():
    key = int(seeds.generator(5, "sample").integers(2**64, size=2, dtype=np.uint64)[0])

    def kept(label):
        value = (label * 0x9E3779B97F4A7C15 + key) % 2**64
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
            value = (value ^ value >> shift) * factor % 2**64
        return value < 0.25 * 2**64

    for dtype in np.int32, np.int64:
        labels = np.arange(-500, 500, dtype=dtype)
        assert kept_nodes(labels, 0.25, 5).tolist() == list(filter(kept, labels.tolist()))


@pytest.mark.parametrize("spell", [lambda ids: ids << 32, lambda ids: [f"u{i}" for i in ids]])
def test_nodes_are_kept_independently(spell):
    n, p = 40_000, 0.3
    labels = spell(np.arange(n))
    one, two = (np.isin(labels, kept_nodes(labels, p, seed)) for seed in (1, 2))
    for event, chance in (one, p), (one & two, p * p), (one[::2] & one[1::2], p * p):
        assert abs(event.mean() - chance) < 4 * np.sqrt(chance * (1 - chance) / len(event))


@pytest.mark.parametrize("name", ["g.txt", "g.parquet", "g.graphml"])
@pytest.mark.parametrize("extra", [[], [("a", "b")]])
def test_a_sample_is_the_induced_graph_in_any_format(tmp_path, name, extra):
    whole = cf.as_graph([*PAIRS.tolist(), *extra])
    cf.write_graph(whole, tmp_path / name)
    graph = cf.read_graph(tmp_path / name, sample=0.4, seed=3)
    kept = {*map(str, kept_nodes(np.arange(-100, 300), 0.4, 3)), *kept_nodes(["a", "b"], 0.4, 3)}
    assert edges_of(graph) == {edge for edge in edges_of(whole) if edge <= kept}
    assert (graph.info["sample"], graph.info["sample_seed"]) == (0.4, 3)


def test_two_sides_are_sampled_apart(tmp_path):
    path = saved(tmp_path, "% bip\n" + "".join(f"{i} {i}\n" for i in range(4000)))
    assert abs(cf.read_graph(path, sample=0.5, seed=1).n_edges - 1000) < 4 * np.sqrt(750)


def test_a_drawn_seed_is_recorded(tmp_path):
    cf.write_graph(PAIRS, tmp_path / "g.txt")
    graph = cf.read_graph(tmp_path / "g.txt", sample=0.5)
    again = cf.read_graph(tmp_path / "g.txt", sample=0.5, seed=graph.info["sample_seed"])
    assert edges_of(graph) == edges_of(again)
    with pytest.raises(cf.ReadError, match="raise --sample"):
        cf.read_graph(tmp_path / "g.txt", sample=1e-9, seed=1)


def test_memory_follows_the_sample():
    def peak(batches):
        rng = np.random.default_rng(1)
        source = Source(tuple(rng.integers(2**40, size=(2, 2**16))) for _ in range(batches))
        tracemalloc.start()
        build(source, "stream", sample=0.02, seed=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(2)  # Compiling takes memory too.
    assert peak(200) < 200 * 2**16 * 16 / 20

"""Graphs from and to other libraries."""

import subprocess
import sys

import duckdb
import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from graph_helpers import edges, edges_of, saved, simple

import caronfox as cf

PAIRS = [(0, 1), (1, 0), (1, 2), (2, 5), (3, 3)]
LEFT, RIGHT = map(list, zip(*PAIRS, strict=True))
TABLE = {"weight": [0.5] * 5, "target": RIGHT, "source": LEFT}


def from_networkit():
    graph = networkit.Graph(6, directed=True)
    for pair in PAIRS:
        graph.addEdge(*pair)
    return graph


MAKERS = {
    "list": lambda: PAIRS,
    "iterator": lambda: zip(map(str, LEFT), RIGHT, strict=True),
    "uint8": lambda: np.array(PAIRS, np.uint8),
    "big-endian": lambda: np.array(PAIRS, ">i8"),
    "floats": lambda: np.array(PAIRS, float),
    "strings": lambda: np.array(PAIRS).astype(str),
    "records": lambda: pd.DataFrame(TABLE).to_records(index=False),
    "networkx": lambda: nx.MultiDiGraph(PAIRS),
    "edge view": lambda: nx.DiGraph(PAIRS).edges,
    "igraph": lambda: igraph.Graph(PAIRS),
    "networkit": from_networkit,
    "sparse array": lambda: sp.coo_array(([1] * 5 + [0], ([*LEFT, 0], [*RIGHT, 4])), (6, 6)),
    "sparse matrix": lambda: sp.csc_matrix(([-2.5] * 5, (LEFT, RIGHT)), (6, 6)),
    "pandas": lambda: pd.DataFrame(TABLE),
    "pandas, unnamed": lambda: pd.DataFrame(np.column_stack([LEFT, RIGHT, [9] * 5])),
    "pandas, nullable": lambda: pd.DataFrame(TABLE).convert_dtypes(),
    "pandas, categories": lambda: pd.DataFrame(TABLE).astype(str).astype("category"),
    "polars": lambda: pl.DataFrame(TABLE),
    "polars, lazy text": lambda: pl.LazyFrame(TABLE).cast(pl.String),
    "arrow": lambda: pa.concat_tables([pa.table(TABLE)[:2], pa.table(TABLE)[2:]]),
    "duckdb": lambda: duckdb.from_df(pd.DataFrame(TABLE)),
    "a stream": lambda: pa.table(TABLE).to_reader(max_chunksize=2),
    "arrow batch": lambda: pa.record_batch(TABLE),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_every_library_gives_the_same_graph(make):
    graph = cf.as_graph(make(), directed=False)
    assert graph.labels.tolist() == [0, 1, 2, 5]
    assert graph.edges.tolist() == [[0, 1], [1, 2], [2, 3]]
    assert (graph.info["self_loops_dropped"], graph.info["duplicates_merged"]) == (1, 1)
    assert cf.as_graph(make(), loops=True, directed=False).n_edges == 4


def test_large_ids_do_not_pass_through_floats():
    big = [(2**63 + 1, 2**63 + 2), (2**63 + 2, 1)]
    for obj in big, np.array(big, np.uint64), pl.DataFrame(np.array(big, np.uint64), orient="row"):
        assert edges_of(cf.as_graph(obj)) == simple(big)
    mixed = pd.DataFrame({"a": [2**60 + 1, 2**60 + 2], "b": [1.0, 2.0]})
    assert edges_of(cf.as_graph(mixed)) == simple([(2**60 + 1, 1), (2**60 + 2, 2)])


@pytest.mark.parametrize(
    ("obj", "message"),
    [
        (None, "give a path"),
        ({1: [2]}, "give a path"),
        ([], "no edge"),
        (["ab", "cd"], "row 0 .*not a pair"),
        ([(1, 2), (1, 2, 3)], "row 1 .*not a pair"),
        ([(1, None)], "every row lacks an id"),
        (np.array([[1, 0.5]]), "not a whole number"),
        (np.array([[1, 2**24]], np.float32), "rounded"),
        (np.zeros((2, 5)), "transpose"),
        (np.eye(3), "adjacency"),
        (nx.to_pandas_adjacency(nx.path_graph(3)), "adjacency"),
        (nx.to_pandas_adjacency(nx.path_graph("abcd")), "adjacency"),
        (nx.Graph([(1, "1")]), "same name"),
        (sp.csr_array([[0, np.nan], [1, 0]]), "NaN"),
        (pd.DataFrame({"p": [1], "q": [2], "r": [3]}), r"columns=\('p', 'q'\)"),
        (pa.table({"from": [True], "to": [False]}), "type bool"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_refusals(obj, message):
    with pytest.raises(cf.ReadError, match=message):
        cf.as_graph(obj)


def test_the_loops_of_a_graph():
    kept, dropped = cf.as_graph(PAIRS, loops=True), cf.as_graph(PAIRS)
    assert cf.as_graph(kept) is kept
    assert edges_of(cf.as_graph(kept, loops=False)) == edges_of(dropped)
    assert cf.as_graph(cf.as_graph([(1, 2)]), loops=True).loops
    with pytest.raises(cf.CaronFoxError, match="loops=True"):
        cf.as_graph(dropped, loops=True)


@pytest.mark.parametrize(
    "text", ["0 1\n1 2\n2 2\n", "5 90\n90 7\n", "a 07\n07 7\n", "% bip\n1 1\n2 1\n"]
)
def test_there_and_back(tmp_path, text):
    graph = cf.read_graph(saved(tmp_path, text), loops=True)
    for other in graph.to_networkx(), graph.to_igraph():
        assert edges_of(cf.as_graph(other, loops=True)) == edges_of(graph)
    dense = np.zeros((graph.n_nodes, graph.n_nodes))
    for a, b in graph.edges:
        dense[a, b] = dense[b, a] = 1
    assert np.array_equal(graph.to_scipy().toarray(), dense)


def test_labels_and_sides_reach_other_libraries():
    graph = cf.as_graph([("b", "a"), ("b", "c")])
    assert simple(graph.to_networkx().edges) == edges("a-b b-c")
    assert graph.to_igraph().degree("b") == 2
    assert cf.as_graph(nx.davis_southern_women_graph()).sides.sum() == 14
    assert cf.as_graph(sp.csr_array(np.ones((2, 3)))).sides.tolist() == [0, 0, 1, 1, 1]


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "igraph", None)
    with pytest.raises(cf.CaronFoxError, match="pip install igraph"):
        cf.as_graph(PAIRS).to_igraph()


def test_no_other_library_is_imported(tmp_path):
    code = (
        "import sys, caronfox as cf;"
        "cf.write_graph([(1, 2)], sys.argv[1]); cf.describe(sys.argv[1]); print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, tmp_path / "g.txt"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "pyarrow", "networkx", "igraph", "networkit", "polars"} & set(modules)


CLUB = list(nx.karate_club_graph().edges)
CALLS = pd.DataFrame(CLUB * 2, columns=["source", "target"]).assign(calls=2, cost=range(156))


@pytest.mark.parametrize(
    "frame",
    [
        CALLS.groupby(["source", "target"]).sum(),
        CALLS.groupby(["source", "target"]).size(),
        CALLS.set_index("source"),
        CALLS.rename_axis("id"),
        pd.DataFrame(CLUB, columns=["p", "q"]).rename_axis("key"),
        pl.DataFrame(CALLS.astype(str).to_dict("list")).cast(pl.Categorical).to_arrow(),
        pl.DataFrame(CALLS.astype(str).to_dict("list"))
        .cast(pl.Categorical)
        .to_arrow(compat_level=pl.CompatLevel.newest()),
    ],
    ids=lambda _: "",
)
def test_ids_are_found_in_an_index_or_among_categories(frame):
    assert edges_of(cf.as_graph(frame)) == simple(CLUB)


@pytest.mark.parametrize("rows", [4, 78])
@pytest.mark.parametrize("start", [100, 1_700_000_000])
@pytest.mark.parametrize("make", [pd.DataFrame, lambda rows: pl.DataFrame(rows, orient="row")])
def test_unnamed_times_are_not_ids(make, start, rows):
    pairs = [(1, 2), (2, 3), (3, 1), (3, 4), *CLUB][:rows]
    with pytest.raises(cf.ReadError, match=r"columns=\(2, 3\)"):
        cf.as_graph(make([(start + i // 2, *pair) for i, pair in enumerate(pairs)]))
    timed = make([(*pair, start + i) for i, pair in enumerate(pairs)])
    assert edges_of(cf.as_graph(timed)) == simple(pairs)


@pytest.mark.parametrize("names", [["a", "a", "b"], ["a", None, "b"], ["a", "", "b"]])
def test_igraph_names_that_cannot_serve(names):
    graph = cf.as_graph(igraph.Graph([(0, 1), (1, 2)], vertex_attrs={"name": names}))
    assert edges_of(graph) == edges("0-1 1-2")
    assert "names are missing or repeated" in graph.info["summary"]


def test_duplicates_that_cancel_are_no_edge():
    matrix = sp.coo_array(([1, -1, 2], ([0, 0, 1], [1, 1, 2])), (3, 3))
    assert edges_of(cf.as_graph(matrix)) == edges("1-2")
    assert matrix.nnz == 3


def test_half_a_character_is_a_label():
    assert cf.as_graph([("\ud800", "a")]).labels.tolist() == ["a", "\ud800"]

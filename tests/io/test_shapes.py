"""Tables whose first two columns are not their edges, and small ones whose first two are."""

import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graph_helpers import edges, edges_of, saved, simple

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("error::caronfox.CaronFoxWarning")

CLUB = nx.Graph(nx.karate_club_graph().edges)
NOVEL = nx.Graph(nx.les_miserables_graph().edges)
BOTH = pytest.mark.parametrize("graph", [CLUB, NOVEL], ids=["numbers", "words"])
SPARSE = random.Random(1).sample(list(nx.barabasi_albert_graph(9000, 2, seed=1).edges), 1000)


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def later(graph):
    return {u: vs for u in graph if (vs := [v for v in graph[u] if v > u])}


def joined(graph, outer, inner):
    return lines(([u, inner.join(map(str, vs))] for u, vs in later(graph).items()), outer)


ATTRIBUTES = {
    "row numbers": lambda row: row,
    "times": lambda row: 1_600_000_000 + row * 7919 % 5000,
    "weights": lambda row: 1 + row * row % 7,
}


@pytest.mark.parametrize("pairs", [SPARSE, list(NOVEL.edges)], ids=["sparse", "words"])
@pytest.mark.parametrize("attribute", ATTRIBUTES.values(), ids=ATTRIBUTES)
@pytest.mark.parametrize(("place", "ids"), [(0, "2, ?3"), (1, "1, ?3"), (2, None)])
def test_an_unnamed_attribute_is_no_id(tmp_path, pairs, attribute, place, ids):
    rows = [[*pair[:place], attribute(row), *pair[place:]] for row, pair in enumerate(pairs)]
    for table in saved(tmp_path, lines(rows)), pd.DataFrame(rows):
        if ids:
            with pytest.raises(cf.ReadError, match=rf"columns[ =]\(?{ids}"):
                cf.as_graph(table)
        else:
            assert edges_of(cf.as_graph(table)) == simple(pairs)


@pytest.mark.parametrize(
    "rows",
    [
        [(0, 1, 0), (1, 2, 0), (2, 0, 0)],
        [(0, 1, 0), (2, 0, 0), (1, 2, 0)],
        [(child, child // 3, child - 1) for child in range(1, 30)],
        [(child, 101 + child % 3, 900 + child) for child in range(104, 112)],
        [(f"n{child}", f"n{child % 3}", f"rec-{child}") for child in range(3, 9)],
    ],
)
def test_small_tables_with_a_third_column(tmp_path, rows):
    assert edges_of(cf.read_graph(saved(tmp_path, lines(rows)))) == simple(r[:2] for r in rows)


def test_a_column_of_ids_with_few_values_is_asked_about_and_then_read():
    rows = [(row // 3, 500 + row * row % 7, row * 37 % 100) for row in range(300)]
    frame = pd.DataFrame(rows, columns=["friend", "city", "hours"])
    with pytest.raises(cf.ReadError, match="columns"):
        cf.as_graph(frame)
    graph = cf.as_graph(frame, columns=("friend", "city"))
    assert edges_of(graph) == simple(row[:2] for row in rows)


@BOTH
@pytest.mark.parametrize("margins", [{}, {"index_label": "name"}, {"index": False}])
def test_matrices_of_truth_values_or_with_gaps(tmp_path, graph, margins):
    matrix = nx.to_pandas_adjacency(graph, sorted(graph), dtype=bool)
    assert edges_of(cf.read_graph(saved(tmp_path, matrix.to_csv(**margins)))) == simple(graph.edges)
    gaps = matrix.astype(int).where(matrix).to_csv(na_rep="NA", **margins)
    with pytest.raises(cf.ReadError, match=r"matrix.*0 where there is no edge"):
        cf.read_graph(saved(tmp_path, gaps))


def test_a_bare_matrix_of_truth_values(tmp_path):
    path = saved(tmp_path, lines(nx.to_numpy_array(CLUB, sorted(CLUB), dtype=bool)))
    assert edges_of(cf.read_graph(path)) == simple(CLUB.edges)


def test_r_puts_an_x_before_numbers(tmp_path):
    matrix = nx.to_pandas_adjacency(CLUB, dtype=int).add_prefix("X")
    path = saved(tmp_path, matrix.to_csv())
    assert edges_of(cf.read_graph(path, format="matrix")) == simple(CLUB.edges)


@pytest.mark.parametrize("name", [str, lambda node: f"{node} O'Hara"])
def test_lists_as_python_prints_them(tmp_path, name):
    graph = nx.relabel_nodes(NOVEL, name)
    path = saved(tmp_path, "".join(f"{u}: {vs}\n" for u, vs in later(graph).items()))
    assert edges_of(cf.read_graph(path, format="adjlist")) == simple(graph.edges)


def frame_of_lists(graph):
    return pd.DataFrame(later(graph).items(), columns=["source", "target"])


def padded(graph):
    width = max(map(len, later(graph).values()))
    return [[u, *vs, *[""] * (width - len(vs))] for u, vs in later(graph).items()]


def triangle(graph):
    matrix = nx.to_numpy_array(graph, dtype=int)
    return lines(row[: place + 1] for place, row in enumerate(matrix))


NOT_EDGES = {
    "tab and commas": (lambda g: joined(g, "\t", ","), "lists of neighbours"),
    "colon and commas": (lambda g: joined(g, ":", ","), "one kind of separator"),
    "comma and semicolons": (lambda g: joined(g, ",", ";"), "lists of neighbours|one kind"),
    "printed lists": (lambda g: frame_of_lists(g).to_csv(index=False), "lists of neighbours"),
    "a frame of lists": (frame_of_lists, "lists of neighbours"),
    "a dict's items": (lambda g: later(g).items(), "lists of neighbours"),
    "padded": (lambda g: lines(padded(g)), "padded"),
    "a padded frame": (lambda g: pd.DataFrame(padded(g)), "padded"),
    "degrees": (lambda g: lines([u, len(g[u]), *g[u]] for u in g), "with degrees"),
    "multi-line": (lambda g: "\n".join(nx.generate_multiline_adjlist(g, ",")), "multi-line"),
    "a triangle": (triangle, "triangular matrix"),
    "DOT": (lambda g: "// A\n/* B */ graph {\n" + lines(g.edges, " -- ") + "}\n", "DOT"),
}


@BOTH
@pytest.mark.parametrize(("make", "message"), NOT_EDGES.values(), ids=NOT_EDGES)
def test_other_shapes_are_named(tmp_path, graph, make, message):
    table = make(graph)
    with pytest.raises(cf.ReadError, match=message) as refusal:
        cf.as_graph(saved(tmp_path, table) if isinstance(table, str) else table)
    assert "--columns" not in str(refusal.value)
    assert ("adjlist" in str(refusal.value)) <= ("only its neighbours" in str(refusal.value))


@pytest.mark.parametrize(
    "parents",
    [
        ["Lee, Ann", "Cher", "Oh, Cy, Jr.", "Lee, Ann"],
        ["Ann Lee", "Cher", "Cy van Oh", "Ann Lee"],
        [(0, 1), (1, 2), (0, 1), (2, 3)],
    ],
)
def test_ids_with_marks_are_no_lists(parents):
    pairs = list(enumerate(parents))
    assert edges_of(cf.as_graph(pd.DataFrame(pairs))) == simple(pairs)


@BOTH
@pytest.mark.parametrize("names", [("user", "friend", "kind"), ("source", "target", "role")])
def test_a_header_word_as_the_value_of_an_attribute(tmp_path, graph, names):
    rows = [[*pair, names[row % 2]] for row, pair in enumerate(graph.edges)]
    assert edges_of(cf.read_graph(saved(tmp_path, lines([names, *rows])))) == simple(graph.edges)


@pytest.mark.parametrize("ends", [("source", "target"), ("user", "friend"), ("u", "v")])
@pytest.mark.parametrize("others", [[], ["weight"], ["calls"]])
def test_a_folder_partitioned_on_ids(tmp_path, ends, others):
    frame = pd.DataFrame(CLUB.edges, columns=ends).assign(**dict.fromkeys(others, 50))
    frame.to_parquet(tmp_path / "ids", partition_cols=ends[:1], basename_template="part-{i}.pq")
    assert edges_of(cf.read_graph(tmp_path / "ids")) == simple(CLUB.edges)
    frame["country"] = np.arange(len(frame)) % 2
    frame.to_parquet(tmp_path / "other", partition_cols=["country"])
    assert edges_of(cf.read_graph(tmp_path / "other")) == simple(CLUB.edges)


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("short", ["0,1,1\n1,0,1\n1,1,0\n", "1,2,3\n2,5,7\n3,7,9\n"])
def test_a_short_part_is_no_matrix(tmp_path, place, short):
    saved(tmp_path, lines([*pair, 1] for pair in CLUB.edges), "part-1.csv")
    saved(tmp_path, short, f"part-{place}.csv")
    more = edges(" ".join(row[:3].replace(",", "-") for row in short.split()))
    assert edges_of(cf.read_graph(tmp_path)) == simple(CLUB.edges) | more


def test_a_frame_of_another_library():
    class Lazy:
        columns = ("source", "target")

        def __iter__(self):
            return iter(self.columns)

    with pytest.raises(cf.ReadError, match=r"pandas frame.*compute\(\)"):
        cf.as_graph(Lazy())


def test_names_with_commas_are_not_lists(tmp_path):
    places = ["Portland,OR,USA", "Paris", "Austin,TX,USA", "Rome,Italy"]
    homes = [(f"u{i}", places[i % 4]) for i in range(40)]
    path = saved(tmp_path, "source\ttarget\n" + lines(homes, "\t"))
    assert edges_of(cf.read_graph(path)) == edges_of(cf.as_graph(homes)) == simple(homes)


def test_cells_like_lists_can_be_declared_ids(tmp_path):
    genres = ["Action;Comedy", "Comedy;Drama;War", "Drama", "Action;Drama"]
    films = [(f"f{i}", genres[i % 4]) for i in range(40)]
    path = saved(tmp_path, "source,target\n" + lines(films))
    with pytest.raises(cf.ReadError, match=r"lists of neighbours.*--format edgelist"):
        cf.read_graph(path)
    assert edges_of(cf.read_graph(path, format="edgelist")) == simple(films)

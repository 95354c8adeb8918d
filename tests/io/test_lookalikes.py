"""Files that would pass for an edge list, and the advice that their refusals give."""

import csv
import gzip
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from graph_helpers import edges, edges_of, saved, simple

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("error::caronfox.CaronFoxWarning")

CLUB = nx.Graph(nx.karate_club_graph().edges)
PAIRS = list(CLUB.edges)
NOVEL = nx.les_miserables_graph()
WOMEN = nx.davis_southern_women_graph()
HALVES = nx.Graph((u, 1200 + (u * k) % 1200) for u in range(1200) for k in range(1, 2 + u % 4))
MATRIX = nx.to_pandas_adjacency(CLUB, sorted(CLUB), dtype=int)


def lines(rows, delimiter=" "):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def metis(graph, code="", before=(), after=()):
    rows = [[*before, *(x for v in graph[u] for x in (v + 1, *after))] for u in sorted(graph)]
    return lines([["% a remark"], [len(graph), graph.size(), code], *rows])


def from_one(graph):
    return [(u + 1, v + 1) for u, v in graph.edges]


def text(generate, *arguments):
    return "\n".join(generate(*arguments)) + "\n"


READ = {
    "a weighted matrix": (nx.to_pandas_adjacency(NOVEL).to_csv(), NOVEL.edges),
    "a named corner": (nx.to_pandas_adjacency(NOVEL).to_csv(index_label="name"), NOVEL.edges),
    "names above only": (nx.to_pandas_adjacency(NOVEL).to_csv(index=False), NOVEL.edges),
    "R's matrix": (nx.to_pandas_adjacency(NOVEL).to_csv(sep=" ", index_label=False), NOVEL.edges),
    "numbered margins": (MATRIX.to_csv(), PAIRS),
    "numbers above only": (MATRIX.to_csv(index=False), PAIRS),
    "no margins": (lines(MATRIX.to_numpy()), PAIRS),
    "the smallest matrix": ("0 1 1\n1 0 0\n1 0 0\n", [(0, 1), (0, 2)]),
    "the smallest with names": (",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n", ["ab", "ac"]),
    "an adjacency list": (text(nx.generate_adjlist, CLUB), PAIRS),
    "an adjacency list of names": (text(nx.generate_adjlist, NOVEL, ","), NOVEL.edges),
    "lists of one length": (
        lines([u, *vs] for u, vs in nx.petersen_graph().adj.items()),
        nx.petersen_graph().edges,
    ),
    "lists after colons": (lines([f"{u}:", list(CLUB[u])] for u in CLUB), PAIRS),
    "METIS": (metis(CLUB), from_one(CLUB)),
    "METIS with weights": (metis(CLUB, "011 2", [70, 80], [90]), from_one(CLUB)),
    "METIS of a ring": (metis(nx.cycle_graph(1500)), from_one(nx.cycle_graph(1500))),
    "METIS with an isolated node": ("3 1\n3\n\n1\n", [(1, 3)]),
    "ids under two names": (
        "#Record\tGene ID A\tGene ID B\tGene Symbol A\tGene Symbol B\n"
        + lines(([900 + i, u, v, f"G{u}", f"G{v}"] for i, (u, v) in enumerate(PAIRS)), "\t"),
        PAIRS,
    ),
    "weights in the range of the ids": (lines([u, v, (u * v) % 34] for u, v in PAIRS), PAIRS),
    "METIS whose first rows name only later nodes": (metis(HALVES), from_one(HALVES)),
    "sections": ("# first\n1 2\n# second\n2 3\n#\n3 1\n", ["12", "23", "31"]),
}


@pytest.mark.parametrize(("content", "pairs"), READ.values(), ids=READ)
def test_read(tmp_path, content, pairs):
    assert edges_of(cf.read_graph(saved(tmp_path, content))) == simple(pairs)


def test_an_extension_is_evidence(tmp_path):
    packed = gzip.compress(b"1 2 3\n4 5 6\n")
    assert edges_of(cf.read_graph(saved(tmp_path, packed, "g.adjlist.gz"))) == edges(
        "1-2 1-3 4-5 4-6"
    )
    assert cf.read_graph(saved(tmp_path, lines(PAIRS), "g.graph")).n_edges == 78
    with pytest.raises(cf.ReadError, match="METIS file declares 78 edges"):
        cf.read_graph(saved(tmp_path, metis(CLUB).rsplit("\n", 2)[0], "g.graph"))
    with pytest.raises(cf.ReadError, match="SIF"):
        cf.read_graph(saved(tmp_path, "a pp b\n", "g.sif"))


NAMED = {
    "LGL": "# a\nb 1\nc 2\n# b\nc 3\n",
    "TGF": "1 Ann\n2 Bo\n3 Cy\n#\n1 2\n2 3\n",
    "SIF": "a pp b c\nb pp c\nc pp d\n",
    "DIMACS": "c a remark\np edge 3 2\ne 1 2\ne 2 3\n",
    "multi-line adjacency list": text(nx.generate_multiline_adjlist, CLUB),
    "dynamic KONECT": "% asym dynamic\n1 2 +1 5\n2 3 +1 6\n1 2 -1 7\n",
    "long rows": lines(zip(*PAIRS, strict=True)),
    "comma stuck": "5 6,\n6 7,\n",
    "34 columns and 33 rows|matrix": lines(MATRIX.to_numpy()[:-1]),
}


@pytest.mark.parametrize(("name", "content"), NAMED.items(), ids=NAMED)
def test_refused_by_name(tmp_path, name, content):
    with pytest.raises(cf.ReadError, match=name) as refusal:
        cf.read_graph(saved(tmp_path, content))
    assert "--columns" not in str(refusal.value)


def advice(message):
    """The options that a refusal spells out."""
    found = dict(re.findall(r"--(format|columns|skip|ids) (\w+(?:,\w+)?)", message))
    if "skip" in found:
        found["skip"] = int(found["skip"])
    return found | ({"header": False} if "--no-header --skip" in message else {})


LATER = {u: [v for v in CLUB[u] if v > u] for u in CLUB}
ADVISED = {
    "lists without the leaves": lines([u, *vs] for u, vs in LATER.items() if vs),
    "lists in pieces": lines(
        [u, *vs[i : i + 4]] for u, vs in LATER.items() for i in range(0, len(vs), 4)
    ),
    "some weights": lines([u, v, *[0.5] * (v % 2)] for u, v in PAIRS),
    "some weights under a header": "from to w\n" + lines([u, v, *[9] * (v != 3)] for u, v in PAIRS),
    "row ids": lines([500 + 7 * i, u, v] for i, (u, v) in enumerate(PAIRS)),
    "a layer": lines([1, u, v, 1] for u, v in PAIRS),
    "a time between": lines([u, 5000 + i, v] for i, (u, v) in enumerate(PAIRS)),
    "a count": lines([[78], *PAIRS]),
}


@pytest.mark.parametrize("content", ADVISED.values(), ids=ADVISED)
def test_advice_gives_the_right_graph(tmp_path, content):
    path = saved(tmp_path, content)
    with pytest.raises(cf.ReadError) as refusal:
        cf.read_graph(path)
    assert edges_of(cf.read_graph(path, **advice(str(refusal.value)))) == simple(PAIRS)


def test_advice_for_a_two_mode_matrix(tmp_path):
    women, events = WOMEN.graph["top"], WOMEN.graph["bottom"]
    path = saved(tmp_path, nx.to_pandas_adjacency(WOMEN).loc[women, events].to_csv())
    with pytest.raises(cf.ReadError, match="two-mode matrix") as refusal:
        cf.read_graph(path)
    graph = cf.read_graph(path, **advice(str(refusal.value)))
    assert edges_of(graph) == edges_of(cf.as_graph(WOMEN))


@pytest.mark.parametrize("graph", [NOVEL, CLUB], ids=["words", "numbers"])
@pytest.mark.parametrize(
    "dress",
    [
        lambda text: "A title\n" + text,
        lambda text: text.replace("\n", ",\n"),
    ],
)
def test_a_matrix_with_a_title_or_final_separators_is_read(tmp_path, graph, dress):
    path = saved(tmp_path, dress(nx.to_pandas_adjacency(graph).to_csv(index_label="name")))
    for options in {}, {"format": "matrix"}:
        assert edges_of(cf.read_graph(path, **options)) == edges_of(cf.as_graph(graph))


@pytest.mark.parametrize("graph", [NOVEL, CLUB], ids=["words", "numbers"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace("0.0", "n/a", 1),
        lambda text: text.replace("\n", ",note\n"),
    ],
)
def test_a_damaged_matrix_is_no_edge_list(tmp_path, graph, damage):
    path = saved(tmp_path, damage(nx.to_pandas_adjacency(graph).to_csv(index_label="name")))
    with pytest.raises(cf.ReadError, match="matrix"):
        cf.read_graph(path)
    with pytest.raises(cf.ReadError):
        cf.read_graph(path, format="matrix")


def test_two_columns_of_an_adjacency_list_are_warned_of(tmp_path):
    with pytest.warns(cf.CaronFoxWarning, match="--format adjlist"):
        cf.read_graph(saved(tmp_path, ADVISED["lists without the leaves"]), columns=(1, 2))


@pytest.mark.parametrize(
    ("names", "nodes"),
    [
        (("Person.id", "Tag.id"), 4),
        ((":START_ID(User)", ":END_ID(Film)"), 4),
        (("userId", "movieId"), 4),
        (("Person.id", "Person.id.1"), 2),
        ((":START_ID(User)", ":END_ID(User)"), 2),
        (("user_id", "friend_id"), 2),
        (("From.id", "To.id"), 2),
    ],
)
def test_names_of_two_kinds(tmp_path, names, nodes):
    rows = [(1, 2), (2, 1)]
    assert cf.read_graph(saved(tmp_path, lines([names, *rows], "|"))).n_nodes == nodes
    assert cf.as_graph(pd.DataFrame(rows, columns=names)).n_nodes == nodes


def test_columns_that_share_no_id_get_a_note(tmp_path):
    path = saved(tmp_path, "1 7\n1 8\n2 8\n")
    assert "--two-mode" in cf.read_graph(path).info["summary"]
    assert "--two-mode" not in cf.read_graph(path, bipartite=False).info["summary"]
    assert "--two-mode" not in cf.read_graph(saved(tmp_path, lines(PAIRS))).info["summary"]


@pytest.mark.parametrize("form", ["csr", "coo", "dia"])
def test_scipy_s_files(tmp_path, form):
    path = tmp_path / "g.npz"
    sp.save_npz(path, sp.coo_array(MATRIX.to_numpy()).asformat(form))
    assert edges_of(cf.read_graph(path)) == simple(PAIRS)
    with pytest.raises(cf.ReadError, match="damaged or cut off"):
        cf.read_graph(saved(tmp_path, path.read_bytes()[:-30]))
    np.savez(path, edges=PAIRS)
    with pytest.raises(cf.ReadError, match="NumPy arrays"):
        cf.read_graph(path)


@pytest.mark.parametrize("name", ["part-0000{}.parquet", "day={}/part-0.parquet", "out-{}.csv.gz"])
def test_part_files(tmp_path, name):
    frame = pd.DataFrame(PAIRS, columns=["source", "target"])
    for number, part in enumerate([frame[:0], frame[:50], frame[50:]]):
        path = tmp_path / name.format(number)
        path.parent.mkdir(exist_ok=True)
        (part.to_csv if ".csv" in name else part.to_parquet)(path, index=False)
    assert edges_of(cf.read_graph(tmp_path)) == simple(PAIRS)
    assert cf.describe(tmp_path)["edges"] == 78
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(cf.ReadError, match=f"in {path.name}, .*(cut off|ends early)"):
        cf.read_graph(tmp_path)
    saved(tmp_path, "1,2\n", "nodes.csv")
    with pytest.raises(cf.ReadError, match="a folder with no"):
        cf.read_graph(tmp_path)


def test_the_shared_files(shared):
    table = (shared / "data" / "lookalikes.tsv").read_text().splitlines()
    for row in csv.DictReader(table, delimiter="\t"):
        try:
            graph = cf.read_graph(shared / "data" / row["file"])
        except cf.ReadError:
            assert row["may_refuse"] == "yes", row
        else:
            assert (graph.n_nodes, graph.n_edges) == (int(row["nodes"]), int(row["edges"])), row

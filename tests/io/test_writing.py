"""What we write, as other programs see it."""

import csv
import json

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import scipy.io
from graph_helpers import edges_of, simple

import caronfox as cf
from caronfox.io.table.formulas import unguard
from caronfox.io.write import check_graph_output
from caronfox.io.writing.tables import write_table

RISKY = ["=1+1", "+x", "-x", "@x", " =x", "'=x", "007", 'a "b", <c>']
PAIRS = [("hub", label) for label in RISKY]
RECORD = {"model": "mgg", "beta": 1.5, "seed": 7}


@pytest.fixture
def generated():
    graph = cf.as_graph([(0, 1), (1, 2), (0, 3)])
    graph.info["generator"] = RECORD
    return graph


def test_text_records_the_generator(tmp_path, generated):
    cf.write_graph(generated, tmp_path / "g.edges")
    assert np.array_equal(np.loadtxt(tmp_path / "g.edges", dtype=int), generated.edges)
    assert {"# beta: 1.5", "# seed: 7"} < set((tmp_path / "g.edges").read_text().splitlines())


def test_other_formats_record_the_generator(tmp_path, generated):
    for name in "g.mtx", "g.graphml", "g.parquet":
        cf.write_graph(generated, tmp_path / name)
    assert "% seed: 7\n" in (tmp_path / "g.mtx").read_text()
    assert (scipy.io.mmread(tmp_path / "g.mtx") != generated.to_scipy()).nnz == 0
    assert json.loads(nx.read_graphml(tmp_path / "g.graphml").graph["generator"]) == RECORD
    metadata = pq.read_schema(tmp_path / "g.parquet").metadata
    assert json.loads(metadata[b"caronfox.generator"]) == RECORD


def test_other_programs_get_the_labels(tmp_path):
    cf.write_graph(PAIRS, tmp_path / "g.graphml")
    assert simple(nx.read_graphml(tmp_path / "g.graphml").edges) == simple(PAIRS)
    assert igraph.Graph.Read_GraphML(str(tmp_path / "g.graphml")).ecount() == len(PAIRS)
    cf.write_graph(PAIRS, tmp_path / "g", format="parquet")
    assert simple(pd.read_parquet(tmp_path / "g").to_numpy()) == simple(PAIRS)


def cells(path, delimiter):
    with path.open(newline="") as file:
        rows = list(csv.reader(file, delimiter=delimiter))
    assert not any(cell.lstrip()[0] in "=+-@" for row in rows for cell in row[:2])
    return rows


@pytest.mark.parametrize(("name", "delimiter"), [("g.csv", ","), ("g.TSV", "\t")])
def test_no_label_is_a_formula(tmp_path, name, delimiter):
    path = tmp_path / name
    cf.write_graph(PAIRS, path)
    assert cells(path, delimiter)[0] == ["source", "target"]
    assert edges_of(cf.read_graph(path)) == simple(PAIRS)

    frame = pd.DataFrame({"label": RISKY, "degree": 1, "mean": -0.1 / 3}).set_index("label")
    write_table(frame, path)
    header, *rows = cells(path, delimiter)
    assert header == ["label", "degree", "mean"]
    assert [(unguard(a), b, float(c)) for a, b, c in rows] == [(r, "1", -0.1 / 3) for r in RISKY]


def test_an_apostrophe_in_another_program_s_file_is_kept(tmp_path):
    (tmp_path / "g.csv").write_text("source,target\n'=x,=x\n")
    assert cf.read_graph(tmp_path / "g.csv").labels.tolist() == ["'=x", "=x"]


def test_a_parquet_table_is_exact(tmp_path):
    frame = pd.DataFrame({"label": RISKY, "mean": np.linspace(0, 1, len(RISKY))})
    write_table(frame, tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "t.parquet"), frame)


@pytest.mark.parametrize(
    ("name", "label"),
    [("g.mtx", "a"), ("g.mtx", -1), ("g.txt", "a\nb"), ("g.csv.gz", "a\0"), ("g.graphml", "\x01")],
)
def test_a_label_that_cannot_be_held_leaves_the_old_file(tmp_path, name, label):
    path = tmp_path / name
    path.write_text("old")
    with pytest.raises(cf.CaronFoxError, match=r"cannot write .*label"):
        cf.write_graph([(1, label)], path)
    assert [(p, p.read_text()) for p in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize("name", ["g.gml", "g.xlsx", "g.txt.zst", "absent/g.txt"])
def test_outputs_refused_before_the_work(tmp_path, name):
    with pytest.raises(cf.CaronFoxError, match="cannot write"):
        check_graph_output(tmp_path / name)


def test_a_packed_file_holds_no_name_or_time(tmp_path, generated):
    cf.write_graph(generated, tmp_path / "a.txt.gz")
    assert (tmp_path / "a.txt.gz").read_bytes()[3:8] == bytes(5)


def test_plain_text_opens_in_igraph(tmp_path):
    import igraph

    path = tmp_path / "g.txt"
    cf.write_graph([(0, 1), (1, 3)], path, format="plain")
    assert igraph.Graph.Read_Edgelist(str(path)).get_edgelist() == [(0, 1), (1, 3)]
    with pytest.raises(cf.CaronFoxError, match="cannot hold the label 'a b'"):
        cf.write_graph([("a b", "c")], path, format="plain")

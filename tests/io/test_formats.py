"""Matrix Market, GML, GraphML, Pajek and Parquet."""

import gzip

import igraph
import networkx as nx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
from graph_helpers import edges, edges_of, saved, simple

import caronfox as cf

MTX = "%%MatrixMarket matrix coordinate "
XML = '<?xml version="1.0"?>\n'
NODES = '<node id="a"/><node id="b"/>'

UNDERSTOOD = {
    "one % and a commented size": (
        "%MatrixMarket matrix coordinate pattern symmetric\n% 3 3 2\n2 1\n3 2\n",
        "1-2 2-3",
        0,
    ),
    "stored zeros": (
        f"{MTX}real general\n% note\n\n9 9 3\n1 2 .5\n2 3 0.0e+00\n4 1 10\n",
        "1-2 1-4",
        6,
    ),
    "GML with ids": ("graph[node[id 5]node[id 7]node[id 8]edge[source 5 target 7]]", "5-7", 1),
    "GML with labels": (
        '# note\nCreator "x [y"\ngraph [ edge [ source 1 target 2 graphics [ source 9 ] ]\n'
        'node [ id 1 label "Zo&#235;&amp;" note "two\nlines" ] node [ id 2 label "#é&copy" ] ]',
        "Zoë&-#é&copy",
        0,
    ),
    "GML with repeated labels": (
        'graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] edge [ source 1 target 2 ] ]',
        "1-2",
        0,
    ),
    "nested GraphML": (
        f'{XML}<graphml><graph><node id="c"><graph>{NODES}</graph></node>'
        '<edge source="a" target="b"/><edge source="b" target="a"/></graph></graphml>',
        "a-b",
        1,
    ),
    "Pajek lists": (
        '% note\n*Network x\n*Vertices 5\n*Arcslist\n1 2 3\n*Edges :2 "k"\n3 4 1.5\n',
        "1-2 1-3 3-4",
        1,
    ),
    "Pajek matrix": (
        '*vertices 3\n1 "a"\n2 b\n3 "c"\n*Matrix\n0 1 0\n0 0 2\n0 0 0\n',
        "a-b b-c",
        0,
    ),
    "Pajek with a title and negative indices": (
        "Our class\n\n*Vertices 3\n*Edgeslist\n-1 2 -3\n",
        "1-2 1-3",
        0,
    ),
    "GML with a version, and ids that are numbers": (
        "Version 1\ngraph [ node [ id +1 ] node [ id 02 ] edge [ source 01 target 2 ] ]",
        "1-2",
        0,
    ),
    "GraphML with another language in a value": (
        f'{XML}<graphml xmlns:x="urn:x"><graph>{NODES}<edge source="a" target="b"><data key="d">'
        '<x:graph><x:node id="c"/><x:edge source="a" target="c"/></x:graph></data></edge>'
        "</graph></graphml>",
        "a-b",
        0,
    ),
    "yEd": (
        f'{XML}<graphml xmlns:y="urn:y"><graph>'
        + "".join(
            f'<node id="n{i}"><data key="d"><y:ShapeNode><y:NodeLabel>{name}<y:LabelModel/>\n'
            "</y:NodeLabel></y:ShapeNode></data></node>"
            for i, name in enumerate(["Ann", "Bo"])
        )
        + '<edge source="n0" target="n1"/></graph></graphml>',
        "Ann-Bo",
        0,
    ),
    "Pajek project": ("*Vertices 2\n*Edges\n1 2\n*Partition p\n*Vertices 2\n1\n2\n", "1-2", 0),
}


@pytest.mark.parametrize(("text", "expected", "isolated"), UNDERSTOOD.values(), ids=UNDERSTOOD)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_understood(tmp_path, text, expected, isolated, encoding):
    graph = cf.read_graph(saved(tmp_path, text.encode(encoding)), directed=False)
    assert edges_of(graph) == edges(expected)
    assert graph.info["isolated_dropped"] == isolated


REFUSED = {
    "declares 3 entries and the file has 2": f"{MTX}pattern general\n3 3 3\n1 2\n2 3\n",
    "line 4 .*outside": f"{MTX}pattern general\n3 3 2\n1 2\n0 3\n",
    "line 4 .*not an entry": f"{MTX}real general\n3 3 2\n1 2 1\n2 3\n",
    "line 2 .*--format edgelist": f"{MTX}pattern general\n1 2\n",
    "not square.*--two-mode": f"{MTX}pattern symmetric\n3 4 1\n2 1\n",
    "dense": "%%MatrixMarket matrix array real general\n1 1\n1\n",
    "cut off": "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ]",
    "line 2 has an edge to '2'": "graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]",
    "line 2 declares the node '1' a second time": "graph [ node [ id 1 ]\nnode [ id 1 ] ]",
    "line 1 has an edge that lacks": "graph [ edge [ source 1 ] ]",
    "line 2 opens a quote": 'graph [\nlabel "a ]',
    "line 2 starts a second graph": "graph [ ]\ngraph [ ]",
    "line 2 is not well-formed": f"{XML}<graphml><graph>{NODES}",
    "hyperedge": "<graphml><graph><hyperedge/></graph></graphml>",
    "'svg', which is not GraphML": f"{XML}<svg/>",
    "no text encoding": '<?xml version="1.0" encoding="x-none"?><graphml/>',
    "line 3 .*from 1 to 2": "*Vertices 2\n*Edges\n1 3\n",
    "line 4 .*one vertex": "*Vertices 2\n*Edges\n1 2\n1\n",
    "1 of 2 rows": "*Vertices 2\n*Matrix\n0 1\n",
    "not understood": "*Vertices 2\n*Events\n1 2\n",
}


@pytest.mark.parametrize(("message", "text"), REFUSED.items(), ids=REFUSED)
def test_refused(tmp_path, message, text):
    with pytest.raises(cf.ReadError, match=message):
        cf.read_graph(saved(tmp_path, text))


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY e "b">]', '[<!ENTITY e SYSTEM "other.txt">]', 'SYSTEM "other.txt"']
)
def test_xml_entities_are_never_expanded(tmp_path, doctype):
    saved(tmp_path, '<!ENTITY e "b">', "other.txt")
    body = '<graphml><graph><edge source="a" target="c&e;"/></graph></graphml>'
    with pytest.raises(cf.ReadError, match="never expanded"):
        cf.read_graph(saved(tmp_path, f"{XML}<!DOCTYPE graphml {doctype}>{body}"))


@pytest.mark.parametrize(
    "text",
    [
        f"{MTX}pattern general\n2 3 2\n1 1\n2 1\n",
        '*Vertices 3 2\n1 "1"\n2 "2"\n3 "1"\n*Edges\n3 1\n2 3\n',
        '*Vertices 3 2\n1 "1"\n2 "2"\n3 "1"\n*Matrix\n1\n1\n',
        'graph [ node [ id 0 label "1" bipartite 1 ] node [ id 1 label "1" bipartite 0 ] '
        'node [ id 2 label "2" bipartite 0 ] '
        "edge [ source 0 target 1 ] edge [ source 2 target 0 ] ]",
    ],
)
def test_declared_sides(tmp_path, text):
    expected = {frozenset([(0, label), (1, "1")]) for label in "12"}
    assert edges_of(cf.read_graph(saved(tmp_path, text))) == expected


PAIRS = [("Ann Lee", "Zoë"), ("Zoë", "007"), ("007", "a & b"), ("7", "Zoë")]


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml, nx.write_pajek])
def test_files_from_networkx(tmp_path, write):
    write(nx.MultiDiGraph(PAIRS * 2), tmp_path / "g")
    graph = cf.read_graph(tmp_path / "g", directed=False)
    assert edges_of(graph) == simple(PAIRS)
    assert graph.info["duplicates_merged"] == len(PAIRS)


@pytest.mark.parametrize("format", ["gml", "graphml", "pajek"])
def test_files_from_igraph(tmp_path, format):
    igraph.Graph.TupleList(PAIRS).write(str(tmp_path / "g"), format)
    assert edges_of(cf.read_graph(tmp_path / "g")) == simple(PAIRS)


def test_a_file_from_scipy(tmp_path):
    club = nx.karate_club_graph()
    scipy.io.mmwrite(tmp_path / "g.mtx", nx.to_scipy_sparse_array(club))
    expected = simple((a + 1, b + 1) for a, b in club.edges)
    assert edges_of(cf.read_graph(tmp_path / "g.mtx")) == expected


@pytest.mark.parametrize("kind", ["int8", "uint64", "float32", "string", "large_string"])
def test_parquet_types(tmp_path, kind):
    ids = pa.array([1, 2, 3, 90]).cast(kind)
    table = pa.table({"w": [0.5] * 3, "dst": ids[1:], "src": ids[:3].dictionary_encode()})
    pq.write_table(table, tmp_path / "g", row_group_size=2)
    packed = saved(tmp_path, gzip.compress((tmp_path / "g").read_bytes()))
    for path in tmp_path / "g", packed:
        assert edges_of(cf.read_graph(path)) == edges("1-2 2-3 3-90")


def test_parquet_refusals(tmp_path):
    path = tmp_path / "g"
    pq.write_table(pa.table({"p": [1, None], "q": [2.0**53, 1], "r": [1, 2], "s": [3, 4]}), path)
    for columns, message in (None, "--columns"), ("q,r", "rounded"):
        with pytest.raises(cf.ReadError, match=message):
            cf.read_graph(path, columns=columns)
    assert edges_of(cf.read_graph(path, columns=("r", 4))) == edges("1-3 2-4")
    with pytest.raises(cf.ReadError, match="--delimiter does not apply to Parquet"):
        cf.read_graph(path, delimiter=",")
    with pytest.raises(cf.ReadError, match="damaged or cut off"):
        cf.read_graph(saved(tmp_path, path.read_bytes()[:-20]))

"""`read_table`: every column with its type and spelling, and each row's nodes."""

import csv
import datetime as dt
from decimal import Decimal

import igraph
import networkx as nx
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from graph_helpers import edges, edges_of, saved

import caronfox as cf
from caronfox.graph import Kind
from caronfox.io.source import labels
from caronfox.io.tables import graph_to_twin, read_rows, read_table

pytestmark = pytest.mark.filterwarnings("error::caronfox.CaronFoxWarning")

AUGUST, SEPTEMBER = dt.datetime(2013, 8, 29, 14, 13), dt.datetime(2013, 9, 1, 7, 5)
DAYS = [AUGUST.date(), SEPTEMBER.date()]
IN_UTC = [moment.replace(tzinfo=dt.UTC) for moment in (AUGUST, SEPTEMBER)]
COLUMNS = [
    (["12", "-3", ""], [12, -3, None]),
    (["12.50", "1200.00", "NA"], [12.5, 1200.0, None]),
    (["0.1", "2.55", "\\N"], [0.1, 2.55, None]),
    (["12,50", "1.200,00"], [12.5, 1200.0]),
    (["$1,200,000.00", "$0.29"], [1_200_000.0, 0.29]),
    (["54762757905318339384", "1"], [Decimal(54762757905318339384), 1]),
    (["($1,200.50)", "$0.29", "#DIV/0!"], [-1200.5, 0.29, None]),
    (["-$5.00", "$7.25"], [-5.0, 7.25]),
    (["3,5 EUR", "−4,5 EUR"], [3.5, -4.5]),
    (["30.20-", "1.00", "-"], [-30.2, 1.0, None]),
    (["TRUE", "FALSE"], [True, False]),
    (["2013-08-29", "2013-09-01"], DAYS),
    (["29.08.2013", "01.09.2013"], DAYS),
    (["29 Aug 2013", "01 Sep 2013"], DAYS),
    (["8/29/13", "9/1/13"], DAYS),
    (["8/29/2013 14:13", "9/1/2013 7:05"], [AUGUST, SEPTEMBER]),
    (["08/29/2013 02:13 PM", "09/01/2013 07:05 AM"], [AUGUST, SEPTEMBER]),
    (["2013-08-29 14:13:00", "2013-09-01 07:05:00"], [AUGUST, SEPTEMBER]),
    (["2013-08-29T14:13:00.000Z", "2013-09-01T07:05:00.000Z"], IN_UTC),
    (["2013-08-29T14:13:00+00:00", "2013-09-01T07:05:00+00:00"], IN_UTC),
    *(
        (cells, cells)
        for cells in (
            ["007", "12"],
            ["NA", "ZA"],
            ["1", "x"],
            ["2013-02-30", "2013-09-01"],
            ["1234567890123456789.5", "1.5"],
            ["1.2.3", "1.2.10"],
        )
    ),
]


def with_column(tmp_path, cells):
    return saved(tmp_path, "from;to;x\n" + "".join(f"a;b;{cell}\n" for cell in cells))


@pytest.mark.parametrize(("cells", "values"), COLUMNS, ids=[cells[0] for cells, _ in COLUMNS])
def test_a_column_gets_its_values_and_is_spelt_back_alike(tmp_path, cells, values):
    table = read_table(with_column(tmp_path, cells))
    assert table.rows["x"].to_pylist() == values
    assert table.dialect.spellings[2].write(table.rows["x"]).to_pylist() == cells


@pytest.mark.parametrize(
    ("cell", "flag", "options", "value"),
    [
        ("01/02/2024", "--day-first", {"day_first": True}, dt.date(2024, 2, 1)),
        ("01/02/2024", "--no-day-first", {"day_first": False}, dt.date(2024, 1, 2)),
        ("1,234", "--decimal point", {"decimal": "point"}, 1234),
        ("1,234", "--decimal comma", {"decimal": "comma"}, 1.234),
        ("1.234", "--decimal comma", {"decimal": "comma"}, 1234),
    ],
)
def test_what_can_be_read_in_two_ways_is_asked(tmp_path, cell, flag, options, value):
    path = with_column(tmp_path, [cell])
    with pytest.raises(cf.ReadError, match=f"column 'x' .*{cell}.*{flag}"):
        read_table(path)
    assert read_table(path, **options).rows["x"].to_pylist() == [value]
    assert cf.read_graph(path).n_edges == 1


@pytest.mark.parametrize(
    ("cell", "slip"),
    [("1.50", "about 2.50"), ("1.50", "inf"), ("2024-03-20", "21/03/2024"), ("2024-03-20", "now")],
)
def test_the_cell_that_keeps_a_column_from_its_type_is_named(tmp_path, cell, slip):
    with pytest.warns(cf.CaronFoxWarning, match=f"column 'x' is read as text, because '{slip}'"):
        read_table(with_column(tmp_path, ["NA", slip] + [cell] * 9))


def test_units_wide_digits_and_a_spreadsheet_s_days(tmp_path):
    path = saved(tmp_path, "from,to,amount,date\n-,-,$,\na,b,１２．５,45292\n")
    with pytest.warns(cf.CaronFoxWarning, match="45292 is a spreadsheet's day"):
        assert read_table(path).rows["amount"].to_pylist() == [12.5]


def test_dates_that_may_start_with_a_short_year(tmp_path):
    path = with_column(tmp_path, ["24-01-13", "24-02-14"])
    with pytest.raises(cf.ReadError, match="may start with the year"):
        read_table(path)
    assert read_table(path, day_first=True).rows["x"][0].as_py() == dt.date(2013, 1, 24)


def test_times_keep_their_finest_part(tmp_path):
    table = read_table(with_column(tmp_path, ["2024-03-01", "2024-03-01 10:00:30"]))
    spelt = table.dialect.spellings[2].write(table.rows["x"]).to_pylist()
    assert spelt == ["2024-03-01 00:00:00", "2024-03-01 10:00:30"]


def test_several_recipients_are_no_node(tmp_path):
    with pytest.raises(cf.ReadError, match="lists of neighbours"):
        cf.read_graph(saved(tmp_path, "from,to\n" + "a,b\nb,c\n" * 9 + "a,b;c\n"))


def test_bracketed_ids_are_no_units(tmp_path):
    assert cf.read_graph(saved(tmp_path, "from,to\n(a),(b)\nc,d\n")).n_edges == 2


def test_uuids_are_ids():
    ids = pa.array([bytes([i]) * 16 for i in range(3)] + [None], pa.uuid())
    table = read_table(pa.table({"from": ids[:3], "to": ids[1:]}))
    assert (table.graph.n_nodes, table.graph.info["missing_dropped"]) == (3, 1)


def test_a_category_stays_one():
    frame = pd.DataFrame({"from": [*"ab"], "to": [*"bc"], "kind": [*"xy"]}, dtype="category")
    assert list(map(pa.types.is_dictionary, read_table(frame).schema.types)) == [False, False, True]


@pytest.mark.parametrize(
    "names", ["voter,candidate,vote", "user_id,reply_count", "order,customer,amount"]
)
def test_columns_that_give_no_evidence_are_asked(tmp_path, names):
    rows = [[i, i * i % 7, i % 2][: names.count(",") + 1] for i in range(1, 9)]
    path = saved(tmp_path, "\n".join([names, *(",".join(map(str, row)) for row in rows)]))
    with pytest.raises(cf.ReadError, match="which two columns"):
        cf.read_graph(path)


@pytest.mark.parametrize("states", ["from_status,to_status", "from,to"])
def test_a_named_pair_of_a_few_words_is_asked_about_beside_ids(tmp_path, states):
    words = "new", "open", "done"
    rows = [(i % 17, i * i % 23, words[i % 3], words[i % 2]) for i in range(60)]
    frame = pd.DataFrame(rows, columns=["client", "agent", *states.split(",")])
    with pytest.raises(cf.ReadError, match="--columns client,agent"):
        cf.read_graph(saved(tmp_path, frame.to_csv(index=False)))
    assert cf.as_graph(frame, columns=states).n_nodes == 3
    assert cf.as_graph(frame.drop(columns="agent")).n_nodes == 3
    assert cf.as_graph(frame.set_axis(["p", "q", "payer", "payee"], axis=1)).n_nodes == 3
    assert cf.as_graph(frame.set_axis(["id_a", "id_b", "from_x", "to_x"], axis=1)).n_nodes > 3


@pytest.mark.parametrize("spell", [int, "n{}".format])
def test_other_programs_keep_our_two_sides_apart(tmp_path, spell):
    graph = cf.as_graph([(spell(a), spell(b)) for a, b in ((1, 1), (1, 2), (2, 1))], two_mode=True)
    for name in "g.txt", "g.graphml":
        cf.write_graph(graph, tmp_path / name)
        back = cf.read_graph(tmp_path / name)
        assert back.labels.tolist() == graph.labels.tolist()
        assert back.edges.tolist() == graph.edges.tolist()
    other = nx.read_edgelist(tmp_path / "g.txt", nodetype=type(spell(1)))
    assert (len(other), other.size()) == (4, 3)
    other = igraph.Graph.Read_GraphML(str(tmp_path / "g.graphml"))
    assert [side.vcount() for side in other.bipartite_projection()] == [2, 2]


@pytest.mark.parametrize("collide", [False, True])
def test_texts_numbered_by_their_hashes_agree_with_arrow(monkeypatch, collide):
    pairs = [(f"u{i % 89}", f"é{i * i % 97}"[: i % 4 + 1]) for i in range(3000)]
    slow = cf.as_graph(pairs)
    monkeypatch.setattr("caronfox.io.source.ids._LEAST_TO_HASH", 0)
    monkeypatch.setattr("caronfox.io.source.build.BATCH_ROWS", 500)
    if collide:
        monkeypatch.setattr(labels, "hashes", lambda part, whole=labels.hashes: whole(part) % 50)
    quick = cf.as_graph(pairs)
    assert quick.labels.tolist() == slow.labels.tolist()
    assert quick.edges.tolist() == slow.edges.tolist()


ROWS = "n,from,to,weight\n1,5,7,1\n2,7,5,2\n3,5,7,0.0\n4,2,2,1\n5,NULL,9,1\n6,5,8,1\nTotal,,,6\n"


@pytest.mark.parametrize("form", ["text", "frame", "parquet"])
def test_rows_keep_their_order_and_point_to_their_nodes(tmp_path, form):
    source = saved(tmp_path, ROWS)
    if form != "text":
        source = pd.read_csv(source, nrows=6)
    if form == "parquet":
        source.to_parquet(source := tmp_path / "rows.parquet")
    table = read_table(source)
    assert table.rows["n"].to_pylist() == [1, 2, 4, 5, 6]
    assert table.rows["from"].to_pylist() == [5, 7, 2, None, 5]
    assert table.labels.tolist() == [5, 7, 8, 2, 9]
    assert table.ends.tolist() == [[0, 1], [1, 0], [3, 3], [-1, 4], [0, 2]]
    assert (table.schema.ends, table.schema.kind) == ((1, 2), Kind.DIRECTED)
    assert table.graph.labels.tolist() == [5, 7, 8]
    assert table.graph.info["missing_dropped"] == 1
    assert "1 row of weight 0" in table.graph.info["summary"]


def test_the_quick_parsers_give_what_the_general_one_does(tmp_path, monkeypatch):
    rows = [f"{i % 89},{i * i % 97 or ''},{i % 5 / 2},note {i}\n" for i in range(6000)]
    path = saved(tmp_path, "".join(["from,to,weight,note\n", *rows]))
    quick = read_table(path)
    assert edges_of(cf.read_graph(path)) == edges_of(cf.as_graph(quick.graph, directed=False))
    monkeypatch.setattr("caronfox.io.edgelist.reader._Parser._parse_quickly", lambda *_: None)
    slow = read_table(path)
    assert quick.rows.equals(slow.rows)
    assert len(slow.rows) == 4800
    assert (quick.ends == slow.ends).all()


@pytest.mark.parametrize("weight", ["0", "0.0", "-0", "0e0", ".00", '"0"'])
def test_a_weight_of_zero_is_no_edge(tmp_path, weight):
    path = saved(tmp_path, f"from,to,Weight\n1,2,0.05\n2,3,{weight}\n3,4,-1\n4,5,\n5,6,10\n")
    assert edges_of(cf.read_graph(path)) == edges("1-2 3-4 4-5 5-6")


@pytest.mark.parametrize("write", [None, nx.write_gml, nx.write_graphml, nx.write_pajek])
def test_a_weight_of_zero_in_a_graph(tmp_path, write):
    source = nx.Graph([("a", "b", {"weight": 0.0}), ("b", "c", {"weight": 2.0})])
    if write:
        write(source, source := tmp_path / "g")
    assert edges_of(cf.as_graph(source)) == edges("b-c")


@pytest.mark.parametrize(
    ("spell", "marker"),
    [
        *(("{}", marker) for marker in ("", "NA", "NULL", "\\N", "nan", "-")),
        *(("{}.0", ""), ("user_{}", "NULL"), ("0x{}f", "NA"), ("Ann {}", "None")),
    ],
)
def test_a_missing_id_is_no_node(tmp_path, spell, marker):
    clean = "from,to\n" + "".join(f"{spell},{spell}\n".format(i, i + 1) for i in range(9))
    one = spell.format(3)
    graph = cf.read_graph(saved(tmp_path, f"{clean}{one},{marker}\n{marker},{one}\n"))
    assert graph.labels.tolist() == cf.read_graph(saved(tmp_path, clean)).labels.tolist()
    assert (graph.n_edges, graph.info["missing_dropped"]) == (9, 2)
    assert "2 rows with a missing id" in graph.info["summary"]


def test_decimals_and_integers_are_the_same_ids():
    decimals = pa.array([Decimal("1.00"), Decimal("20.00"), None])
    graph = cf.as_graph(pa.table({"src": decimals, "dst": [20, 3, 1]}))
    assert graph.labels.tolist() == [1, 3, 20]


@pytest.mark.parametrize(
    ("text", "nodes", "kind"),
    [
        ("suspect_id,case_id\n1,11\n1,12\n2,12\n", 4, Kind.TWO_MODE),
        ("doctor,ward\n1,a\n1,b\n2,b\n", 4, Kind.TWO_MODE),
        ("CustomerID,StockCode\n1.0,1\n2.0,1\n2.0,2\n", 4, Kind.TWO_MODE),
        (":START_ID,role,:END_ID\np1,x,f1\np1,y,f2\np2,z,f2\n", 4, Kind.TWO_MODE),
        (":START_ID,role,:END_ID\np1,x,p2\np1,y,p3\np2,z,p3\n", 3, Kind.PLAIN),
        ("payer,payee\n1,11\n1,12\n2,12\n", 4, Kind.PLAIN),
        ("employee_id,manager_id\n1,2\n2,3\n", 3, Kind.PLAIN),
    ],
)
def test_names_and_ids_tell_the_sides(tmp_path, text, nodes, kind):
    for source in (path := saved(tmp_path, text)), pd.read_csv(path):
        graph = cf.as_graph(source)
        assert (graph.n_nodes, graph.kind) == (nodes, kind)


@pytest.mark.parametrize("names", ["suspect_id,case_id", "user_id,parent_post_id", "user,dish"])
def test_different_things_that_are_numbered_alike_are_asked(tmp_path, names):
    path = saved(tmp_path, f"{names}\n1,2\n2,1\n2,3\n")
    with pytest.raises(cf.ReadError, match=r"different things.*--two-mode.*--no-two-mode"):
        cf.read_graph(path)
    with pytest.raises(cf.ReadError, match=r"two_mode=True.*two_mode=False"):
        cf.as_graph(pd.read_csv(path))
    two = cf.read_graph(path, two_mode=True)
    assert two.n_nodes == 5
    one = edges("1-2 2-3")
    assert edges_of(cf.read_graph(path, two_mode=False)) == one
    assert edges_of(cf.as_graph(two, two_mode=False)) == one


@pytest.mark.parametrize(
    ("text", "directed"),
    [
        ("1 2\n2 3\n", False),
        ("source,target\n1,2\n2,3\n", False),
        ("payer,payee\n1,2\n2,3\n", True),
        ("1 2\n2 1\n2 3\n", True),
        ("# directed\n1 2\n2 3\n", True),
        ("# directed\n1 2\n2 1\n3 3\n", False),
        ("# Undirected graph\n# from to\n1 2\n2 1\n2 3\n", False),
    ],
)
def test_a_twin_keeps_directions_that_tell_something(tmp_path, text, directed):
    path = saved(tmp_path, text)
    assert graph_to_twin(path).directed == read_table(path).graph.directed == directed
    if text[0] == "#":
        assert graph_to_twin(cf.read_graph(path)).directed == directed


@pytest.mark.parametrize("form", ["networkx", "igraph", "gml", "graphml"])
def test_the_attributes_of_nodes(tmp_path, form):
    source = nx.Graph()
    source.add_nodes_from([("lone", {"age": 3, "club": "x"}), ("b", {"age": 2}), ("a", {"age": 1})])
    source.add_edge("b", "a")
    if form == "igraph":
        source = igraph.Graph.from_networkx(source)
    elif form != "networkx":
        getattr(nx, f"write_{form}")(source, source := tmp_path / "g")
    table = read_table(source)
    assert table.labels.tolist() == ["a", "b", "lone"]
    assert table.node_rows.to_pydict() == {"age": [1, 2, 3], "club": [None, None, "x"]}
    assert table.rows.to_pydict() in ({"source": [u], "target": [v]} for u, v in ("ab", "ba"))


def test_a_table_of_nodes(tmp_path):
    rows, dialect = read_rows(saved(tmp_path, '1,"Oslo, N",\\N\n2,Rome,1.5\n'))
    assert rows.to_pydict() == {"1": [1, 2], "2": ["Oslo, N", "Rome"], "3": [None, 1.5]}
    assert (dialect.delimiter, dialect.header, dialect.spellings[2].missing) == (",", False, "\\N")
    assert read_rows(saved(tmp_path, "id\n4\n5\n"))[0].to_pydict() == {"id": [4, 5]}
    mixed = read_rows(pd.DataFrame({"id": [1, 2], "x": [1, "a"]}))[0]
    assert mixed.to_pydict() == {"id": [1, 2], "x": ["1", "a"]}


@pytest.mark.parametrize(("flavor", "name"), [(None, "folder_1"), ("hive", "year")])
@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_the_names_of_partitions_are_a_column(tmp_path, flavor, name, format):
    rows = {"src": [1, 2, 3], "dst": [2, 3, 4], "year": [2020, 2020, 2021]}
    options = {"partitioning": ["year"], "partitioning_flavor": flavor}
    ds.write_dataset(pa.table(rows), tmp_path, format=format, **options)
    assert edges_of(cf.read_graph(tmp_path)) == edges("1-2 2-3 3-4")
    assert read_table(tmp_path).rows[name].to_pylist() == rows["year"]


@pytest.mark.parametrize(("log", "name"), [("_delta_log", "DeltaTable"), (".hoodie", "Hudi")])
def test_a_table_with_a_log_is_refused(tmp_path, log, name):
    (tmp_path / log).mkdir()
    saved(tmp_path, "1,2\n", "part-0.csv")
    with pytest.raises(cf.ReadError, match=f"deleted rows.*{name}"):
        cf.read_graph(tmp_path)


def listed(shared, name):
    return csv.DictReader((shared / "data" / name).read_text().splitlines(), delimiter="\t")


def test_the_shared_cases(shared):
    for row in listed(shared, "reading.tsv"):
        path = shared / "data" / row["file"]
        options = {"directed": False} | ({"two_mode": True} if row["two_mode"] == "given" else {})
        try:
            graph = cf.read_graph(path, **options)
        except cf.ReadError:
            assert row["may_ask"] == "yes", row
            if row["nodes"] == "refuse":
                continue
            options["two_mode"] = True if row["two_mode"] != "no" else None
            graph = cf.read_graph(path, columns=row["columns"], **options)
        assert (str(graph.n_nodes), str(graph.n_edges)) == (row["nodes"], row["edges"]), row
        assert (graph.kind is Kind.TWO_MODE) == (row["two_mode"] != "no"), row


def test_the_shared_tables(shared):
    for row in listed(shared, "tables.tsv"):
        table = read_table(shared / "data" / row["file"], columns=row["ids"])
        assert len(table.rows) == len(table.ends) == int(row["rows"]), row
        if row["node_table"]:
            assert len(read_rows(shared / "data" / row["node_table"])[0]) > 60

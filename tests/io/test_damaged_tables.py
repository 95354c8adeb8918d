"""Matrices, lists and part files as people save them: the right graph, or a refusal."""

import gzip

import pandas as pd
import pytest

import caronfox as cf

RING = [[int(abs(i - j) in (1, 6)) for j in range(7)] for i in range(7)]


def csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    def as_file(text, **options):
        (path := tmp_path / "g.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cf.read_graph(path, **options)

    return as_file


@pytest.fixture
def read_parts(tmp_path):
    def as_parts(*texts, **options):
        for number, text in enumerate(texts):
            (tmp_path / f"part-{number}.csv.gz").write_bytes(gzip.compress(text.encode()))
        return cf.read_graph(tmp_path, **options)

    return as_parts


def pairs(graph):
    return graph.labels[graph.edges].tolist()


@pytest.mark.parametrize(
    "text", ["name,Ana,Bo,Cy\n", "user,item\n", "user_id,movie_id,rating\n", "user,contact,kind\n"]
)
def test_a_header_alone_is_no_edge(read, text):
    with pytest.raises(cf.ReadError, match=r"header with no rows.*--no-header"):
        read(text)
    assert set(read(text, header=False).labels) == set(text.strip().split(",")[:2])


@pytest.mark.parametrize("text", ["a,b\n", "a,b,3\n", "a,b,friend\n", "a,b,x,2020\n"])
def test_an_edge_alone_is_read(read, text):
    assert pairs(read(text)) == [["a", "b"]]


def test_a_matrix_of_two_rows(read):
    assert pairs(read(",A,B\nA,0,1\nB,1,0\n")) == [["A", "B"]]
    with pytest.raises(cf.ReadError, match="3 columns"):
        read("x,A,B,C\nA,0,1,1\n")


def test_totals_are_no_nodes(read):
    visits = pd.crosstab(pd.Series([*"aabc"]), pd.Series([*"xyyz"]), margins=True)
    for table in visits, visits.drop(columns="All"), visits.drop(index="All"):
        with pytest.raises(cf.ReadError, match=r"'All', looks like totals.*--ids text"):
            read(table.to_csv(), format="matrix")
        assert "All" in read(table.to_csv(), format="matrix", ids="text", bipartite=True).labels


@pytest.mark.parametrize(
    "rows",
    [
        RING[1:],
        [["", *range(7)], *([i or "O", *row] for i, row in enumerate(RING))],
    ],
)
def test_a_damaged_square_is_not_taken_for_two_modes(read, rows):
    with pytest.raises(cf.ReadError, match="--two-mode"):
        read(csv(rows), format="matrix")
    assert read(csv(rows), format="matrix", bipartite=True).sides is not None


def test_lists_warn_of_ids_that_look_alike(read):
    text = "Zo\u00eb a b\nZoe\u0308 c\n"
    with pytest.warns(cf.CaronFoxWarning, match="look alike"):
        read(text, format="adjlist")
    assert read(text, format="adjlist", ids="text").n_nodes == 5


def test_a_guessed_encoding_shows_a_word(read):
    data = "source,target\nПётр,Smith\n".encode("cp1251")
    graph = read(data)
    [word] = set(graph.labels) - {"Smith"}
    assert f"if {word!r} is garbled, pass --encoding" in graph.info["summary"]
    named = read(data, encoding="cp1251")
    assert "Пётр" in named.labels
    assert "guess" not in named.info["summary"] + read("Пётр,Smith\n").info["summary"]


@pytest.mark.parametrize("empty", ["", "\n", "u,v\n"])
def test_empty_parts_add_nothing(read_parts, empty):
    graph = read_parts(empty, "u,v\n1,2\n1,3\n2,3\n", empty)
    assert pairs(graph) == [[1, 2], [1, 3], [2, 3]]


def test_a_header_may_be_in_the_first_part_alone(read_parts):
    assert read_parts("src,dst\n1,2\n", "2,3\n").n_edges == 2
    timed = "t,src,dst\n5,1,2\n6,2,3\n", "8,3,4\n"
    assert pairs(read_parts(*timed)) == [[1, 2], [2, 3], [3, 4]]
    assert pairs(read_parts(*timed, columns=(2, 3))) == [[1, 2], [2, 3], [3, 4]]


def test_parts_of_another_table_are_refused(read_parts):
    with pytest.raises(cf.ReadError, match="not those of part-0"):
        read_parts("src,dst\n1,2\n", "id,age\n2,41\n3,55\n")


def test_parts_that_write_integers_as_decimals(read_parts):
    parts = "src,dst\n1,2\n2,3\n", "src,dst\n1.0,3.0\n"
    assert pairs(read_parts(*parts)) == [[1, 2], [1, 3], [2, 3]]

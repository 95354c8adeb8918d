"""Seeded properties: what is written reads back, and no bytes give an unclear error."""

import csv
import io
import random

import numpy as np
import pyarrow as pa
import pytest
from graph_helpers import edges_of, saved, simple
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import caronfox as cf
from caronfox.io.edgelist.integers import parse_integers
from caronfox.io.edgelist.splitter import Splitter
from caronfox.io.edgelist.texts import parse_texts
from caronfox.io.source import labels as label_forms
from caronfox.io.source.labels import integer
from caronfox.io.writing.integers import edge_bytes

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
AWKWARD = [
    *("source", "target", "NA", "007", "7", "-1", "1.0", "1.5E+18", "#", "#a", "%", "# x", " a"),
    *("a ", '"', '"a"', "a,b", "a;b", "a\tb", "=1+1", "'=1", "@x", "{", "n0", "n1", "Total"),
    *("*Vertices 2", "graph [", "<a&b>", "```", "\ufeffa", "#N/A", "--", "sep=;", "\\"),
]
texts = st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), min_size=1, max_size=4)
numbers = st.integers(0, 30) | st.integers(-(2**63), 2**63 - 1)


def pairs_of(labels):
    pools = st.lists(labels, min_size=2, max_size=8, unique_by=str).map(st.sampled_from)
    return pools.flatmap(lambda pool: st.lists(st.tuples(pool, pool), min_size=1, max_size=15))


graphs = pairs_of(numbers) | pairs_of(st.sampled_from(AWKWARD) | texts | numbers)


@pytest.mark.parametrize("extension", ["txt", "csv", "tsv", "graphml", "parquet", "mtx"])
@seeded
@given(data=st.data(), packing=st.sampled_from(["", ".gz", ".bz2", ".xz", ".zip"]))
def test_what_we_write_reads_back(tmp_path, extension, data, packing):
    pairs = data.draw(pairs_of(st.integers(0, 2**40)) if extension == "mtx" else graphs)
    if data.draw(st.booleans()):
        graph = cf.as_graph(pairs, loops=True)
    else:
        left, right = ([str(end) for end in ends] for ends in zip(*pairs, strict=True))
        graph = cf.as_graph(pa.table({"side_0": left, "side_1": right}))
    path = tmp_path / f"g.{extension}{packing}"
    cf.write_graph(graph, path)
    back = cf.read_graph(path, loops=True)
    assert edges_of(back) == edges_of(graph)
    assert back.labels.tolist() == graph.labels.tolist()
    assert np.array_equal(back.edges, graph.edges)


def as_people_save(rng):
    """A random graph, and its text in a random style."""
    spell = rng.choice(["{}", "{:04}", "user_{}", "Zoë {}", "Lee, A{}", 'a "{}"', "C#{}"])
    pairs = [[spell.format(rng.randrange(12)) for _ in "ab"] for _ in range(rng.randint(9, 30))]
    names = rng.choice([None, ["source", "target"], ["From", "To"], ["node_1", "node_2"]])
    extras = rng.choice([[], ["weight"], ["weight", "time"]])
    rows = [[*pair, *(rng.choice([1, 2.5, 1700000000]) for _ in extras)] for pair in pairs]
    if names:
        order = rng.sample(range(2 + len(extras)), 2 + len(extras))
        rows = [[row[i] for i in order] for row in [names + extras, *rows]]
    file = io.StringIO()
    end = rng.choice(["\n", "\r\n"])
    file.write(rng.choice(["", f"# A note, in words{end}", f"Edges of a graph{end}{end}"]))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(file, delimiter=rng.choice(",;\t |"), quoting=quoting, lineterminator=end)
    for row in rows:
        writer.writerow(row)
        file.write(end * (rng.random() < 0.1))
    return pairs, file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def test_what_people_save_reads_back(tmp_path):
    for seed in range(600):
        pairs, data = as_people_save(random.Random(seed))
        graph = cf.read_graph(path := saved(tmp_path, data))
        if edges_of(graph) != simple(pairs):  # One accent is too little to tell a code page by.
            assert "is garbled, pass --encoding" in graph.info["summary"], data
            assert edges_of(cf.read_graph(path, encoding="cp1252")) == simple(pairs), data


def read_or_refuse(path):
    """Either a sound graph or a one-line error; anything else fails the test."""
    try:
        graph = cf.read_graph(path)
    except cf.CaronFoxError as error:
        message = str(error)
    else:
        assert all(len(edge) == 2 for edge in edges_of(graph))
        return True
    assert message.startswith(f"cannot read {path}: ")
    return False


@seeded
@given(data=st.binary(max_size=60) | st.text('12 ,;\t\n"#%a.e+-{}', max_size=40))
def test_any_bytes_give_a_graph_or_a_clear_error(tmp_path, data):
    read_or_refuse(saved(tmp_path, data))


def damaged(rng, data):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        new = rng.choice([b"", rng.randbytes(1), bytes([rng.choice(b'\n\n "#,;\t0[]<*')])])
        data = data[:at] + new + data[at + rng.choice([0, 1, 1, 5, 10**6]) :]
    return data


def test_damaged_files_give_a_graph_or_a_clear_error(tmp_path):
    rng = random.Random(1)
    files = [as_people_save(rng)[1] for _ in range(10)]
    for extension in "txt", "csv.gz", "txt.zip", "txt.xz", "mtx", "graphml", "parquet":
        cf.write_graph([(1, 2), (2, 3), (3, 9)], tmp_path / f"g.{extension}")
        files.append((tmp_path / f"g.{extension}").read_bytes())
    files.append(b'graph [ node [ id 1 label "a" ] node [ id 2 ] edge [ source 1 target 2 ] ]')
    files.append(b'*Vertices 3 1\n1 "a"\n2 b\n*Edges\n1 2\n*Matrix\n0 1\n')
    read = [read_or_refuse(saved(tmp_path, damaged(rng, data))) for data in files * 60]
    assert 0 < sum(read) < len(read)


def test_the_compiled_parser_agrees_with_the_general_one():
    rng = random.Random(2)
    odd = ["", "0", "-0", "07", "-", '"3"', '"', "a", "#", "# x", "{}", "1.5", " ", "\t", "\xa0"]
    odd += [str(2**63 - 1), str(2**63), str(2**64 + 5), '"a,b"', '"a""b"', "%", "4 5", '" 3"']
    accepted = 0
    for _ in range(20_000):
        delimiter, width = rng.choice(" \t,;"), rng.randint(2, 4)
        pair = tuple(rng.sample(range(width), 2))
        lines = [
            delimiter.join(
                rng.choice(odd) if rng.random() < 0.2 else rng.choice(["7", "-12", " 305 "])
                for _ in range(width + rng.choice([0] * 8 + [-1, 1]))
            )
            for _ in range(2)
        ]
        strict = rng.random() < 0.7
        block = "\n".join([*lines, ""]).encode()
        if (fast := parse_integers(block, delimiter, pair, width * strict)) is not None:
            accepted += 1
            rows = list(Splitter(delimiter).rows(enumerate(lines), lambda *_: True))
            assert not strict or all(len(row.fields) == width for row in rows), block
            slow = [[integer(row.fields[i]) for row in rows] for i in pair]
            assert [ends.tolist() for ends in fast] == slow, block
    assert accepted > 2000


def test_arrow_s_parser_agrees_with_the_general_one():
    rng = random.Random(5)
    odd = [*AWKWARD, "", '""', '"a""b"', '"a"b', '"a" ', 'a"b', '"a,b"', '"a #"', "{}", "\xa0a"]
    odd += ["Zoë", "a b", "1e+05", "1,5E18", "12e4", "9007199254740993.0", "#DIV/0!", "10.0.0.1"]
    accepted = 0
    for _ in range(2500):
        delimiter, width = rng.choice(" \t,;|"), rng.randint(2, 3)
        pair = tuple(rng.sample(range(width), 2))
        lines = [
            delimiter.join(
                rng.choice(odd) if rng.random() < 0.25 else rng.choice(["ann", '"bo"', "7"])
                for _ in range(width + rng.choice([0] * 18 + [-1, 1]))
            )
            for _ in range(2)
        ]
        block = "\n".join([*lines, ""]).encode()
        if fast := parse_texts(block, delimiter, sorted(pair), width):
            accepted += 1
            rows = list(Splitter(delimiter).rows(enumerate(lines), lambda *_: True))
            assert [len(row.fields) for row in rows] == [width] * 2, block
            slow = [[row.fields[i] for row in rows] for i in sorted(pair)]
            assert list(map(label_forms.texts, fast)) == slow, block
    assert accepted > 500


@pytest.mark.parametrize("spread", [1, 1000, 2**40, -7])
def test_numbering_agrees_with_numpy(spread):
    pairs = np.random.default_rng(3).integers(150_000, size=(300_000, 2)) * spread
    pairs[::5] = pairs[1::5, ::-1]
    pairs[::7, 0] = pairs[::7, 1]
    graph = cf.as_graph(pairs)
    kept = pairs[pairs[:, 0] != pairs[:, 1]]
    labels, ends = np.unique(kept, return_inverse=True)
    ends = np.sort(ends.reshape(-1, 2), axis=1)
    keys = np.unique(ends[:, 0] * len(labels) + ends[:, 1])
    assert np.array_equal(graph.labels, labels)
    assert np.array_equal(graph.edges, np.column_stack(np.divmod(keys, len(labels))))
    assert graph.info["duplicates_merged"] == len(kept) - len(keys)
    assert graph.info["isolated_dropped"] == len(np.unique(pairs)) - len(labels)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_the_compiled_writer_agrees_with_python(dtype):
    limits = np.iinfo(dtype)
    edge_cases = [10**k - d for k in range(len(str(limits.max))) for d in (0, 1)]
    drawn = np.random.default_rng(4).integers(limits.min, limits.max, 80_000)
    edges = np.array([*edge_cases, limits.min, limits.max, *drawn], dtype).reshape(-1, 2)
    assert edge_bytes(edges, ",") == "".join(f"{a},{b}\n" for a, b in edges.tolist()).encode()
    assert edge_bytes(edges[:0]) == b""

"""`describe`, in Python and as a command, and the real files."""

import csv
import gzip
import subprocess
import sys

import pytest
from graph_helpers import saved

import caronfox as cf

STAR = "1 2\n1 3\n1 4\n2 1\n5 5\n"
COUNTS = {
    "nodes": 4,
    "edges": 3,
    "max_degree": 3,
    "degree_counts": {"1": 3, "3": 1},
    "bipartite": False,
    "self_loops_dropped": 1,
    "duplicates_merged": 1,
    "isolated_dropped": 1,
}


def test_counts(tmp_path, cli):
    path = saved(tmp_path, STAR)
    assert cf.describe(path) == COUNTS
    result = cli("describe", path, "--json")
    assert result.json == COUNTS
    assert cf.read_graph(path).info["summary"] in result.err.splitlines()
    assert cli("describe", path).out.split()[:4] == ["nodes", "4", "edges", "3"]


def test_the_columns(tmp_path, cli):
    rows = (f"{i % 7}.50;2024-03-{i + 1:02};u{i % 5};u{i * i % 11};\x1b{i}\n" for i in range(28))
    path = saved(tmp_path, "".join(["amount;day;payer;payee;note\n", *rows, "1.50;;u1;;\n"]))
    found = cf.describe(path, schema=True)
    assert found == cli("describe", path, "--json").json
    assert found["missing_dropped"] == 1
    assert [(own["name"], own["type"], own["end"]) for own in found["schema"]] == [
        ("amount", "number", None),
        ("day", "date", None),
        ("payer", "text", "source"),
        ("payee", "text", "target"),
        ("note", "text", None),
    ]
    lines = [line.split() for line in cli("describe", path).out.splitlines()]
    assert lines[-4:-2] == [
        ["day", "date", "2024-03-01", "time"],
        ["payer", "text", "u0", "id", "(source)"],
    ]
    assert lines[-1][2] == "\\x1b0"


def test_flags_settle_a_refusal(tmp_path, cli):
    path = saved(tmp_path, "title\nyew;1;fir\nash;2;elm\nelm;3;elm\n")
    refused = cli("describe", path)
    assert (refused.status, refused.out) == (2, "")
    assert refused.err.splitlines()[-1].startswith("error: cannot read")
    flags = "--skip 1 --no-header --delimiter semicolon --columns 1,3 --loops --json"
    assert cli("describe", path, *flags.split()).json["edges"] == 3


def test_a_pipe():
    command = [sys.executable, "-m", "caronfox", "describe", "-"]
    done = subprocess.run(command, input=gzip.compress(STAR.encode()), capture_output=True)
    assert done.stdout.split()[:4] == [b"nodes", b"4", b"edges", b"3"]
    assert b"standard input: space-separated edge list, gzip" in done.stderr


@pytest.mark.filterwarnings("error::caronfox.CaronFoxWarning")
@pytest.mark.parametrize("table", ["graphs.tsv", "cases.tsv"])
def test_real_files(shared, table):
    rows = list(csv.DictReader((shared / "data" / table).read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        path = shared / "data" / row["file"]
        if row["nodes"] == "refuse":
            with pytest.raises(cf.ReadError):
                cf.describe(path)
        else:
            counts = cf.describe(path, directed=False)
            keys = row.keys() & {"nodes", "edges", "max_degree"}
            assert {key: str(counts[key]) for key in keys} == {key: row[key] for key in keys}, path

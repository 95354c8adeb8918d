import subprocess
import sys

import pandas as pd
import pytest

import caronfox as cf

MODEL = ["--beta", 1, "--c", 1]
STATISTICS = {"median", "q025", "q975", "mean", "sd", "rhat", "ess_bulk", "ess_tail"}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "path.txt").write_text("1 2\n2 3\n")
    (tmp_path / "loop.txt").write_text("1 1\n")
    (tmp_path / "empty.txt").touch()


def test_from_a_file_to_a_twin(cli, tmp_path):
    made = cli("generate", *MODEL, "--nodes", "2e3", "--seed", 1, "--out", "g.txt", "--json").json
    assert made["seed"] == 1
    fitted = cli("fit", "g.txt", "--seed=1", "--out=g.nc", "--sociability=s.csv", "--json").json
    assert (fitted["model"], fitted["converged"], fitted["warnings"]) == ("mgg", True, [])
    assert (fitted["nodes"], fitted["edges"]) == (made["nodes"], made["edges"])
    assert list(fitted["parameters"]) == ["beta", "c", "eta", "log_eta"]
    assert all(set(row) == STATISTICS for row in fitted["parameters"].values())
    assert len(pd.read_csv("s.csv")) == made["nodes"]

    for threads in (1, 2):
        cli(
            "generate",
            "--from=g.nc",
            "--scale=3",
            "--seed=2",
            f"--threads={threads}",
            "--out",
            f"{threads}.txt",
        )
    assert (tmp_path / "1.txt").read_bytes() == (tmp_path / "2.txt").read_bytes()
    assert cf.read_graph("1.txt").n_edges == cf.load_fit("g.nc").generate(scale=3, seed=2).n_edges
    expected = cli("expect", "--from=g.nc", "--edges=1e6", "--json").json
    assert expected["edges"] == pytest.approx(1e6)
    assert list(expected["degree_counts"]) == [str(j) for j in range(1, 11)]


def test_the_table_and_the_model_flags(cli):
    flags = ["--fix", "c=1", "--prior", "beta=gamma:2,1", "--infer-s-range", "--draws", 8]
    result = cli("fit", "path.txt", *flags)
    assert result.status == 0
    assert [line.split()[0] for line in result.out.splitlines()[2:6]] == [
        "beta",
        "c",
        "s_min",
        "s_max",
    ]
    assert "NOT converged" in result.out
    assert "warning: the chains have not converged" in result.err
    blend = cli("fit", "path.txt", "--model=blend", "--components=2", "--draws=8", "--json").json
    assert {"sigma_1", "tau_2", "log_eta_2"} <= set(blend["parameters"])


def test_true_weights_are_written(cli):
    flags = ["--model=gg", "--sigma", -1, "--tau=1", "--eta=20", "--seed=1", "--json"]
    made = cli("generate", *flags, "--out=g.csv", "--weights=w.csv").json
    assert pd.read_csv("w.csv").degree.sum() == 2 * made["edges"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "absent.txt"], "absent.txt"),
        (["fit", "empty.txt"], "empty"),
        (["fit", "loop.txt"], "no edge"),
        (["fit", "path.txt", "--out", "path.txt"], "it is the input"),
        (["fit", "path.txt", "--out", "no/fit.nc"], "no folder"),
        (["fit", "path.txt", "--out", "."], "is a folder"),
        (["fit", "path.txt", "--fix", "c"], "--fix c=1"),
        (["fit", "path.txt", "--draws", "many"], "--draws"),
        (["generate", "--beta", -1, "--c", 1, "--eta", 1, "--out=g.txt"], "beta must be"),
        (["generate", *MODEL, "--eta", "nan", "--out=g.txt"], "eta must be a finite"),
        (["generate", *MODEL, "--edges", "1e13", "--out=g.txt"], "1e+13 edges"),
        (["generate", *MODEL, "--eta=1", "--scale=0", "--out=g.txt"], "scale must be"),
        (["generate", "--from", "path.txt", "--out=g.txt"], "not a saved fit"),
        (["expect"], "give --beta and --c"),
        (["expect", *MODEL], "give the size"),
        (["expect", *MODEL, "--eta=1", "--nodes=5"], "only one of"),
        (["expect", "--sigma=0", "--tau=1", "--eta=1"], "does not take --sigma"),
        (["expect", "--model=blend"], "--from"),
    ],
)
def test_bad_input_gets_one_line(cli, tmp_path, arguments, cause):
    result = cli(*arguments)
    lines = [line for line in result.err.splitlines() if not line.startswith("compiling")]
    assert (result.status, result.out, len(lines)) == (2, "", 1)
    assert cause in lines[0]
    assert len(list(tmp_path.iterdir())) == 3


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from caronfox.cli import run; run(['--help']); run(['fit', '--help']);"
        "assert not {'numpy', 'numba', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    assert "--resume" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_compiling_is_announced(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    command = [sys.executable, "-m", "caronfox", "describe", "path.txt", "--structure"]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert "compiling" in first.stderr
    assert "compiling" not in second.stderr

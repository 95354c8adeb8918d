import contextlib
import io
import json
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.image import imread
from released.surface import key_paths
from scipy import stats
from stats import LEVEL, assert_rejected, assert_within_error

import caronfox as cf
from caronfox.cli import run
from caronfox.paper import claims, growth, recovery, style
from caronfox.paper.setting import Setting

FIGURES = ["figure1", "figure2", "theorems", "recovery", "truncation"]
FIGURES += ["figure3_simulated", "figure3_data"]
NAME = "a $\\frac$ 网.txt"  # Broken as mathtext, and beyond Matplotlib's font.


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    graph = cf.generate(cf.MixedGeneralizedGamma(beta=0.1, c=0.1, eta=1500), seed=1)
    cf.write_graph(graph, folder / NAME)
    out, printed, said = folder / "new" / "out", io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(said):
        status = run(
            ["reproduce", "--out", str(out), "--data", str(folder / NAME), "--quick", "--json"]
        )
    assert status == 0, said.getvalue()
    numbers = json.loads(printed.getvalue())
    return SimpleNamespace(out=out, numbers=numbers, err=said.getvalue(), graph=graph)


def test_every_figure_and_the_numbers_are_written(quick):
    files = {f"{name}.{format}" for name in FIGURES for format in ("png", "pdf")} | {"numbers.json"}
    assert {path.name for path in quick.out.iterdir()} == set(quick.numbers["files"]) == files
    for name in FIGURES:
        assert imread(quick.out / f"{name}.png")[..., :3].std() > 0.05
    saved = json.loads((quick.out / "numbers.json").read_text())
    assert saved == {key: value for key, value in quick.numbers.items() if key != "files"}
    assert "warning" not in quick.err


def test_every_released_key_is_kept(quick):
    """Each pin holds the `key_paths` that a release printed for the fixture's command."""
    pins = list((Path(__file__).parents[1] / "released").glob("reproduce-*.json"))
    assert pins
    for pin in pins:
        assert set(json.loads(pin.read_text())) - key_paths(quick.numbers) == set()


def test_figure_3_says_which_graph_is_which(quick):
    data, simulated = quick.numbers["figure3_data"], quick.numbers["figure3_simulated"]
    assert NAME in data["what"]
    assert data["graph"]["edges"] == quick.graph.n_edges
    assert simulated["what"].startswith("Simulated, not Flickr")
    assert simulated["p"] == 0.14


def test_figure_2_agrees_with_its_lines(quick):
    found = quick.numbers["figure2"]

    def p_value(model, count, factor=1):
        gaps = np.subtract(model["mean"][count], factor * np.array(model["exact"][count]))
        t = np.abs(gaps / model["standard_error"][count])
        return stats.combine_pvalues(2 * stats.t.sf(t, found["graphs"] - 1)).pvalue

    for name, model in found["models"].items():
        for count in ["degree_1"] if name == "barabasi_albert" else growth.COUNTS:
            assert p_value(model, count) > LEVEL
            assert p_value(model, count, factor=1.3) < LEVEL


def test_the_weights_are_recovered(quick):
    found = quick.numbers["recovery"]["others"]
    error = (0.95 * 0.05 / found["nodes"]) ** 0.5
    assert_within_error((found["covered"] / found["nodes"] - 0.95) / error)
    assert_rejected((found["covered"] / found["nodes"] - 0.9) / error)


def test_truncation_loses_less_with_more_atoms(quick):
    found = quick.numbers["truncation"]
    counts = [graph["degree_2"] for graph in (*found["size_biased"], found["exact"])]
    assert counts == sorted(counts)
    assert all("too few" in graph["warnings"][0] for graph in found["size_biased"])


def test_the_table_shows_the_numbers(quick):
    table = {name: measured for name, _, measured in claims.rows(quick.numbers)}
    ks = float(table["Figure 3, your data: KS distance"])
    assert ks == pytest.approx(quick.numbers["figure3_data"]["ks"], abs=5e-5)


def test_the_numbers_depend_on_the_seed_and_not_on_the_threads(quick):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert recovery.measure(Setting(True, 1, threads=1)) == quick.numbers["recovery"]
    assert Setting(True, 2).seed_for("recovery") != Setting(True, 1).seed_for("recovery")


def test_a_title_is_legible():
    assert style.legible("é 网\n\udcff") == "é \\u7f51\\n\\udcff"
    assert len(style.legible("x" * 300)) == 80


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "star.txt"], "it is a file"),
        (["--out", "star.txt/inside"], "cannot make the folder"),
        (["--out", "blocked"], "it is a folder"),
        (["--out", "out", "--data", "absent.txt"], "absent.txt"),
        (["--out", "out", "--data", "star.txt"], "has no edge"),
        (["--out", "out", "--loops"], "need --data"),
        (["--out", "out", "--threads", "0"], "threads must be"),
    ],
)
def test_bad_input_is_refused_before_the_work(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(growth, "generate", None)
    (tmp_path / "star.txt").write_text("1 2\n1 3\n1 4\n")
    (tmp_path / "blocked" / "numbers.json").mkdir(parents=True)
    result = cli("reproduce", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err.splitlines()[-1]
    assert not list(tmp_path.rglob("*.png"))

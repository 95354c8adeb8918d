import runpy
import sys
from pathlib import Path

import numpy as np
from matplotlib.image import imread

import caronfox as cf

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def run(monkeypatch, script, *arguments):
    monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
    return runpy.run_path(str(EXAMPLES / script), run_name="__main__")


def test_the_demo_finds_the_truth_and_writes_a_report(monkeypatch, capsys, parse, tmp_path):
    folder = tmp_path / "out" / "demo"
    truth = run(monkeypatch, "demo.py", folder)["TRUTH"]
    printed, fit = capsys.readouterr().out, cf.load_fit(folder / "fit.nc")
    assert fit.converged
    for name, value in truth.items():
        logs = np.log(fit.draws[name])
        assert abs(logs.mean() - np.log(value)) < 4 * logs.std()
        assert f"{value:8.4g}{np.median(fit.draws[name]):10.4g}" in printed
    page = parse((folder / "report.html").read_text(encoding="utf-8"))
    assert "The model matches this network's degrees." in page.text


def test_the_readme_figure_is_drawn(monkeypatch, graph, tmp_path):
    cf.write_graph(graph, tmp_path / "graph.txt")
    run(monkeypatch, "readme_figure.py", tmp_path / "graph.txt", tmp_path / "twin.png")
    assert imread(tmp_path / "twin.png").shape[:2] == (480, 1320)

import re
import shlex
from pathlib import Path

import pytest
from matplotlib import pyplot

TUTORIAL = Path(__file__).resolve().parents[1] / "docs" / "tutorial.md"


def blocks(language):
    text = TUTORIAL.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
def test_the_tutorial_runs_and_its_claims_hold(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("python"):
        exec(compile(block, str(TUTORIAL), "exec"), names)
    pyplot.close("all")
    graph, scores = names["graph"], names["comparison"].models
    fit, comparison, draw = names["fit"], names["comparison"], names["draw"]
    assert fit.converged
    assert fit.model.name == comparison.best == "blend"
    assert fit.choice["mgg"]["log_bayes_factor"] < -5
    assert "within the noise" in comparison.verdict
    assert comparison.regime == "undecided"
    assert names["check"].ks > 2 * scores["blend"]["heldout_ks"]
    assert names["forecast"].edges["q025"] < 9 * graph.n_edges < names["forecast"].edges["q975"]
    fresh = fit.forecast(scale=3, fresh=True).edges
    sd = (fresh["q975"] - fresh["q025"]) / (2 * 1.96)
    assert abs(draw.n_edges - fresh["median"]) < 4.5 * sd
    # A grown twin warns if it misses its edges by over 1%.
    assert names["larger"].n_edges == pytest.approx(10 * graph.n_edges, rel=0.01)

    outputs = Path("report.html"), Path("draw.txt")
    page = outputs[0].read_bytes()
    for path in outputs:
        path.unlink()
    for line in "".join(blocks("sh")).splitlines():
        result = cli(*shlex.split(line)[1:])
        assert result.status == 0, result.err
    assert outputs[0].read_bytes() == page
    assert names["cf"].read_graph("draw.txt").n_edges == draw.n_edges

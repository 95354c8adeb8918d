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
    assert names["comparison"].best == "blend"
    assert names["comparison"].regime == "undecided"
    assert names["check"].ks > 2 * scores["blend"]["heldout_ks"]
    assert names["fit"].converged
    assert names["forecast"].edges["median"] == pytest.approx(9 * graph.n_edges, rel=0.25)
    assert names["twin"].n_edges == pytest.approx(9 * graph.n_edges, rel=0.5)
    assert names["larger"].n_nodes == 10 * graph.n_nodes

    outputs = Path("report.html"), Path("twin.txt")
    page = outputs[0].read_bytes()
    for path in outputs:
        path.unlink()
    for line in "".join(blocks("sh")).splitlines():
        result = cli(*shlex.split(line)[1:])
        assert result.status == 0, result.err
    assert outputs[0].read_bytes() == page
    assert names["cf"].read_graph("twin.txt").n_edges == names["twin"].n_edges

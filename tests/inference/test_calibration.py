"""A short run of the calibration study, whose long run stands in docs/calibration.md."""

import numpy as np
import pytest
import wrong

from studies import calibration
from studies.calibration import calibrate, judge
from studies.scenarios import SCENARIOS

REPLICATES = 25
CASES = [
    own if own in ("mgg", "gg") else pytest.param(own, marks=pytest.mark.long) for own in SCENARIOS
]


def failures(result):
    return [name for name, ranks in result.ranks.items() if not judge(ranks).passed]


@pytest.mark.parametrize("name", CASES)
def test_ranks_are_uniform_and_intervals_cover(name):
    result = calibrate(name, REPLICATES, seed=0)
    assert 100 < np.median(result.nodes) < 1000
    assert not failures(result)


def test_a_wrong_sampler_is_rejected(monkeypatch):
    wrong.halved_rate_throughout(monkeypatch)
    assert {"Ψ(u)", "weight of the top hub"} <= set(failures(calibrate("gg", REPLICATES, seed=0)))


def test_the_verdict_notices_a_shift_and_narrow_intervals():
    ranks = np.random.default_rng(1).random(500)
    assert judge(ranks).passed
    assert judge(ranks**1.5).uniform_p < calibration.LEVEL
    assert judge(np.where(np.arange(500) < 30, 0.001, ranks)).coverage_p < calibration.LEVEL


def test_the_command_prints_a_row_for_each_model(capsys):
    assert calibration.main(["gg-loops", "--replicates", "2"]) == 0
    _, _, row = [line.split(" | ") for line in capsys.readouterr().out.splitlines() if "|" in line]
    ranks = calibrate("gg-loops", 2, seed=1).ranks
    assert list(ranks)[:4] == ["sigma", "tau", "log_eta", "Ψ(u)"]
    assert row[2:4] == ["7", f"{min(judge(values).uniform_p for values in ranks.values()):.2g}"]

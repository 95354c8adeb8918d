"""A family takes one new file in `measures`, and no other edit."""

import subprocess
import sys

import pytest

import caronfox as cf

FAMILY = """
import numpy as np

from caronfox.measures.base import Family, Parameter
from caronfox.measures.terms import Terms


class Gamma(Family):
    name = "gamma"
    shape = (Parameter("b", "log", (1e-6, 1e6), meaning="How fast the weights die out."),)

    def __init__(self, *, b, eta=None, log_eta=None):
        self.b = b
        super().__init__(eta, log_eta)

    @staticmethod
    def _unit_terms(values, reach=0):
        b = values["b"][..., None]
        return Terms.part(np.zeros(b.shape), 0.0, b)

    @staticmethod
    def _guess(index, rate):
        return {"b": rate}
"""

USE = """
import os
import sys
import caronfox as cf
from caronfox import measures

measures.__path__.append(sys.argv[1])
measures.__spec__.loader.exec_module(measures)  # A reload would reset the path.
family = measures.FAMILIES["gamma"]
new, same = family(b=2, eta=50), cf.GeneralizedGamma(sigma=0, tau=2, eta=50)
assert cf.expect(new) == cf.expect(same)
graph = cf.generate(new, seed=1)
assert (graph.edges == cf.generate(same, seed=1).edges).all()
b = cf.fit(graph, model="gamma", seed=1, draws=64).draws["b"]
assert abs(b.mean() - 2) < 4.5 * b.std() < 2

from caronfox.cli import run

os.chdir(sys.argv[1])
for command in (
    "expect --model gamma --b 2 --eta 50",
    "generate --model gamma --b 2 --eta 50 --seed 1 --out g.txt",
    "fit g.txt --model blend --components gamma,gg --draws 32 --seed 1 --out fit.nc",
    "report fit.nc --graphs 5 --out report.html",
):
    assert run(command.split()) == 0, command
"""


def test_a_family_is_one_file(tmp_path):
    (tmp_path / "gamma.py").write_text(FAMILY)
    subprocess.run([sys.executable, "-Wignore", "-c", USE, tmp_path], check=True)
    assert "How fast the weights die out." in (tmp_path / "report.html").read_text("utf-8")


def test_a_subclass_whose_density_would_be_ignored_is_refused():
    class Flat:
        def density(self, w):
            return 1.0

    with pytest.raises(cf.CaronFoxError, match=r"Mine overrides density.*add a family"):
        type("Mine", (cf.GeneralizedGamma,), {"density": Flat.density})
    with pytest.raises(cf.CaronFoxError, match="overrides density"):
        type("Mixed", (Flat, cf.Blend), {})
    harmless = type("Named", (cf.GeneralizedGamma,), {"note": "mine"})
    assert cf.generate(harmless(sigma=0, tau=1, eta=20), seed=1).n_edges > 0

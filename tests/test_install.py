"""A wheel built from the source runs the main job outside the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.build import build_wheel

ROOT = Path(__file__).parents[1]


def test_a_wheel_runs_the_main_job(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    site = tmp_path / "site"
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        wheel.extractall(site)
    assert (site / "caronfox/report/templates/page.html").exists()
    assert "caronfox.cli:main" in next(site.glob("*.dist-info/entry_points.txt")).read_text()

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert python("-c", "import caronfox; print(caronfox.__file__)").startswith(str(site))
    python(
        "-m", "caronfox", "generate", "--beta=1", "--c=1", "--eta=100", "--seed=1", "--out=g.txt"
    )
    python("-m", "caronfox", "fit", "g.txt", "--seed=1", "--out=g.nc")
    twin = python("-m", "caronfox", "generate", "--from=g.nc", "--seed=2", "--out=t.txt", "--json")
    assert json.loads(twin)["edges"] > 1000

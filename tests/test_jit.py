"""Small jobs do without Numba, and get the same answers."""

import subprocess
import sys

import numpy as np
import pytest

import caronfox as cf

READ = """
import sys
import caronfox as cf

graph = cf.read_graph(sys.argv[1], sample=0.8, seed=1)
print("numba" in sys.modules, graph.labels.tolist(), graph.edges.tolist(), graph.degrees.tolist())
"""
DESCRIBE = """
import sys
from caronfox.cli import run

assert run(["describe", sys.argv[1]]) == 0
assert not {"numba", "scipy", "pandas"} & set(sys.modules)
"""


def in_a_new_process(script, path):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", script, path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(("edges", "compiled"), [(200, False), (2000, True)])
def test_a_loop_means_the_same_in_python(tmp_path, edges, compiled):
    import numba  # noqa: F401 (Once it is imported, this process compiles every loop.)

    rng, path = np.random.default_rng(1), tmp_path / "edges.txt"
    labels = rng.integers(-(2**63) + 1, 2**63 - 1, 60)
    np.savetxt(path, rng.choice(labels, (edges, 2)), fmt="%d")
    graph = cf.read_graph(path, sample=0.8, seed=1)
    expected = compiled, graph.labels.tolist(), graph.edges.tolist(), graph.degrees.tolist()
    assert in_a_new_process(READ, path) == " ".join(map(str, expected))


@pytest.mark.parametrize("text", ["1 2\n2 3\n", "from,to\nAnn Lee,Bo\nBo,Cy\n"])
def test_describing_a_small_file_imports_nothing_slow(tmp_path, text):
    path = tmp_path / "edges.txt"
    path.write_text(text)
    assert "max degree" in in_a_new_process(DESCRIBE, path)

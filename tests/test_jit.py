"""Small jobs do without Numba, and get the same answers; and a first fit compiles on two cores."""

import subprocess
import sys

import numpy as np
import pytest

import caronfox as cf
from caronfox._core import jit
from caronfox.cli.compiling import compiling_ahead

READ = """
import sys
import caronfox as cf
from caronfox._core import jit
from caronfox.cli.compiling import compiling_ahead

graph = cf.read_graph(sys.argv[1], sample=0.8, seed=1)
print("numba" in sys.modules, graph.labels.tolist(), graph.edges.tolist(), graph.degrees.tolist())
"""
REHEARSE = """
import caronfox as cf
from caronfox.inference import rehearsal
from caronfox.inference.collapsed import scan
from caronfox.inference.conditionals import counts, weights

def signatures():
    kernels = scan._choose, scan._redraw, counts._add_links, weights._draw, weights._fill_moments
    return [len(kernel._dispatcher().signatures) for kernel in kernels]

rehearsal.rehearse()
assert signatures() == [1] * 5
graph = cf.generate(cf.GeneralizedGamma(sigma=0.7, tau=1, eta=100), seed=1)
cf.fit(graph, model="mgg", draws=4, seed=1)
assert signatures() == [1] * 5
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


@pytest.mark.parametrize(("threads", "processes"), [(2, 1), (1, 0)])
def test_compiling_starts_one_rehearsal_if_there_is_a_core(threads, processes, monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1]
    )
    with compiling_ahead(threads):
        assert not started
        for _ in range(2):
            jit._listeners[-1](True)
    assert len(started) == processes
    assert all(process.returncode is not None for process in started)


def test_the_rehearsal_takes_the_steps_of_a_fit():
    """It runs unseen, so nothing else would show that it fails or compiles for other types."""
    done = subprocess.run([sys.executable, "-c", REHEARSE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

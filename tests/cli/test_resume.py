"""Nothing is lost: real processes that are interrupted, killed, or run out of disk."""

import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import caronfox as cf

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
DRAWS = 1500
# The command as it is, but with a checkpoint after every round and rounds of one segment.
EAGER = (
    "from caronfox.inference import checkpoint, driver;"
    "checkpoint._SECONDS = driver._ROUND_SECONDS = 0;"
    "from caronfox.cli import main; main()"
)


@pytest.fixture(scope="module")
def edges(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "edges.txt"
    cf.write_graph(cf.generate(cf.GeneralizedGamma(sigma=0.5, tau=1, eta=100), seed=1), path)
    return path


@pytest.fixture(scope="module")
def unbroken(edges):
    return cf.fit(edges, model="gg", seed=5, draws=DRAWS, chains=2)


def arguments(edges, out, *more):
    return ["fit", edges, "--model=gg", f"--draws={DRAWS}", "--chains=2", "--out", out, *more]


def launch(edges, out, **options):
    command = [sys.executable, "-c", EAGER, *map(str, arguments(edges, out, "--seed=5"))]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def stop_after_some_draws(edges, out, how):
    process = launch(edges, out, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    checkpoint = out.with_name(out.name + ".checkpoint")
    while process.poll() is None:
        if checkpoint.exists():
            with np.load(checkpoint) as archive:
                if len(archive.get("trace.0.x", ())) > 32:
                    break
        time.sleep(0.005)
    process.send_signal(how)
    return process.communicate()[1].decode(), process.returncode


def assert_resumes(cli, edges, out, unbroken):
    result = cli(*arguments(edges, out, "--resume"))
    assert result.status == 0
    assert "from the beginning" not in result.err
    resumed = cf.load_fit(out)
    assert all(np.array_equal(resumed.draws[name], d) for name, d in unbroken.draws.items())
    assert resumed.sociability().equals(unbroken.sociability())
    assert not out.with_name(out.name + ".checkpoint").exists()


def test_ctrl_c_keeps_the_draws(cli, edges, unbroken, tmp_path):
    out = tmp_path / "fit.nc"
    errors, status = stop_after_some_draws(edges, out, signal.SIGINT)
    assert status == 130
    assert "--resume" in errors
    assert "Traceback" not in errors
    kept = cf.load_fit(out).draws["sigma"]
    assert 32 < kept.shape[1] < DRAWS
    assert np.array_equal(kept, unbroken.draws["sigma"][:, : kept.shape[1]])
    assert_resumes(cli, edges, out, unbroken)


def test_resume_after_kill(cli, edges, unbroken, tmp_path):
    out = tmp_path / "fit.nc"
    assert stop_after_some_draws(edges, out, signal.SIGKILL)[1] == -signal.SIGKILL
    assert not out.exists()

    other = tmp_path / "other.txt"
    other.write_text("1 2\n2 3\n")
    assert "graph" in cli(*arguments(other, out, "--resume")).err.splitlines()[-1]
    refused = cli(*arguments(edges, out, "--resume", "--seed=6"))
    assert (refused.status, "another seed" in refused.err) == (2, True)

    shutil.copy(tmp_path / "fit.nc.checkpoint", tmp_path / "afresh.nc.checkpoint")
    assert "not resumed" in cli("fit", other, "--draws=4", "--out", tmp_path / "afresh.nc").err
    assert (tmp_path / "afresh.nc.checkpoint.old").exists()
    (tmp_path / "cut.nc.checkpoint").write_bytes(b"PK\3\4")
    assert "damaged" in cli(*arguments(edges, tmp_path / "cut.nc", "--resume")).err

    assert_resumes(cli, edges, out, unbroken)


def test_resume_after_a_full_disk(cli, edges, unbroken, tmp_path):
    """A limit on the size of files lets early checkpoints through, and stops all later writes."""
    out, limit = tmp_path / "fit.nc", 48 * unbroken.graph.n_nodes + 300_000
    process = launch(
        edges, out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    errors = process.communicate()[1].decode()
    assert process.returncode == 2
    assert "repeat with --resume" in errors
    assert [path.name for path in tmp_path.iterdir()] == ["fit.nc.checkpoint"]
    assert_resumes(cli, edges, out, unbroken)

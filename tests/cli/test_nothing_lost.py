"""Second runs, closed pipes, requests to end, and power cuts."""

import errno
import io
import os
import signal
import stat
import subprocess
import sys
import warnings

import pytest
from folders import contents

import caronfox as cf
from caronfox._core import progress
from caronfox._core.atomic import atomic_path
from caronfox._core.lock import locked_file, locked_folder
from caronfox.io.shards import files

pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
MEASURE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=60)
GENERATE = ("generate", "--beta=1", "--c=1", "--eta=60")
BUSY = "another run is writing to"

# The command, which is sent a signal when its file is all but written, and again as it clears up.
SIGNALLED = """
import os, signal, sys
from caronfox._core import atomic
from caronfox.cli import main

def signalled(path, number=int(sys.argv.pop(1))):
    assert path.exists()
    try:
        signal.raise_signal(number)
    finally:
        signal.raise_signal(number)
        print("cleared up")

atomic.flush_to_disk = signalled
main()
"""


@pytest.fixture(scope="module")
def edges(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "edges.txt"
    cf.write_graph(cf.generate(MEASURE, seed=1), path)
    return path


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("seed", [1, 2])
def test_a_second_run_into_a_folder_is_refused(cli, tmp_path, monkeypatch, seed):
    write_shard, second = files.write_shard, []

    def meanwhile(*arguments):
        monkeypatch.undo()
        second.append(cli(*GENERATE, f"--seed={seed}", "--out", tmp_path))
        return write_shard(*arguments)

    monkeypatch.setattr(files, "write_shard", meanwhile)
    manifest = cf.generate_shards(MEASURE, tmp_path, seed=1, threads=1)
    assert [(run.status, BUSY in run.err) for run in second] == [(2, True)]
    assert cf.read_graph(tmp_path).n_edges == cf.generate(MEASURE, seed=1).n_edges
    assert names(tmp_path) == ["_manifest.json", *(shard["file"] for shard in manifest["shards"])]


def test_twin_and_reproduce_lock_their_folders(cli, edges, tmp_path):
    (link := tmp_path / "link").symlink_to(folder := tmp_path / "out")
    with locked_folder(folder, folder):
        for command in ("twin", edges), ("reproduce", "--quick"):
            refused = cli(*command, "--out", link)
            assert (refused.status, BUSY in refused.err) == (2, True)
    assert names(tmp_path) == ["link"]


@pytest.mark.parametrize("resume", [False, True])
def test_a_second_fit_leaves_the_checkpoint_alone(edges, tmp_path, resume):
    (checkpoint := tmp_path / "fit.nc.checkpoint").write_text("the first run's")
    with locked_file(tmp_path / "fit.nc"):
        with pytest.raises(cf.CaronFoxError, match=BUSY):
            cf.fit(edges, model="mgg", draws=4, out=tmp_path / "fit.nc", resume=resume)
        cf.fit(edges, model="gg", draws=4, chains=1, out=tmp_path / "other.nc")
    assert checkpoint.read_text() == "the first run's"
    assert names(tmp_path) == ["fit.nc.checkpoint", "other.nc"]


def test_a_fit_is_saved_before_it_warns(edges, tmp_path):
    with warnings.catch_warnings(action="error"), pytest.raises(cf.CaronFoxWarning):
        cf.fit(edges, model="gg", draws=4, chains=1, out=tmp_path / "fit.nc")
    assert not cf.load_fit(tmp_path / "fit.nc").converged


class ClosedPipe(io.StringIO):
    def write(self, text):
        raise BrokenPipeError


@pytest.mark.parametrize(
    "command",
    [
        "fit {} --model=gg --draws=4 --out=a.nc --sociability=b.csv --share=c.json",
        "check {} --model=gg --graphs=20 --plot=a.png",
        "split {} --p=1e-9 --train=a.txt --test=b.txt",
        "twin {} --out=a.txt --communities=b.csv",
        "generate --beta=1 --c=1 --eta=60 --out=a.shards/",
    ],
)
def test_files_are_written_though_nobody_reads(cli, edges, tmp_path, monkeypatch, command):
    words = command.format(edges).split()
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
        patch.setattr(sys, "stdout", ClosedPipe())
        patch.setattr(sys, "stderr", ClosedPipe())
        assert cli(*words, "--seed=1").status == 141
    values = [word.partition("=")[2].rstrip("/") for word in words]
    assert names(tmp_path) == [value for value in values if value[:2] in ("a.", "b.", "c.")]


def test_closed_streams_give_no_traceback(edges):
    def run(**streams):
        command = [sys.executable, "-m", "caronfox", "describe", edges, "--json"]
        return subprocess.run(command, text=True, **streams)

    reader, broken = os.pipe()
    os.close(reader)
    piped = run(stdout=broken, stderr=subprocess.PIPE)
    assert (piped.returncode, piped.stderr.count("\n")) == (141, 1)
    assert run(stdout=subprocess.DEVNULL, stderr=broken).returncode == 0
    os.close(broken)
    closed = run(stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1))
    assert (closed.returncode, closed.stderr) == (0, piped.stderr)
    assert run(stdout=subprocess.PIPE, preexec_fn=lambda: os.close(2)).stdout.startswith("{")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_request_to_end_leaves_no_part_file(edges, tmp_path, number):
    (out := tmp_path / "train.txt").write_text("old")
    arguments = [str(number.value), "split", edges, "--p=0.5", "--train", out]
    ended = subprocess.run(
        [sys.executable, "-c", SIGNALLED, *arguments],
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    assert (ended.returncode, ended.stdout) == (-number, "cleared up\n")
    assert "Traceback" not in ended.stderr
    assert (names(tmp_path), out.read_text()) == (["train.txt"], "old")


def test_a_folder_is_synced_after_each_rename(tmp_path, monkeypatch):
    seen = []

    def note_names(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            seen.append({name for name in os.listdir(descriptor) if name[0] != "."})  # noqa: PTH208

    monkeypatch.setattr(os, "fsync", note_names)
    cf.write_graph([(1, 2)], tmp_path / "g.txt")
    assert seen == [{"g.txt"}]
    cf.generate_shards(MEASURE, tmp_path / "shards", seed=1)
    begun, written, finished = seen[1:]
    assert begun == {"_unfinished.json"}
    assert "part-00000.parquet" in written
    assert finished - written == {"_manifest.json"}


@pytest.mark.parametrize(
    "command",
    [
        "twin parts --out parts/part-0.csv",
        "twin parts --out parts/part-2.csv",
        "twin parts --out linked.csv",
        "twin parts --out parts/twin/",
        "twin shards --out shards",
        "twin shards --out shards/part-00000.parquet",
        "split parts --train train.csv --test parts/part-1.csv",
        "fit shards --share shards/_manifest.json",
        "fit parts --sociability parts/part-1.csv",
    ],
)
def test_no_output_replaces_a_part_of_the_input(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    cf.generate_shards(MEASURE, "shards", seed=1)
    (parts := tmp_path / "parts").mkdir()
    (parts / "part-0.csv").write_text("source,target\n1,2\n2,3\n")
    (tmp_path / "linked.csv").write_text("source,target\n3,4\n")
    (parts / "part-1.csv").symlink_to(tmp_path / "linked.csv")
    before, refused = contents(tmp_path), cli(*command.split())
    assert (refused.status, "the input" in refused.err) == (2, True)
    assert contents(tmp_path) == before


def test_other_files_may_stand_beside_shards(cli, tmp_path):
    cf.generate_shards(MEASURE, tmp_path, seed=1)
    for _ in range(2):
        assert cli("split", tmp_path, "--train", tmp_path / "train.txt").status == 0


def test_no_output_replaces_standard_input(tmp_path):
    (graph := tmp_path / "g.txt").write_text("1 2\n2 3\n")
    with graph.open() as file:
        command = [sys.executable, "-m", "caronfox", "twin", "-", "--out", graph]
        refused = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert (refused.returncode, "it is the input" in refused.stderr) == (2, True)
    assert graph.read_text() == "1 2\n2 3\n"


KILLED = """
import os, signal, sys
from caronfox._core.atomic import atomic_path

with atomic_path(sys.argv[1]) as scratch:
    scratch.write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_later_run_clears_what_a_killed_one_left_and_spares_a_living_one(tmp_path):
    with atomic_path(tmp_path / "living.txt") as scratch:
        scratch.write_text("whole")
        subprocess.run([sys.executable, "-c", KILLED, tmp_path / "killed.txt"])
        assert len(list(tmp_path.glob(".*.part"))) == 2
        cf.write_graph([(1, 2)], tmp_path / "later.txt")
    assert names(tmp_path) == ["later.txt", "living.txt"]


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.EOPNOTSUPP, 524])
def test_a_file_system_with_no_locks_is_written_to(cli, edges, tmp_path, monkeypatch, number):
    def no_locks(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", no_locks)
    monkeypatch.chdir(tmp_path)
    for command in (*GENERATE, "--out=a/"), ("fit", edges, "--model=gg", "--draws=4", "--out=b.nc"):
        done = cli(*command)
        assert (done.status, done.err.count("has no locks")) == (0, 1)
    assert names(tmp_path) == ["a", "b.nc"]
    assert names(tmp_path / "a") == ["_manifest.json", "part-00000.parquet"]

import errno
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from folders import contents, edges_in, flip_a_bit

import caronfox as cf
from caronfox.io.shards import files
from caronfox.streaming.exact import spill

pytestmark = pytest.mark.usefixtures("small_blocks")
MEASURE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=300)
VERSION_1 = Path(__file__).with_name("version1")
VERSION_1_MEASURE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=120)
COMMAND = ("generate", "--beta", "1", "--c", "1", "--eta", "300")

KILLED_WHILE_WRITING = """
import itertools, os, signal
from caronfox.cli import main
from caronfox.sampling.exact import plan
from caronfox.sampling.exact import tiles
from caronfox.io.shards import files

plan.BLOCK_ENDS, tiles.TILE_LINKS, files.GROUP_EDGES = 2**10, (2**9, 2**11), 100
write_parquet, calls = files._write_parquet, itertools.count()

def die_in_the_sixth(*arguments):
    write_parquet(*arguments)
    if next(calls) == 5:
        os.kill(os.getpid(), signal.SIGKILL)

files._write_parquet = die_in_the_sixth
main()
"""


@pytest.fixture
def work(monkeypatch):
    """Lists the blocks that are drawn and the shards that are written."""
    done = []
    fill_ends, write_shard = spill.fill_ends, files.write_shard
    monkeypatch.setattr(spill, "fill_ends", lambda *a: done.append(a[1]) or fill_ends(*a))
    monkeypatch.setattr(files, "write_shard", lambda *a: done.append(a[1]) or write_shard(*a))
    return done


@pytest.fixture
def whole(tmp_path):
    cf.generate_shards(MEASURE, tmp_path / "whole", seed=1)
    return contents(tmp_path / "whole")


def interrupt(out, **options):
    """Leave a run whose disk filled up at its sixth shard."""
    write_shard = files.write_shard

    def failing(folder, name, *arguments):
        if name.startswith("part-00005"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_shard(folder, name, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "write_shard", failing)
        with pytest.raises(cf.CaronFoxError, match=r"No space left.*the same command resumes"):
            cf.generate_shards(MEASURE, out, seed=1, threads=1, **options)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_resume_after_kill_9_with_the_recorded_seed(tmp_path, cli, work):
    arguments = [*COMMAND, "--out", str(tmp_path), "--threads", "1", "--json"]
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, *arguments])
    assert killed.returncode == -signal.SIGKILL
    assert list(tmp_path.glob(".*.part"))
    refused = cli("describe", tmp_path)
    assert refused.status == 2
    assert "unfinished" in refused.err

    seed = json.loads((tmp_path / "_unfinished.json").read_text())["generator"]["seed"]
    assert cli(*arguments).json["seed"] == seed
    names = sorted(contents(tmp_path))
    assert names[0] == "_manifest.json"
    assert work == names[6:]
    assert np.array_equal(edges_in(tmp_path), cf.generate(MEASURE, seed=seed).edges)


def test_only_what_is_torn_is_done_again(tmp_path, whole, work):
    out = tmp_path / "graph"
    interrupt(out)
    [folder] = out.glob("_work/*spill*")
    blocks = [folder / f"block-{i}.bin" for i in range(6)]
    blocks[0].unlink()
    blocks[1].write_bytes(b"")
    blocks[2].write_bytes(blocks[2].read_bytes()[:-8])
    blocks[3].write_bytes(bytes(blocks[3].stat().st_size))
    flip_a_bit(blocks[4])
    blocks[5].write_bytes((folder / "block-6.bin").read_bytes())
    flip_a_bit(out / "part-00000.parquet")
    (out / "part-00001.parquet").unlink()
    (out / "_work/part-00002.parquet.json").write_text("{")
    work.clear()
    cf.generate_shards(MEASURE, out, threads=1)
    shards = sorted(whole)[1:]
    assert work == [*range(6), *shards[:3], *shards[5:]]
    assert contents(out) == whole


def test_a_spill_that_changes_in_mid_run_is_caught(tmp_path, monkeypatch, whole):
    out, write = tmp_path / "graph", spill.Spill.write

    def then_damage(self, block):
        nodes = write(self, block)
        if block == 3:
            flip_a_bit(next(out.rglob("block-3.bin")))
        return nodes

    with monkeypatch.context() as patch:
        patch.setattr(spill.Spill, "write", then_damage)
        with pytest.raises(cf.CaronFoxError, match=r"block-3\.bin was changed"):
            cf.generate_shards(MEASURE, out, seed=1, threads=1)
    cf.generate_shards(MEASURE, out)
    assert contents(out) == whole


def test_the_spill_can_move_and_users_files_stay(tmp_path, whole):
    out, first, second = (tmp_path / name for name in ("graph", "first", "second"))
    interrupt(out, spill=first)
    assert list(first.rglob("block-0.bin"))
    assert not list(out.rglob("block-0.bin"))
    for path in out / "notes.txt", out / "_work/notes.txt", first / "block-0.bin":
        path.write_text("mine")
    cf.generate_shards(MEASURE, out, spill=second)
    assert contents(out) == whole | {
        "notes.txt": b"mine",
        "_work": None,
        "_work/notes.txt": b"mine",
    }
    assert contents(first) == {"block-0.bin": b"mine"}
    assert contents(second) == {}


def test_a_finished_folder_is_kept_or_mended(tmp_path, whole, work):
    out = tmp_path / "whole"
    with pytest.warns(cf.CaronFoxWarning, match="left as it is"):
        assert cf.generate_shards(MEASURE, out) == json.loads(whole["_manifest.json"])
    assert not work
    flip_a_bit(out / "part-00003.parquet")
    (out / "part-00007.parquet").unlink()
    with pytest.warns(cf.CaronFoxWarning, match="rebuilding 2"):
        cf.generate_shards(MEASURE, out, threads=1)
    assert [w for w in work if isinstance(w, str)] == ["part-00003.parquet", "part-00007.parquet"]
    assert contents(out) == whole


@pytest.fixture
def later_version(monkeypatch):
    monkeypatch.setattr("caronfox.sampling.generate.__version__", "99.0")


@pytest.mark.usefixtures("later_version")
def test_an_unfinished_run_of_version_1_resumes(tmp_path, work):
    out = shutil.copytree(VERSION_1 / "unfinished", tmp_path / "graph")
    flip_a_bit(next(out.rglob("block-1.bin")))
    manifest = cf.generate_shards(VERSION_1_MEASURE, out, threads=1)
    names = [shard["file"] for shard in manifest["shards"]]
    assert work == [1, *names[2:]]
    assert sorted(contents(out)) == ["_manifest.json", *names]
    assert np.array_equal(edges_in(out), edges_in(VERSION_1 / "finished"))
    assert cf.describe(out) == cf.describe(VERSION_1 / "finished")


@pytest.mark.usefixtures("later_version")
def test_a_damaged_shard_of_version_1_is_rebuilt(tmp_path):
    out = shutil.copytree(VERSION_1 / "finished", tmp_path / "graph")
    before = contents(out)
    flip_a_bit(out / "part-00001.parquet")
    with pytest.warns(cf.CaronFoxWarning, match="rebuilding 1"):
        cf.generate_shards(VERSION_1_MEASURE, out)
    changed = {name for name, data in contents(out).items() if data != before[name]}
    assert changed == {"_manifest.json", "part-00001.parquet"}
    assert np.array_equal(edges_in(out), edges_in(VERSION_1 / "finished"))
    assert cf.describe(out) == cf.describe(VERSION_1 / "finished")


@pytest.mark.parametrize("finished", [False, True])
def test_another_run_is_refused(tmp_path, finished):
    interrupt(tmp_path)
    if finished:
        cf.generate_shards(MEASURE, tmp_path)
    before = contents(tmp_path)
    for measure, options, message in [
        (MEASURE, {"seed": 2}, "seed 1, not 2"),
        (MEASURE, {"loops": True}, "loops False, not True"),
        (MEASURE, {"format": "text"}, "format parquet, not text"),
        (MEASURE.scaled(2), {}, "log_eta"),
        (cf.GeneralizedGamma(sigma=0, tau=1, eta=9), {}, "model mgg, not gg"),
    ]:
        with pytest.raises(cf.CaronFoxError, match=f"another run, with {message}"):
            cf.generate_shards(measure, tmp_path, **options)
    assert contents(tmp_path) == before


def test_a_run_that_would_continue_differently_is_refused(tmp_path, monkeypatch):
    interrupt(tmp_path)
    monkeypatch.setattr("caronfox.sampling.exact.plan.BLOCK_ENDS", 2**20)
    with pytest.raises(cf.CaronFoxError, match="draws another graph"):
        cf.generate_shards(MEASURE, tmp_path)


@pytest.mark.parametrize("name", ["_unfinished.json", "_manifest.json", "part-00000.parquet"])
def test_files_with_our_names_but_not_ours_are_left_alone(tmp_path, name):
    (tmp_path / name).write_text("[]")
    with pytest.raises(cf.CaronFoxError, match=name):
        cf.generate_shards(MEASURE, tmp_path)
    assert contents(tmp_path) == {name: b"[]"}

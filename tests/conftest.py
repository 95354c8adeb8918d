import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from clusters import local_cluster

from caronfox.cli import run
from caronfox.io.shards import files
from caronfox.sampling.exact import plan, tiles

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real graphs and reference values, which is not part of the repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared, with the real graphs and reference values, is absent")
    return SHARED


@pytest.fixture
def cli(capsys):
    """Runs the command in this process, and gives `status`, `out`, `err` and `json`."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        parsed = json.loads(out) if status == 0 and "--json" in arguments else None
        return SimpleNamespace(status=status, out=out, err=err, json=parsed)

    return call


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The address of a real Dask scheduler on loopback, with two worker processes."""
    with local_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started.scheduler_address


@pytest.fixture
def small_blocks(monkeypatch):
    """Gives a graph of some ten thousand edges the many blocks, tiles and groups of a large one."""
    monkeypatch.setattr(plan, "BLOCK_ENDS", 2**10)
    monkeypatch.setattr(tiles, "TILE_LINKS", (2**9, 2**11))
    monkeypatch.setattr(files, "GROUP_EDGES", 100)

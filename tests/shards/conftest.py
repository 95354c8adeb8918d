import pytest

from caronfox.io.shards import files
from caronfox.sampling.exact import plan, tiles


@pytest.fixture
def small_blocks(monkeypatch):
    """Gives a graph of some ten thousand edges the many blocks, tiles and groups of a large one."""
    monkeypatch.setattr(plan, "BLOCK_ENDS", 2**10)
    monkeypatch.setattr(tiles, "TILE_LINKS", (2**9, 2**11))
    monkeypatch.setattr(files, "GROUP_EDGES", 100)

"""A few public networks, fetched from their publishers at first use and then cached.

A download is checked by its numbers of nodes and edges.
Please cite `graph.info["credit"]`.
"""

import os
from pathlib import Path
from typing import Any, NamedTuple

from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError, ReadError
from caronfox.graph import Graph
from caronfox.io.read import read_graph

__all__ = ["load", "names"]


class _Dataset(NamedTuple):
    url: str
    nodes: int
    edges: int
    credit: str


_SNAP = "https://snap.stanford.edu/data/"
_DATASETS = {
    "douban": _Dataset(
        "https://nrvis.com/download/data/soc/soc-douban.zip",
        154_908,
        327_162,
        "Network Repository; Rossi and Ahmed, AAAI 2015",
    ),
    "college-msg": _Dataset(
        f"{_SNAP}CollegeMsg.txt.gz",
        1_899,
        13_838,
        "SNAP; Panzarasa, Opsahl and Carley, JASIST 2009",
    ),
    "enron": _Dataset(
        f"{_SNAP}email-Enron.txt.gz",
        36_692,
        183_831,
        "SNAP; Klimt and Yang, CEAS 2004; Leskovec, Lang, Dasgupta and Mahoney, 2009",
    ),
    "higgs-reply": _Dataset(
        f"{_SNAP}higgs-reply_network.edgelist.gz",
        38_683,
        29_552,
        "SNAP; De Domenico, Lima, Mougel and Musolesi, Scientific Reports 3:2980, 2013",
    ),
    "mathoverflow": _Dataset(
        f"{_SNAP}sx-mathoverflow.txt.gz",
        24_759,
        187_986,
        "SNAP; Paranjape, Benson and Leskovec, WSDM 2017",
    ),
}


def names() -> list[str]:
    """The names that `load` takes."""
    return list(_DATASETS)


def _fetch(url: str, path: Path) -> None:
    import pooch

    def silence(*_: Any) -> bool:
        return False

    logger = pooch.get_logger()
    logger.addFilter(silence)  # The library prints nothing.
    try:
        pooch.retrieve(
            url, None, path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=30)
        )
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP status {status}" if status else error.strerror or type(error).__name__
        raise ReadError(
            f"cannot fetch {url} ({cause}); download it and save it as {path}"
        ) from error
    finally:
        logger.removeFilter(silence)


def load(name: str, *, cache: StrPath | None = None) -> Graph:
    """A public network, without its loops and directions.

    Args:
        name: One of `names()`.
        cache: The folder for downloads. By default it is the one named by the environment variable
            `CARONFOX_CACHE`, or else the system's folder for caches.

    Raises:
        ReadError: The download failed, or is not the network that it should be.
    """
    import pooch

    if name not in _DATASETS:
        raise CaronFoxError(f"there is no dataset {name!r}; choose from {', '.join(_DATASETS)}")
    url, nodes, edges, credit = _DATASETS[name]
    folder = cache or os.environ.get("CARONFOX_CACHE") or pooch.os_cache("caronfox")
    path = Path(folder).expanduser() / url.rpartition("/")[2]
    fetched = not path.exists()
    if fetched:
        _fetch(url, path)
    try:
        graph = read_graph(path, directed=False)
        if (graph.n_nodes, graph.n_edges) != (nodes, edges):
            raise ReadError(
                f"{path} has {graph.n_nodes:,} nodes and {graph.n_edges:,} edges, "
                f"where {name} has {nodes:,} and {edges:,}"
            )
    except ReadError as error:
        if not fetched:
            raise ReadError(f"{error}; delete it to fetch it again") from error
        path.unlink()
        raise ReadError(f"{url} did not give {name}, and nothing was kept: {error}") from error
    graph.info["credit"] = credit
    return graph

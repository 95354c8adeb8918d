"""Frames with an index, in pandas and as Arrow and Parquet keep them."""

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from graph_helpers import edges_of, simple

import caronfox as cf

GRAPHS = {
    "words": list(nx.les_miserables_graph().edges),
    "dense": list(nx.karate_club_graph().edges),
    "sparse": list(nx.barabasi_albert_graph(900, 2, seed=1).edges),
}


@pytest.fixture(params=["pandas", "Arrow", "Parquet"])
def read(request, tmp_path):
    def through(frame):
        if request.param == "Parquet":
            frame.to_parquet(tmp_path / "g.parquet")
            return cf.read_graph(tmp_path / "g.parquet")
        return cf.as_graph(pa.Table.from_pandas(frame) if request.param == "Arrow" else frame)

    return through


def counted(frame):
    rows = np.arange(len(frame))
    return frame.assign(calls=1 + rows % 5, minutes=1 + rows * 7 % 9)


def labelled(frame, name, label):
    return frame.set_axis(pd.Index(label(np.arange(len(frame))), name=name))


INDEXED = {
    "days": lambda d: labelled(d, "day", lambda rows: rows // 200),
    "dates": lambda d: labelled(d, "seen", lambda rows: (rows // 9).astype("M8[D]")),
    "cities": lambda d: labelled(d, "city", lambda rows: np.where(rows % 2, "Oslo", "Rome")),
    "row names": lambda d: labelled(d, "id", lambda rows: 5000 + 3 * rows),
    "joined": lambda d: pd.concat({"jan": d[:40], "feb": d[40:]}, names=["batch", "line"]),
    "grouped": lambda d: counted(d).groupby(list(d)).sum(),
}


@pytest.mark.parametrize("pairs", GRAPHS.values(), ids=GRAPHS)
@pytest.mark.parametrize("make", INDEXED.values(), ids=INDEXED)
def test_an_index_holds_ids_or_labels_rows(read, make, pairs):
    assert edges_of(read(make(pd.DataFrame(pairs, columns=["user", "friend"])))) == simple(pairs)


@pytest.mark.parametrize("pairs", GRAPHS.values(), ids=GRAPHS)
def test_an_index_of_one_end_or_of_three_keys(read, pairs):
    frame = counted(pd.DataFrame(pairs, columns=["user", "friend"]))
    assert edges_of(read(frame.set_index("user"))) == simple(pairs)
    daily = frame.assign(day=np.arange(len(frame)) % 3).groupby(["day", "user", "friend"]).sum()
    assert edges_of(read(daily)) == simple(pairs)


@pytest.mark.parametrize("name", sorted(set(INDEXED) - {"dates"}))
def test_without_known_names_the_question_suggests_the_ids(read, name):
    frame = INDEXED[name](pd.DataFrame(GRAPHS["words"], columns=["wer", "wen"]))
    with pytest.raises(cf.ReadError, match=r"--columns wer,wen|columns=\('wer', 'wen'\)"):
        read(frame)

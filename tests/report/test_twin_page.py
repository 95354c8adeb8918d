"""The page that `twin` writes about its twin."""

import re
from pathlib import Path
from xml.etree import ElementTree

import bank
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import ks_2samp, mannwhitneyu
from structured import teams

import caronfox as cf
from caronfox.report.twin import bins, disclosure, hubs
from caronfox.report.twin.columns import Pair
from caronfox.twins.columns.column import Column

GRAPH = teams(groups=3, people=60, papers=50)
CUSTOMERS, PAYMENTS = bank.CUSTOMERS, bank.PAYMENTS


@pytest.fixture
def read(parse, tmp_path, monkeypatch):
    """Gives all that twin.html says, in its plots too."""
    monkeypatch.chdir(tmp_path)

    def call():
        page = parse(Path("twin.html").read_text(encoding="utf-8"))
        assert not {"script", "b", "link"} & {tag for tag, _ in page.tags}
        drawn = (text for svg in page.images for text in ElementTree.fromstring(svg).itertext())
        text = " ".join([page.text, *drawn])
        assert not re.search(r"\b(nan|inf|infinite)\b", text)
        return text

    return call


def assert_no_secret(text):
    planted = "zqxjw", "secret", "astronaut", "embassy", "987,6", "9876"
    assert not [word for word in planted if word in text.lower()]
    stamps = PAYMENTS.paid_at.dt.strftime("%Y-%m-%d %H:%M")
    rare = *CUSTOMERS.account, *PAYMENTS.receipt, *stamps, *CUSTOMERS.born.astype(str)
    assert not [value for value in rare if value in text]
    ends = (own.agg(end) for own in (PAYMENTS.amount, CUSTOMERS.wealth) for end in ("min", "max"))
    assert not [value for value in ends if f"{value:,}" in text]


def test_the_page_has_every_column_and_no_secret(cli, read):
    PAYMENTS.to_parquet("secret.parquet")
    CUSTOMERS.to_parquet("secret-users.parquet")
    flags = "--node-table=secret-users.parquet", "--node-out=users.parquet", "--seed=1"
    result = cli("twin", "secret.parquet", *flags, "--out=twin.parquet", "--report=twin.html")
    assert result.status == 0
    text, twin = read(), pd.read_parquet("twin.parquet")
    assert_no_secret(text)
    for said in *PAYMENTS, *CUSTOMERS, "transfer", "nurse", "hour of the day", "Degrees alone":
        assert said in text
    assert "no id, key, text or rare category is in the twin" in text

    gap = ks_2samp(PAYMENTS.amount, twin.amount, method="asymp").statistic
    assert f"amount double · number · gap {gap:.1%}" in text
    holders = PAYMENTS.groupby("amount")[["payer", "payee"]].agg(lambda ids: len(set(ids)))
    rare = holders.index[holders.min(axis=1) < 5]
    assert re.search(rf"amount \d+ {rare.isin(twin.amount).sum():,} of {len(rare):,} ", text)


def test_kept_columns_are_told_of_and_not_shown(read):
    treat = dict.fromkeys([*PAYMENTS, *CUSTOMERS], "keep")
    cf.twin(PAYMENTS, node_table=CUSTOMERS, treat=treat, seed=1, report="twin.html")
    text = read()
    assert_no_secret(text)
    assert "nurse" not in text
    assert "The twin holds the real values of number , paid_at , payer" in text
    count = len(CUSTOMERS)
    assert f"email Kept as it is. 0 {count} of {count} " in text
    assert re.search(rf"Whole rows [^0-9]+ 0 {count} of {count} 0 ", text)


def test_odd_columns_get_a_page_and_their_names_stay_text(read):
    count, rng = GRAPH.n_edges, np.random.default_rng(1)
    names = np.array([f"zqxjw{node}" for node in range(GRAPH.n_nodes)])
    columns = {
        "<script>a</script>": names[GRAPH.edges[:, 0]],
        "{{ 7 * 7 }}": names[GRAPH.edges[:, 1]],
        r"$\nosuch{$": np.datetime64("2020-01-01") + rng.integers(400, size=count),
        "marks": rng.choice(["<b>bold", "plain", names[0]], count),
        "none": pa.nulls(count),
        "lists": pa.array([[1]] * count, pa.list_(pa.field("x", pa.int8()))),
        "one": np.full(count, 7),
        "stamp": np.full(count, np.datetime64("2021-03-04T05:06:07", "s")),
        "flag": rng.random(count) < 0.5,
        "stars": rng.integers(1, 6, count),
        "wild": rng.choice([np.inf, np.nan, -1e30, 0.5, 1e30], count) * rng.random(count),
        "hour": pa.array(rng.integers(86_400, size=count, dtype=np.int32)).cast(pa.time32("s")),
        "wait": rng.integers(999, size=count).astype("m8[s]"),
        "bytes": [rng.bytes(5) for _ in range(count)],
        "diagnosis": rng.choice(["flu", "gout"], count),
    }
    ends = list(columns)[:2]
    cf.twin(
        pa.table(columns), columns=ends, treat={"diagnosis": "drop"}, seed=1, report="twin.html"
    )
    text = read()
    for said in *list(columns)[:-1], "<b>bold":
        assert said in text
    for hidden in "zqxjw", "diagnosis", "gout", "05:06":
        assert hidden not in text


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
def test_a_graph_a_fit_and_a_shared_model_have_pages(read, quiet_fit):
    fit = quiet_fit(GRAPH, structure=True, draws=30)
    fit.share("model.json")
    for source, size in (GRAPH, {"times": 3}), (fit, {"scale": 1.5}), ("model.json", {"copies": 2}):
        twin = cf.twin(source, seed=1, report="twin.html", **size)
        text = read()
        assert f"{twin.n_nodes:,} nodes and {twin.n_edges:,} edges" in text
        assert "a bare graph" in text
        assert ("no real graph here" in text) == ("Degrees alone" not in text) == ("copies" in size)


def test_large_shards_are_stood_for_by_a_smaller_twin(read, monkeypatch):
    monkeypatch.setattr("caronfox.fits.twin._MOST_MEASURED_ROWS", 2.5 * len(PAYMENTS))
    rows = PAYMENTS[["payer", "payee", "amount"]]
    manifest = cf.twin(rows, copies=4, seed=1, out="shards/", report="twin.html")
    text = read()
    assert f"in {manifest['rows']:,} rows" in text
    assert "a smaller stand-in, made from the same source and seed as 2 linked copies" in text


@pytest.mark.parametrize("path", ["in.html", "nodes.html", "out", "no/twin.html", "twin.csv"])
def test_a_bad_path_is_refused_before_any_work(cli, tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    for name in "in.html", "nodes.html":
        Path(name).write_text("not read")
    flags = "--node-table=nodes.html", "--node-out=users.csv", "--out=out"
    result = cli("twin", "in.html", *flags, "--report", path)
    assert (result.status, "cannot write" in result.err) == (2, True)
    assert [own.read_text() for own in tmp_path.iterdir()] == ["not read"] * 2


def test_a_copy_gives_its_hubs_away_and_a_rewired_graph_does_not():
    graph = nx.gnm_random_graph(60, 700, seed=1)
    real = cf.as_graph(graph)
    top = np.argsort(-real.degrees, kind="stable")[:30]
    pairs = np.triu_indices(30, 1)
    linked = real.to_scipy()[top][:, top].toarray()[pairs] > 0
    product = np.outer(real.degrees[top], real.degrees[top])[pairs]
    auc = mannwhitneyu(product[linked], product[~linked])[0] / (linked.sum() * (~linked).sum())
    found = hubs.guesses(real, real, np.arange(60))
    assert found == pytest.approx((30, 435, linked.sum(), auc, 1, 1))

    nx.double_edge_swap(graph, 5000, max_tries=10**6, seed=1)
    error = (1 / linked.sum() / 12 + 1 / (~linked).sum() / 12) ** 0.5
    assert hubs.guesses(real, cf.as_graph(graph)).by_rank < auc + 3 * error


def test_dates_that_land_on_real_ones_are_put_down_to_chance():
    rng = np.random.default_rng(1)
    days = (rng.choice(2000, 1000, replace=False) for _ in range(2))
    # Midnights, with a clock that is put forward once.
    real, twin = (np.append(own, [999, 1000]) for own in days)
    real, twin = (
        Column("day", pa.array(86_400 * own - 3600 * (own >= 1000)), np.arange(1002)[:, None])
        for own in (real, twin)
    )
    found = disclosure.values_out(Pair(real, twin, "time", "time", real), [])
    assert found.out > 400
    assert abs(found.out - found.by_chance) < 3 * found.rare**0.5


def test_no_bin_holds_fewer_than_five_nodes():
    rng = np.random.default_rng(1)
    values, holders = rng.lognormal(3, 2, 400), rng.integers(40, size=400)
    values[holders == 0] *= 1e6
    edges = bins.crowded(bins.round_edges(values, 8), values, holders[:, None])
    assert len(edges) > 1
    assert pd.Series(holders).groupby(np.digitize(values, edges)).nunique().min() >= 5

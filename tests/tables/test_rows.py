"""A twin has its table's columns and rows, and they behave as the real ones do."""

from pathlib import Path

import bank
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from bank import PAYMENTS

import caronfox as cf
from studies import event_measures as measures

SIZES = [{}, {"times": 3}, {"copies": 3}, {"times": 0.5}]


def events(frame):
    frame = frame.dropna(subset="payee").reset_index(drop=True)
    seconds = (frame.paid_at - PAYMENTS.paid_at.min()).dt.total_seconds()
    return pd.DataFrame(
        {"source": frame.payer, "target": frame.payee, "time": seconds, "amount": frame.amount}
    )


def test_each_column_gets_the_treatment_that_suits_it():
    assert bank.twin().info["treatments"]["rows"] == {
        "number": "key",
        "paid_at": "time",
        "payer": "id",
        "payee": "id",
        "amount": "number",
        "fee": "number",
        "channel": "category",
        "payer_branch": "follows payer, category",
        "receipt": "key",
        "note": "text",
    }


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_the_twin_has_the_columns_the_rows_and_the_order(size):
    twin, (rows, _) = bank.twin(**size), bank.frames(**size)
    real = pa.Table.from_pandas(PAYMENTS)
    assert twin.rows.column_names == real.column_names
    assert rows.dtypes.equals(PAYMENTS.dtypes)
    assert len(rows) == pytest.approx(len(PAYMENTS) * next(iter(size.values()), 1), rel=0.03)
    assert rows.paid_at.is_monotonic_increasing
    assert rows.paid_at.between(*PAYMENTS.paid_at.agg(["min", "max"])).all()
    assert rows.number.is_unique
    assert rows.receipt.is_unique
    assert rows.receipt.str.fullmatch("[0-9a-f]{32}").all()
    assert rows.payer.str.fullmatch(r"AC\d+").all()
    assert rows.amount.equals(rows.amount.round(2))
    assert rows.groupby("payer").payer_branch.nunique().max() == 1
    for share in (
        lambda f: f.payee.isna().mean(),
        lambda f: f.fee.isna().mean(),
        lambda f: (f.payer == f.payee).mean(),
    ):
        assert share(rows) == pytest.approx(share(PAYMENTS), abs=0.02)


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_its_graph_is_that_of_its_rows(size):
    twin = bank.twin(**size)
    again = cf.as_graph(twin.rows, directed=True)
    arcs = [set(map(tuple, own.labels[own.edges].tolist())) for own in (twin, again)]
    assert arcs[0] == arcs[1]


def test_numbers_and_categories_keep_their_laws_and_shuffled_ones_their_ties_do_not():
    names, (rows, _) = ["amount", "fee", "channel"], bank.frames()
    found = measures.column_errors(PAYMENTS[names], rows[names], ["channel"])
    assert max(found["ks"], found["shares"]) < 0.02
    assert found["correlations"] < 0.05
    control = measures.shuffled(PAYMENTS[names], [])
    assert measures.column_errors(PAYMENTS[names], control, ["channel"])["correlations"] > 0.5


def test_events_are_like_the_real_ones_and_shuffled_ones_are_not():
    real = events(PAYMENTS)
    twin, control = (
        measures.errors(measures.profile(real), measures.profile(own))
        for own in (events(bank.frames()[0]), measures.shuffled(real, ["source", "target"]))
    )
    assert twin["repeats"] < 0.02
    for name, most in {"gaps": 0.1, "nodes": 0.17, "chains": 0.35, "replies": 0.15}.items():
        assert twin[name] < most < control[name], name
    # These two are harder here than in real tables: lives are short, and a reply has its own level.
    assert all(twin[name] < control[name] / 3 for name in ("lifetime", "habits"))


def test_a_text_file_keeps_its_separator_and_its_spellings():
    table = PAYMENTS[["paid_at", "payer", "payee", "amount", "fee"]][:600]
    spelling = {"sep": ";", "decimal": ",", "na_rep": "NULL", "float_format": "%.2f"}
    table.to_csv("real.csv", date_format="%d.%m.%Y %H:%M", index=False, **spelling)
    twin = cf.twin("real.csv", out="twin.csv", seed=1)
    lines = pd.Series(Path("twin.csv").read_text().splitlines())
    assert lines[0] == "paid_at;payer;payee;amount;fee"
    form = r"\d\d\.\d\d\.2023 \d\d:\d\d;AC\d+;(AC\d+|NULL);\d+,\d\d;(\d+,\d\d|NULL)"
    assert lines[1:].str.fullmatch(form).all()
    assert len(lines) == 1 + len(twin.rows)


def test_a_file_with_no_header_gets_none():
    ends = pd.factorize(PAYMENTS.dropna()[["payer", "payee"]].to_numpy().ravel())[0].reshape(-1, 2)
    np.savetxt("real.txt", np.c_[ends, 1_600_000_000 + 977 * np.arange(len(ends))], "%d")
    cf.twin("real.txt", out="twin.txt", seed=1)
    rows = np.loadtxt("twin.txt", int)
    assert rows.shape == pytest.approx((len(ends), 3), rel=0.02)
    assert (np.diff(rows[:, 2]) >= 0).all()


def test_a_second_time_keeps_its_distance_and_groups_stay_whole():
    rng = np.random.default_rng(1)
    order = np.repeat(np.arange(400), rng.integers(1, 6, 400))
    placed = np.datetime64("2024-01-01", "s") + np.sort(rng.integers(10**7, size=400))[order]
    real = pd.DataFrame(
        {
            "invoice": [f"INV-{7000 + number}" for number in order],
            "user": rng.zipf(1.5, 400)[order] % 150,
            "item": [f"p{number}" for number in rng.zipf(1.3, len(order)) % 200],
            "placed": placed,
            "due": placed.astype("M8[D]") + rng.integers(1, 4, 400)[order],
            "shipped": placed + 3600 * rng.integers(1, 48, 400)[order],
        }
    )
    for size in {}, {"copies": 2}:
        twin = cf.twin(real, columns=["user", "item"], two_mode=True, seed=1, **size)
        rows = twin.rows.to_pandas()
        assert set(rows.shipped - rows.placed) <= set(real.shipped - real.placed)
        assert (rows.due - rows.placed.dt.floor("D")).dt.days.between(1, 3).all()
        assert (rows.groupby("invoice")[["user", "placed"]].nunique() == 1).all(axis=None)
        assert len(rows) / rows.invoice.nunique() == pytest.approx(len(real) / 400, rel=0.25)


def test_dates_keep_their_weekdays_and_their_law():
    real = PAYMENTS[["payer", "payee"]].assign(day=PAYMENTS.paid_at.dt.floor("D"))
    real = real[real.day.dt.day_of_week < 5]
    days = cf.twin(real, seed=1).rows.to_pandas().day
    assert days.dt.day_of_week.max() == 4
    assert measures.ks(days.astype("int64"), real.day.astype("int64")) < 0.02


def test_a_total_goes_with_the_price_that_follows_its_item():
    real = PAYMENTS[["payer", "payee"]].dropna()[::3]
    rng, item = np.random.default_rng(1), real.payee.factorize()[0]
    real["price"] = rng.lognormal(2, 1, item.max() + 1).round(2)[item]
    real["count"] = rng.integers(1, 9, len(real))
    real["total"] = (real.price * real["count"]).round(2)
    names, rows = ["price", "count", "total"], cf.twin(real, seed=1).rows.to_pandas()
    assert rows.price.notna().all()
    assert measures.column_errors(real[names], rows[names], [])["correlations"] < 0.05


def test_the_command_says_how_it_treats_each_column(cli):
    PAYMENTS[:600].to_csv("real.csv", index=False)
    flags = "--treat", "note=drop", "--treat", "channel=keep", "--times=2", "--seed=1"
    result = cli("twin", "real.csv", *flags, "--out=twin.csv", "--json")
    assert result.json["treatments"]["rows"]["note"] == "drop"
    assert "channel       keep" in result.err
    assert "by gluing" in result.err
    assert "max_degree" in result.json["changes_with_size"]
    rows = pd.read_csv("twin.csv")
    assert list(rows) == list(PAYMENTS.columns.drop("note"))
    assert len(rows) == result.json["rows"]
    assert set(rows.channel) == set(PAYMENTS.channel[:600])

    assert cli("twin", "real.csv", "--only-graph", "--out=edges.txt").status == 0
    edges = np.loadtxt("edges.txt", int)
    assert (edges.shape[1], edges.min()) == (2, 0)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--treat=nope=keep", "no column 'nope'"),
        ("--treat=note", "note=keep"),
        ("--treat=note=number", "cannot be treated as number"),
        ("--treat=payer=drop", "holds the ids"),
        ("--treat=payer=keep", "keep both"),
        ("--only-graph --treat=note=drop", "only the graph"),
        ("--node-out=nodes.csv", "no node table"),
        ("--node-table=real.csv", "file of its own"),
        ("--node-table=nodes.csv --node-out=nodes.csv", "it is the input"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(cli, flags, said):
    PAYMENTS[:100].to_csv("real.csv", index=False)
    bank.CUSTOMERS.to_csv("nodes.csv", index=False)
    result = cli("twin", "real.csv", "--out=twin.csv", *flags.split())
    assert (result.status, Path("twin.csv").exists()) == (2, False)
    assert said in result.err

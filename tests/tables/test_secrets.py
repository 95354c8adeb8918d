"""Nothing that was planted in the real tables comes out, at any size."""

from pathlib import Path

import bank
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from bank import CUSTOMERS, PAYMENTS

import caronfox as cf
from caronfox.twins.columns.looks import look_of
from caronfox.twins.columns.noise import permuted

sizes = pytest.mark.parametrize("size", [{}, {"times": 3}, {"copies": 3}, {"times": 0.5}], ids=str)


def cells(*frames):
    return {str(value) for frame in frames for value in frame.to_numpy().ravel()}


@sizes
def test_no_id_hash_name_note_or_rare_value_comes_out(size):
    secrets = cells(CUSTOMERS[["account", "name", "email"]], PAYMENTS[["receipt", "note"]])
    secrets |= {"astronaut", "embassy", str(bank.BIGGEST)}
    rows, nodes = bank.frames(**size)
    made = cells(rows, nodes)
    assert not made & secrets
    assert not [text for text in made if "zqxjw" in text.lower() or "secret" in text]
    assert not set(rows.number) & set(PAYMENTS.number)


@sizes
def test_exact_times_and_amounts_come_out_only_by_chance(size):
    rows, nodes = bank.frames(**size)
    by_chance = (PAYMENTS.paid_at + pd.Timedelta(seconds=777)).isin(PAYMENTS.paid_at).mean()
    assert rows.paid_at.isin(PAYMENTS.paid_at).mean() <= by_chance + 0.002
    assert nodes.wealth.isin(CUSTOMERS.wealth).mean() < 0.01
    assert rows.merge(PAYMENTS, on=["paid_at", "amount"]).empty
    assert nodes.merge(CUSTOMERS, on=["born", "wealth"]).empty


@pytest.mark.parametrize("ages", [True, False])
def test_a_rare_mix_of_common_values_comes_out_only_by_chance(ages):
    def people(seed):
        rng, count = np.random.default_rng(seed), len(CUSTOMERS)
        columns = {name: rng.choice(list("abcdef"), count) for name in ("job", "plan", "site")}
        columns |= {"age": rng.integers(20, 50, count)} if ages else {}
        return CUSTOMERS[["account", "branch"]].assign(**columns)

    def share_that_is_real(nodes):
        rows = [pd.MultiIndex.from_frame(own.drop(columns="account")) for own in (nodes, real)]
        return rows[0].isin(rows[1]).mean()

    real = people(1)
    made = cf.twin(PAYMENTS[["payer", "payee"]], node_table=real, seed=1).node_rows.to_pandas()
    assert share_that_is_real(made) < share_that_is_real(people(2)) + 0.07  # Two standard errors.
    assert made.job.value_counts().to_dict() == real.job.value_counts().to_dict()


@pytest.mark.parametrize("numbered", [True, False])
def test_ids_and_addresses_in_other_columns_do_not_come_out(numbered):
    rng, real = np.random.default_rng(1), PAYMENTS[["payer", "payee"]].dropna()[::4]
    real = real.apply(lambda ids: ids.str[2:].astype(int)) if numbered else real
    real["via"] = rng.choice(real.payer.unique()[:8], len(real))
    real["desk"] = rng.choice(["boss@bank.example", "020 7946 0123", "web"], len(real))
    rows = cf.twin(real, times=2, seed=1).rows.to_pandas()
    assert rows.via.isin([*rows.payer, *rows.payee]).all()
    assert cells(rows) & cells(real) == {"web"}


def test_short_text_is_not_real_by_chance():
    rng, real = np.random.default_rng(1), PAYMENTS[["payer", "payee"]][::4]
    names = [one + vowel + other for one in "BDKLM" for vowel in "aeiou" for other in "bdklmnst"]
    rows = cf.twin(real.assign(name=rng.choice(names, len(real))), seed=1).rows
    assert not set(rows["name"].to_pylist()) & set(names)


def test_the_files_hold_no_secret_in_their_metadata_either(cli):
    PAYMENTS[:600].to_parquet("real.parquet")
    result = cli("twin", "real.parquet", "--out=twin.parquet", "--json")
    assert cli("twin", "real.parquet", "--out=shards/").status == 0
    said = [result.out, Path("shards/_manifest.json").read_text()]
    said += [str(pq.read_metadata(own).metadata) for own in Path().glob("**/[tp]*.parquet")]
    assert len(said) >= 4
    assert not [secret for secret in [*CUSTOMERS.account, "embassy"] if secret in "".join(said)]


def test_a_kept_column_comes_out():
    """The negative control of the tests above."""
    treat = dict.fromkeys(["note", "payer", "payee", "paid_at"], "keep")
    rows = cf.twin(PAYMENTS[:600], treat=treat, seed=1).rows.to_pandas()
    assert all(rows[name].dropna().isin(PAYMENTS[name]).all() for name in treat)


@pytest.mark.parametrize(
    "real",
    [
        pa.array(range(500)),
        pa.array(range(0, 120, 2), pa.int8()),
        pa.array([2**63 - 1 - 7 * k for k in range(500)]),
        pa.array([f"user_{k:04}" for k in range(500)]),
        pa.array([a + b for a in "ABCDEFGHIJKLMNOPQRSTUVWXYZ" for b in "ABCDEFGHIJKLM"]),
        pa.array([f"192.168.{k % 7}.{k}" for k in range(250)]),
        pa.array([f"staff{k}@example.com" for k in range(250)]),
        pa.array(["Ann", "Bo", "Émile", "李雷"]),
        pa.array([bytes([k, 1]) for k in range(200)]),
    ],
    ids=lambda real: str(real[1]),
)
def test_new_ids_are_distinct_and_none_is_real(real):
    made = look_of(real, 3000, secret=1)(np.arange(3000)).to_pylist()
    assert len(set(made) - set(real.to_pylist())) == 3000


@pytest.mark.parametrize("count", [1, 2, 5, 1000])
def test_a_permutation_is_one(count):
    assert sorted(permuted(7, np.arange(count), count)) == list(range(count))

"""Columns of every kind get a twin of their own type."""

import datetime
import decimal
import uuid
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from bank import PAYMENTS

import caronfox as cf

ENDS = PAYMENTS[["payer", "payee"]].dropna()[::6]
COUNT = len(ENDS)
RNG = np.random.default_rng(1)
SOME = RNG.integers(10**6, size=COUNT)
WHOLE = SOME.tolist()
NEVER = datetime.date(9999, 12, 31)
COLUMNS = {
    "empty": (pa.nulls(COUNT), "empty"),
    "no_numbers": (pa.nulls(COUNT, pa.float64()), "empty"),
    "constant": (["EUR"] * COUNT, "category"),
    "zero": ([0] * COUNT, "number"),
    "one_day": ([datetime.date(2024, 5, 1)] * COUNT, "category"),
    "huge": (pa.array([decimal.Decimal(k**2 * 10**21 + k) for k in WHOLE]), "number"),
    "unsigned": (pa.array([2**64 - 1 - 10**9 * k for k in WHOLE], pa.uint64()), "number"),
    "card_limit": (SOME, "number"),
    "card_number": (SOME, "key"),
    "group_size": (SOME % 300, "number"),
    "event_name": (np.array(["view", "click"])[SOME % 2], "category"),
    "first_name": (np.array(["Ann", "Bob"])[SOME % 2], "text"),
    "spelt_day": ([f"{13 + k % 15}/05/2024" for k in WHOLE], "time"),
    "spelt_hour": ([f"{k % 24:02}:{k % 59:02}" for k in WHOLE], "time"),
    "approver": (np.array(["Mary Watson", "John Doe"])[SOME % 2], "text"),
    "fraud": ((np.arange(COUNT) < 3).astype(int), "number"),
    "until": ([datetime.date(2024, 1, 1 + k % 31) if k % 3 else NEVER for k in WHOLE], "time"),
    "tiny": (pa.array(SOME % 256 - 128, pa.int8()), "number"),
    "money": (pa.array([decimal.Decimal(k) / 100 for k in WHOLE], pa.decimal128(6, 2)), "number"),
    "unbounded": (np.r_[np.inf, -np.inf, np.nan, SOME[3:] / 7], "number"),
    "half": (pa.array((SOME / 1e4).astype(np.float16)), "number"),
    "flag": (pa.array(SOME % 2 == 0, mask=SOME % 7 == 0), "category"),
    "zoned": (pa.array(1_700_000_000_000 + 10**4 * SOME, pa.timestamp("ms", "Asia/Tokyo")), "time"),
    "day": (pa.array((19_000 + SOME % 900).astype(np.int32), pa.date32()), "time"),
    "hour": (pa.array((SOME % 86_400).astype(np.int32) * 1000, pa.time32("ms")), "time"),
    "lasted": (pa.array(SOME, pa.duration("s")), "number"),
    "uuid": ([str(uuid.UUID(bytes=RNG.bytes(16), version=4)) for _ in SOME], "key"),
    "blob": ([RNG.bytes(12) for _ in SOME], "key"),
    "foreign": ([f"привет {k} 世界" for k in SOME], "text"),
    "lists": ([[k, k] for k in WHOLE], "empty"),
    "records": ([{"secret": k} for k in WHOLE], "empty"),
}
REAL = pa.table(dict(ENDS.items()) | {name: values for name, (values, _) in COLUMNS.items()})


@cache
def twin():
    return cf.twin(REAL, times=2, seed=1)


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_keeps_its_type_and_its_share_of_nulls(name):
    real, made, treatment = REAL[name], twin().rows[name], COLUMNS[name][1]
    assert (made.type, twin().info["treatments"]["rows"][name]) == (real.type, treatment)
    made.validate(full=True)
    due = 1 if treatment == "empty" else real.null_count / COUNT
    assert made.null_count / len(made) == pytest.approx(due, abs=0.03)


@pytest.mark.parametrize("name", ["huge", "unsigned", "money", "lasted", "tiny", "hour", "day"])
def test_values_stay_within_the_real_range(name):
    real, made = REAL[name].to_pylist(), twin().rows[name].to_pylist()
    assert min(real) <= min(made) < max(made) <= max(real)


def test_times_in_text_are_times_still():
    rows = twin().rows.to_pandas()
    assert rows.spelt_day.str.fullmatch(r"[12]\d/05/2024").all()
    assert rows.spelt_hour.str.fullmatch(r"([01]\d|2[0-3]):[0-5]\d").all()


@pytest.mark.parametrize(("name", "value"), [("fraud", 1), ("until", NEVER)])
def test_a_rare_flag_and_a_stand_in_for_never_keep_their_shares(name, value):
    real, made = (own[name].to_pylist().count(value) for own in (REAL, twin().rows))
    assert made == pytest.approx(2 * real, rel=0.2)


@pytest.mark.parametrize("out", ["twin.parquet", "twin.csv"])
def test_all_of_them_can_be_written(out):
    rows = cf.twin(REAL, out=out, seed=1).rows
    again = pq.read_table(out) if "parquet" in out else pd.read_csv(out)
    assert again.shape == rows.shape


def test_a_column_of_mixed_types_is_text_and_is_made_up():
    mixed = pd.Series([k if k % 3 else f"x{k}" for k in WHOLE], dtype=object)
    made = cf.twin(ENDS.assign(mixed=mixed.to_numpy()), seed=1).rows["mixed"].to_pylist()
    assert len(set(made) & set(mixed.astype(str))) < 3


def test_text_stays_text_in_a_spreadsheet():
    cf.twin(ENDS.assign(kind="=1+1"), out="twin.csv", seed=1)
    assert set(pd.read_csv("twin.csv")["kind"]) == {"'=1+1"}


@pytest.mark.parametrize(("count", "times"), [(1, 1), (2, 1), (5, 1), (5, 3)])
def test_a_tiny_table_has_a_twin(count, times):
    real = PAYMENTS.dropna().query("payer != payee")[:count]
    made = cf.twin(real, times=times, seed=1).rows.to_pandas()
    assert list(made) == list(real)
    assert len(made) == pytest.approx(count * times, abs=1)
    for name in "payer", "receipt", "note", "paid_at", "amount":
        assert not made[name].isin(real[name]).any(), name

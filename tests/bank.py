"""A made-up bank: its payments and its customers, with secrets planted in both."""

from functools import cache

import numpy as np
import pandas as pd
from structured import teams

import caronfox as cf

GROUPS, PEOPLE, IDLE = 4, 100, 60
DAY = 86_400
BIGGEST = 987_654.32


def _words(rng, count, letters="abcdefghijklmnopqrstuvwxyz", size=9):
    return ["".join(rng.choice(list(letters), size)) for _ in range(count)]


def _customers(rng):
    """Those of a group share a branch and a wealth, and the last few have made no payment."""
    count = GROUPS * PEOPLE + IDLE
    group = np.arange(count) // PEOPLE % GROUPS
    branch = np.where(rng.random(count) < 0.8, group, rng.integers(GROUPS, size=count))
    job = rng.choice(["clerk", "nurse", "farmer"], count).astype(object)
    job[:4] = "astronaut"
    return pd.DataFrame(
        {
            "name": [
                f"Zqxjw{one} {other}" for one, other in np.reshape(_words(rng, 2 * count), (-1, 2))
            ],
            "account": [
                f"AC{number}" for number in rng.choice(90_000, count, replace=False) + 10_000
            ],
            "email": [f"{word}@secret.example" for word in _words(rng, count)],
            "branch": np.array(["north", "east", "south", "west"])[branch],
            "job": job,
            "wealth": rng.lognormal(8 + group / 2, 0.5).round(2),
            "born": np.datetime64("1950-01-01") + rng.integers(18_000, size=count),
        }
    )


def _payments(rng, customers):
    """A pair pays a few times within days, and a payment is often returned within minutes."""
    graph = teams(groups=GROUPS, people=PEOPLE, papers=80)
    pairs = graph.labels[graph.edges]
    about = rng.uniform(0, 300 * DAY, GROUPS)[np.arange(len(customers)) // PEOPLE % GROUPS]
    about += rng.uniform(0, 60 * DAY, len(customers))
    ends = np.repeat(rng.permuted(pairs, axis=1), rng.geometric(0.4, len(pairs)), axis=0)
    seconds = about[ends].mean(axis=1) + rng.exponential(3 * DAY, len(ends))
    back = rng.random(len(ends)) < 0.3
    ends = np.vstack([ends, ends[back, ::-1], ends[:80, [0, 0]]])
    seconds = np.r_[seconds, seconds[back] + rng.uniform(60, 600, back.sum()), seconds[:80] + DAY]
    order = np.argsort(seconds)
    (payer, payee), count = ends[order].T, len(order)
    amount = (customers.wealth.to_numpy()[payer] / 100 * rng.lognormal(0, 0.4, count)).round(2)
    amount[count // 2] = BIGGEST
    channel = rng.choice(["card", "transfer", "cash"], count, p=[0.6, 0.3, 0.1]).astype(object)
    channel[payer == np.bincount(payer).argmax()] = "embassy"  # Many rows, and one payer.
    accounts = customers.account.to_numpy()
    return pd.DataFrame(
        {
            "number": 5000 + np.arange(count),
            "paid_at": np.datetime64("2023-01-01", "s") + seconds[order].astype(int),
            "payer": accounts[payer],
            "payee": np.where(rng.random(count) < 0.05, None, accounts[payee]),
            "amount": amount,
            "fee": np.where(rng.random(count) < 0.2, np.nan, (amount / 50 + 0.1).round(1)),
            "channel": channel,
            "payer_branch": customers.branch.to_numpy()[payer],
            "receipt": _words(rng, count, "0123456789abcdef", 32),
            "note": [f"for zqxjw{word}" for word in _words(rng, count)],
        }
    )


CUSTOMERS = _customers(np.random.default_rng(1))
PAYMENTS = _payments(np.random.default_rng(2), CUSTOMERS)


@cache
def twin(**size):
    """The twin of both tables."""
    return cf.twin(PAYMENTS, node_table=CUSTOMERS, seed=1, **size)


def frames(**size):
    """Its payments and its customers."""
    return twin(**size).rows.to_pandas(), twin(**size).node_rows.to_pandas()

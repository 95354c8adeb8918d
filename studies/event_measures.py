"""How like a real table is its twin? These measures use pandas and scipy, and nothing of ours.

Events are a frame of `source`, `target`, `time` and any other numbers, with no missing id.
"""

import numpy as np
import pandas as pd
from scipy import sparse, stats

WINDOWS = 20  # Of equal numbers of rows.
SOON = 1000  # A reply, or the next link of a chain, comes within the span over this.
LAWS = "sent", "received", "repeats", "lifetime", "gaps"
TOTALS = "nodes", "paths", "triangles", "chains", "replies"


def ks(one, other) -> float:
    """The largest gap between two samples' distribution functions."""
    return float(stats.ks_2samp(one, other, method="asymp").statistic)


def likeness(values: pd.Series, pairs: np.ndarray) -> float:
    """How alike the values at these pairs of places are: rank correlation, or Cohen's kappa."""
    both = np.vstack([pairs, pairs[:, ::-1]])
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > 2:
        return float(np.corrcoef(values.rank(na_option="bottom").to_numpy()[both].T)[0, 1])
    ends = values.factorize(use_na_sentinel=False)[0][both]
    by_chance = np.square(np.bincount(ends[:, 0]) / len(ends)).sum()
    return float((np.mean(ends[:, 0] == ends[:, 1]) - by_chance) / max(1 - by_chance, 1e-12))


def _habits(events: pd.DataFrame) -> dict:
    """For each number and end, how alike two random rows of one node are."""
    mixed, found = events.sample(frac=1, random_state=0).reset_index(drop=True), {}
    for end in "source", "target":
        before = mixed.index.to_series().groupby(mixed[end]).shift().dropna().astype(int)
        for name in mixed.columns[2:]:
            found[name, end] = likeness(mixed[name], np.column_stack([before.index, before]))
    return found


def _followers(has: np.ndarray, wants: np.ndarray, time: np.ndarray) -> np.ndarray:
    """For each row, how many rows that have the key that it wants come soon after it."""
    moments = np.unique(time)
    now, last = (moments.searchsorted(time + wait, "right") for wait in (0, np.ptp(time) / SOON))
    has, wants = np.unique([has, wants], return_inverse=True)[1].reshape(2, -1) * (len(time) + 1)
    listed = np.sort(has + now)
    return listed.searchsorted(wants + last, "right") - listed.searchsorted(wants + now, "right")


def _window(ends: np.ndarray) -> np.ndarray:
    """The nodes, paths of two edges and triangles that some rows make."""
    nodes, local = np.unique(ends, return_inverse=True)
    one, other = local.reshape(-1, 2)[ends[:, 0] != ends[:, 1]].T
    links = sparse.coo_array((np.ones(len(one)), (one, other)), shape=(len(nodes),) * 2)
    links = ((links + links.T) > 0).astype(float).tocsr()
    degree = links.sum(axis=1)
    return np.array([len(nodes), degree @ (degree - 1) / 2, (links @ links * links).sum() / 6])


def profile(events: pd.DataFrame) -> dict:
    """Each of `LAWS` as a sample, each of `TOTALS` as a count, and the "habits"."""
    events = events.sort_values("time", kind="stable")
    ends = pd.factorize(events[["source", "target"]].to_numpy().ravel())[0].reshape(-1, 2)
    time = events.time.to_numpy(float)
    by_node = pd.Series(time.repeat(2)).groupby(ends.ravel())
    arcs, reverses = (own @ [len(ends) * 2, 1] for own in (ends, ends[:, ::-1]))
    windows = sum(map(_window, np.array_split(ends, WINDOWS)))
    return dict(zip(TOTALS, windows, strict=False)) | {
        "sent": events.source.value_counts(),
        "received": events.target.value_counts(),
        "repeats": pd.Series(arcs).value_counts(),
        "lifetime": by_node.last() - by_node.first(),
        "gaps": by_node.diff().dropna(),
        "habits": _habits(events),
        "chains": _followers(*ends.T, time).sum(),
        "replies": np.count_nonzero(_followers(arcs, reverses, time)),
    }


def errors(real: dict, twin: dict) -> dict[str, float]:
    """The ks of each law, the worst habit's difference, and |log ratio| of each total."""
    found = {name: ks(real[name], twin[name]) for name in LAWS}
    found["habits"] = max(abs(own - twin["habits"][key]) for key, own in real["habits"].items())
    for name in TOTALS:
        found[name] = abs(np.log(max(twin[name], 1) / real[name])) if real[name] else np.nan
    return found


def column_errors(real: pd.DataFrame, twin: pd.DataFrame, categories: list[str]) -> dict:
    """The worst of the numbers' ks, of the categories' shares, and of the rank correlations.

    Values that only one of the tables has, such as rare ones and their tokens, count as one.
    """
    numbers = real.columns.drop(categories)
    found = {"ks": max((ks(real[n].dropna(), twin[n].dropna()) for n in numbers), default=np.nan)}
    gaps = []
    for name in categories:
        shares = [own[name].value_counts(normalize=True, dropna=False) for own in (real, twin)]
        gap = (shares[0] - shares[1]).dropna()
        gaps += [*gap.abs(), abs(gap.sum())]
    found["shares"] = max(gaps, default=np.nan)
    apart = real[numbers].corr("spearman") - twin[numbers].corr("spearman")
    return found | {"correlations": apart.abs().max(axis=None) if len(numbers) > 1 else np.nan}


def propagation(edges: np.ndarray, labels: pd.Series, rounds: int = 5) -> float:
    """The share of half the nodes whose labels are guessed rightly from those of the other half."""
    code, accuracies = labels.factorize(use_na_sentinel=False)[0], []
    links = sparse.coo_array((np.ones(len(edges)), edges.T), shape=(len(code),) * 2)
    links, truth = (links + links.T).tocsr(), np.eye(code.max() + 1)[code]
    for seed in range(rounds):
        known = np.random.default_rng(seed).random(len(code)) < 0.5
        belief = truth * known[:, None]
        for _ in range(10):
            belief = links @ belief / np.maximum(links.sum(axis=1), 1)[:, None]
            belief[known] = truth[known]
        accuracies.append(np.mean(belief.argmax(axis=1)[~known] == code[~known]))
    return float(np.mean(accuracies))


def shuffled(frame: pd.DataFrame, fixed: list[str]) -> pd.DataFrame:
    """The negative control: every column but the `fixed` ones in a random order of its own."""
    rng = np.random.default_rng(0)
    others = frame.columns.drop(fixed)
    return frame.assign(**{name: frame[name].array[rng.permutation(len(frame))] for name in others})

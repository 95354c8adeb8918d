"""The paper's claims beside the numbers of a run."""

from collections.abc import Iterator
from typing import NamedTuple

from caronfox.paper.setting import Numbers


class Claim(NamedTuple):
    """A quantity, what it should be, and what was measured."""

    quantity: str
    in_theory: str
    measured: str


def _growth(models: Numbers) -> Iterator[Claim]:
    for key, name, edges, degrees in (
        ("mgg", "mGG", "1, up to a log", "2"),
        ("gg", "GG", "4/3", "1.5"),
        ("barabasi_albert", "Barabasi-Albert", "1", "3"),
    ):
        model = models[key]
        yield Claim(f"{name}: edges as a power of nodes", edges, f"{model['edge_exponent']:.3f}")
        yield Claim(f"{name}: degree exponent", degrees, f"{model['degree_exponent']:.2f}")


def _theorems(found: Numbers) -> Iterator[Claim]:
    largest = f"eta = 1e{found['log10_eta'][-1]}"
    limit, ratio = found["edge_ratio_limit"], found["edge_ratio"][-1]
    yield Claim(f"Theorem 1: E / (N log N) at {largest}", f"{limit:.4f}", f"{ratio:.4f}")
    for j in (2, 3, 10):
        limit, share = 1 / (j * (j - 1)), found["share_beyond_degree_1"][str(j)][-1]
        yield Claim(f"Theorem 2: N_{j} / (N - N_1) at {largest}", f"{limit:.4f}", f"{share:.4f}")


def _recovery(found: Numbers) -> Iterator[Claim]:
    for name, parameter in found["parameters"].items():
        interval = f"{parameter['q025']:.4g} to {parameter['q975']:.4g}"
        yield Claim(f"Recovery: 95% interval of {name}", f"{parameter['true']:g}", interval)
    hubs, others = found["hubs"], found["others"]
    coverage = (hubs["covered"] + others["covered"]) / (hubs["nodes"] + others["nodes"])
    yield Claim("Recovery: weights within their intervals", "95%", f"{coverage:.1%}")


def _truncation(found: Numbers) -> Iterator[Claim]:
    expected = f"{found['expected']['degree_2']:,.0f}"
    graphs = {f"{graph['atoms']:,} atoms": graph for graph in found["size_biased"][-2:]}
    graphs["the exact method"] = found["exact"]
    for how, graph in graphs.items():
        yield Claim(f"Nodes of degree 2, by {how}", expected, f"{graph['degree_2']:,}")


def _held_out(numbers: Numbers) -> Iterator[Claim]:
    for key, name in ("figure3_simulated", "simulated graph"), ("figure3_data", "your data"):
        if key in numbers:
            yield Claim(f"Figure 3, {name}: KS distance", "small", f"{numbers[key]['ks']:.4f}")


def rows(numbers: Numbers) -> list[Claim]:
    """The table that `caronfox reproduce` prints."""
    return [
        *_growth(numbers["figure2"]["models"]),
        *_theorems(numbers["theorems"]),
        *_recovery(numbers["recovery"]),
        *_truncation(numbers["truncation"]),
        *_held_out(numbers),
    ]

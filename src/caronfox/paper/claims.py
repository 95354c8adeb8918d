"""The paper's claims beside the numbers of a run."""

from caronfox.paper.setting import Numbers


def _range(found: Numbers) -> str:
    return f"{found['q025']:.4g} to {found['q975']:.4g}"


def rows(numbers: Numbers) -> list[tuple[str, str, str]]:
    """Each row holds a quantity, what it should be, and what was measured."""
    models, theorems = numbers["figure2"]["models"], numbers["theorems"]
    far = f"eta = 1e{theorems['log10_eta'][-1]}"
    table = []
    for key, name, edges, degrees in (
        ("mgg", "mGG", "1, up to a log", "2"),
        ("gg", "GG", "4/3", "1.5"),
        ("barabasi_albert", "Barabasi-Albert", "1", "3"),
    ):
        model = models[key]
        table.append((f"{name}: edges as a power of nodes", edges, f"{model['edge_exponent']:.3f}"))
        table.append((f"{name}: degree exponent", degrees, f"{model['degree_exponent']:.2f}"))
    limit, ratio = theorems["edge_ratio_limit"], theorems["edge_ratio"][-1]
    table.append((f"Theorem 1: E / (N log N) at {far}", f"{limit:.4f}", f"{ratio:.4f}"))
    for j in (2, 3, 10):
        share = theorems["share_beyond_degree_1"][str(j)][-1]
        name = f"Theorem 2: N_{j} / (N - N_1) at {far}"
        table.append((name, f"{1 / (j * (j - 1)):.4f}", f"{share:.4f}"))

    recovery = numbers["recovery"]
    for name, found in recovery["parameters"].items():
        table.append((f"Recovery: 95% interval of {name}", f"{found['true']:g}", _range(found)))
    covered, nodes = (recovery["hubs"][k] + recovery["others"][k] for k in ("covered", "nodes"))
    table.append(("Recovery: weights within their intervals", "95%", f"{covered / nodes:.1%}"))

    expected = numbers["truncation"]["expected"]["degree_2"]
    for graph in *numbers["truncation"]["size_biased"][-2:], numbers["truncation"]["exact"]:
        how = f"{graph['atoms']:,} atoms" if "atoms" in graph else "the exact method"
        table.append((f"Nodes of degree 2, by {how}", f"{expected:,.0f}", f"{graph['degree_2']:,}"))
    for key, name in ("figure3_simulated", "simulated graph"), ("figure3_data", "your data"):
        if key in numbers:
            table.append((f"Figure 3, {name}: KS distance", "small", f"{numbers[key]['ks']:.4f}"))
    return table

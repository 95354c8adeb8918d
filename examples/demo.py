"""Draw a graph with known parameters, fit it, and set the truth beside the estimate.

Usage: python examples/demo.py FOLDER
"""

import argparse
from pathlib import Path

import caronfox as cf

TRUTH = {"beta": 1.0, "c": 1.0, "eta": 500.0}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    print("Drawing a graph. The first run also compiles, which takes a while.", flush=True)
    graph = cf.generate(cf.MixedGeneralizedGamma(**TRUTH), seed=1)
    cf.write_graph(graph, folder / "graph.txt")

    print(f"Fitting its {graph.n_nodes:,} nodes and {graph.n_edges:,} edges.\n", flush=True)
    fit = cf.fit(folder / "graph.txt", model="mgg", seed=1, out=folder / "fit.nc", progress=True)
    print(f"{'':6}{'truth':>8}{'estimate':>10}   95% interval")
    for name, truth in TRUTH.items():
        median, low, high = fit.summary().loc[name, ["median", "q025", "q975"]]
        print(f"{name:6}{truth:8.4g}{median:10.4g}   {low:.4g} to {high:.4g}")
    print("\nThe fit has converged." if fit.converged else "\nThe fit has not converged.")

    twin = fit.generate(scale=3, seed=2)
    cf.write_graph(twin, folder / "twin.txt")
    print(f"Its twin at scale 3 has {twin.n_nodes:,} nodes and {twin.n_edges:,} edges.", flush=True)

    cf.write_report(fit, folder / "report.html", progress=True)
    print(f"Open {folder / 'report.html'} in a browser.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where to write the graphs, fit and report")
    main(parser.parse_args().folder)

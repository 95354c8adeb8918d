"""`caronfox split`."""

from pathlib import Path

from caronfox.cli import output
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import SeedOptions


def split(
    file: GraphFile,
    /,
    *,
    train: Path,
    test: Path | None = None,
    p: float | None = None,
    share: float | None = None,
    running: SeedOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Split a network's nodes at random in two (p-sampling), and drop the edges between them.

    Args:
        file: The graph, or - for standard input.
        train: Write the p-sample to this file, whose extension picks the format.
        test: Write the graph on the other nodes to this file.
        p: The probability that a node goes to --train. By default it gets about 5% of the nodes,
            and more of a small graph.
        share: In place of --p, the share of the nodes that --train is expected to hold.
    """
    from caronfox.checks.split import check_size
    from caronfox.checks.split import split as divide
    from caronfox.io.write import check_graph_output, write_graph

    running = running or SeedOptions()
    check_size(p, share)
    check_graph_output(train, file)
    if test:
        check_graph_output(test, file, train)
    parts = divide(read(file, reading), p=p, share=share, seed=running.seed)
    record = dict(parts[0].info["split"])
    rows = []
    for name, part, path in zip(("train", "test"), parts, (train, test), strict=True):
        if path:
            write_graph(part, path)
        record[name] = {"nodes": part.n_nodes, "edges": part.n_edges}
        rows.append((name, part.n_nodes, part.n_edges))
    for part, path in zip(parts, (train, test), strict=True):
        if path and not part.n_edges:
            output.note(f"warning: {path} has no edge; try another --p or --seed")
    if running.json:
        output.print_json(record)
    else:
        print(f"split at p = {record['p']:.4g} (seed {record['seed']})")
        output.print_table([("", "nodes", "arcs" if parts[0].directed else "edges"), *rows])

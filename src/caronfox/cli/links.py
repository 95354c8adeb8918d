"""`caronfox links`."""

from pathlib import Path

from caronfox.cli import output
from caronfox.cli.model import ModelOptions
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import ThreadOptions

_SHOWN = 20  # Without --out or --node, only this many of the likeliest links are printed.


def _shown(label: object) -> str:
    """A label from the user's file, which must not steer the terminal."""
    return str(label) if str(label).isprintable() else repr(label)


def links(
    file: GraphFile,
    /,
    *,
    top: int = 10,
    node: list[str] | None = None,
    out: Path | None = None,
    running: ThreadOptions | None = None,
    model: ModelOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """List each node's likeliest missing edges.

    Args:
        file: A saved fit, or else a graph or - for standard input, to fit with communities.
        top: How many to list for each node.
        node: List them for this node only. May be repeated.
        out: Write them all to this CSV or Parquet file.
    """
    from caronfox._core import validate
    from caronfox.fits.fitting import as_fit
    from caronfox.io.writing.tables import check_table_output, write_table

    running = running or ThreadOptions()
    validate.count("--top", top)
    if out:
        check_table_output(out, file)
    fit = as_fit(
        file,
        customised=model not in (None, ModelOptions()) or reading not in (None, ReadOptions()),
        read=lambda path: read(path, reading),
        model=(model or ModelOptions()).resolve(),
        overlapping=True,
        progress=True,
        **running.keywords(),
    )
    table = fit.likely_links(top=top, nodes=node, threads=running.threads)
    if out:
        write_table(table, out)
    if running.json:
        listed = {"out": str(out)} if out else {"links": table.to_dict("records")}
        output.print_json({"count": len(table), "seed": fit.settings["seed"]} | listed)
    elif out:
        print(f"wrote {len(table):,} likely links to {out}")
    else:
        shown = table
        if not node:  # Both of its nodes may list a pair.
            shown = table.nlargest(2 * _SHOWN, "probability")
            pairs = shown[["label", "partner"]].apply(frozenset, axis=1, result_type="reduce")
            shown = shown[~pairs.duplicated()][:_SHOWN]
        rows = zip(shown["label"], shown["partner"], shown["probability"], strict=True)
        cells = [(_shown(u), _shown(v), p) for u, v, p in rows]
        output.print_table([("node", "partner", "probability"), *cells])
        if not node:
            output.note(f"these are the likeliest of {len(table):,}; --out writes them all")

"""`caronfox report`."""

from pathlib import Path

from caronfox.cli import output
from caronfox.cli.fit_table import print_choice
from caronfox.cli.model import ModelOptions
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.cli.running import ThreadOptions


def report(
    file: GraphFile,
    /,
    *,
    out: Path,
    graphs: int | None = None,
    structure: bool = False,
    overlapping: bool = False,
    running: ThreadOptions | None = None,
    model: ModelOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Write one HTML page that says, in plain words, how well a model fits a network.

    Args:
        file: A saved fit, whose seed is then the default; or a graph to fit first, or - for a
            graph on standard input.
        out: The page to write, such as report.html.
        graphs: How many draws to compare with. By default 200, and fewer for a large graph.
        structure: Also fit communities, triangles and mixing, for twins to compare with.
        overlapping: Also fit overlapping communities, and show them.
    """
    from caronfox.fits.fit import posterior_of
    from caronfox.fits.fitting import as_fit
    from caronfox.report.page import check_request, write_page

    running = running or ThreadOptions()
    check_request(out, file, graphs, running.threads)
    fit = as_fit(
        file,
        customised=bool(model or reading or structure or overlapping),
        read=lambda path: read(path, reading),
        model=(model or ModelOptions()).resolve(),
        structure=structure,
        overlapping=overlapping,
        progress=True,
        **running.keywords(),
    )
    verdict = write_page(fit, out, graphs=graphs, progress=True, **running.keywords())
    if running.json:
        record = {"verdict": verdict.headline, "degrees": verdict.grade, "ks": verdict.ks}
        record |= {"model": fit.model.name, "converged": fit.converged, "warnings": fit.warnings}
        seed = fit.settings["seed"] if running.seed is None else running.seed
        output.print_json(record | {"choice": fit.choice, "seed": seed})
    else:
        print(verdict.headline, *verdict.sentences, sep="\n")
        print_choice(posterior_of(fit))
    output.note(f"wrote {out}")

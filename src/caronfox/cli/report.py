"""`caronfox report`."""

from pathlib import Path

from caronfox.cli import output
from caronfox.cli.model import ModelOptions
from caronfox.cli.reading import GraphFile, ReadOptions, read
from caronfox.errors import CaronFoxError


def report(
    file: GraphFile,
    /,
    *,
    out: Path,
    seed: int | None = None,
    graphs: int | None = None,
    threads: int | None = None,
    json: bool = False,
    model: ModelOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Write one HTML page that says, in plain words, how well a model fits a network.

    Args:
        file: A saved fit, or a graph to fit first, or - for a graph on standard input.
        out: The page to write, such as report.html.
        seed: Fixes the page. By default it is the fit's own.
        graphs: How many twins to compare with. By default 200, and fewer for a large graph.
        threads: How many to use; by default, one for each core.
        json: Print one JSON object.
    """
    from caronfox.fits.fitting import fit as infer
    from caronfox.fits.saved import is_saved_fit, load_fit
    from caronfox.report.page import check_request, write_page

    check_request(out, file, graphs, threads)
    if is_saved_fit(file):
        if model or reading:
            raise CaronFoxError(
                f"{file} is a saved fit, so the options for the model and for reading do not "
                "apply; leave them out, or name the graph's own file"
            )
        fit = load_fit(file)
    else:
        resolved = (model or ModelOptions()).resolve()
        fit = infer(read(file, reading), model=resolved, seed=seed, threads=threads, progress=True)
        if fit.settings["interrupted"]:
            raise KeyboardInterrupt
    verdict = write_page(fit, out, seed=seed, graphs=graphs, threads=threads, progress=True)
    if json:
        record = {"verdict": verdict.headline, "degrees": verdict.grade, "ks": verdict.ks}
        record |= {"model": fit.model.name, "converged": fit.converged, "warnings": fit.warnings}
        output.print_json(record | {"seed": fit.settings["seed"] if seed is None else seed})
    else:
        print(verdict.headline, *verdict.sentences, sep="\n")
    output.note(f"wrote {out}")

"""`write_report`: from a fit or a graph to one HTML page."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from caronfox._core import seeds, validate
from caronfox._core.atomic import atomic_path, check_page
from caronfox._core.progress import progress_bar
from caronfox._core.types import StrPath
from caronfox._core.workers import thread_count, workers
from caronfox._version import __version__
from caronfox.errors import CaronFoxError, CaronFoxWarning, TooLargeError
from caronfox.fits.display import parameters
from caronfox.fits.display.html import render
from caronfox.fits.fit import Fit, posterior_of
from caronfox.fits.fitting import as_fit
from caronfox.inference import diagnostics
from caronfox.inference.misfit import misfits_of, warn_of
from caronfox.models.model import AUTO, Model
from caronfox.models.two_mode_space import side_models
from caronfox.prediction.forecast import Forecast, forecast, wanted_size
from caronfox.prediction.predictive import Prediction, side_by_side, view_names
from caronfox.report import drawing, evidence, gaps, overlapping
from caronfox.report.files import image
from caronfox.report.verdict import LEAST_DRAWS, Verdict, judge
from caronfox.structure.statistics import Measured

_TOP_NODES = 12  # How many the page lists.
_SCALES = (1, 10)  # Those that the page forecasts; 1 only for a fit to a p-sample.


def check_request(path: StrPath, source: object, graphs: int | None, threads: int | None) -> None:
    """Refuse bad options before any work is done."""
    check_page(path, source)
    thread_count(threads)
    if graphs is not None:
        validate.count("graphs", graphs, least=LEAST_DRAWS)


@contextmanager
def _noting(said: list[str]) -> Iterator[None]:
    """Add the library's warnings to `said`, for the page, and then pass them on."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CaronFoxWarning)
        yield
    for item in caught:
        if item.category is CaronFoxWarning:
            if str(item.message) in said:
                continue
            said.append(str(item.message))
        warnings.warn_explicit(item.message, item.category, item.filename, item.lineno)


def _growth(fit: Fit, verdict: Verdict) -> list[Forecast]:
    """A forecast for each larger scale, or none if its intervals would mean nothing."""
    if not fit.converged or verdict.grade == "unknown":
        return []
    try:
        return [
            forecast(posterior_of(fit), *wanted_size(scale, None, None, None), False)
            for scale in _SCALES
            if scale > fit.settings["sample"]
        ]
    except CaronFoxError:  # With beta fixed at 0, say, the expected size is infinite.
        return []


def _pictures(
    fit: Fit, prediction: Prediction | None, own: Measured, draws: list[Measured], seed: int
) -> dict[str, Any]:
    posterior = posterior_of(fit)
    nodes = evidence.top_nodes(posterior, _TOP_NODES)
    curves = own.by_degree, [draw.by_degree for draw in draws]
    images = {
        "clustering": image(drawing.clustering, *curves),
        "neighbours": image(drawing.neighbour_degrees, *curves),
        "growth": image(drawing.growth, *evidence.growth(posterior, _SCALES[-1], seed)),
        "top_nodes": image(drawing.top_nodes, nodes, height=1 + 0.27 * len(nodes)),
    }
    sides = side_by_side(fit.graph, prediction) if prediction else [(fit.graph.degrees, None)]
    views = view_names(prediction) if prediction else [""]
    names = [f"observed, {view}" if view else "observed" for view in views]
    degrees = [
        (image(drawing.degrees, *side, name), image(drawing.survival, *side, name))
        for side, name in zip(sides, names, strict=True)
    ]
    traces = {
        name: image(drawing.trace, fit.draws[name], name, height=2)
        for name in parameters.traced(posterior)
    }
    return {"images": images, "degrees": degrees, "traces": traces, "nodes": nodes}


def write_page(
    fit: Fit,
    path: StrPath,
    *,
    seed: seeds.Seed,
    graphs: int | None,
    threads: int | None,
    progress: bool,
) -> Verdict:
    """Compare a fit with its draws, write the page, and return what it says first."""
    seed = seeds.resolve(fit.settings["seed"] if seed is None else seed)
    posterior, said = posterior_of(fit), list(fit.warnings)
    warn_of(misfits_of(posterior))
    with _noting(said), workers(threads) as pool, progress_bar(progress) as report:
        try:
            prediction = evidence.draws(posterior, graphs, seed, pool, report)
        except TooLargeError:
            prediction = None
        structures = evidence.draw_structures(posterior, seed, pool, report) if prediction else []
        twin = evidence.twin_structure(posterior, seed)
    sizes = gaps.size_gaps(fit.graph, prediction) if prediction else []
    own = evidence.structure_of(fit.graph, posterior.communities, seed)
    shape = gaps.structure_gaps(own, structures)
    verdict = judge(posterior, prediction, sizes, shape)
    page = render(
        "caronfox.report",
        "page.html",
        posterior,
        verdict=verdict,
        blended=any(model.name == "blend" for model in side_models(fit.model)),
        warnings=said,
        sizes=sizes,
        structure=shape,
        twin=twin and gaps.structure_gaps(own, [twin]),
        growth=_growth(fit, verdict),
        draws=len(prediction.nodes) if prediction else 0,
        structure_draws=len(structures),
        structured=posterior.communities is not None,
        overlapping=overlapping.section(posterior, image),
        estimated=own.estimated,
        most_community_edges=evidence.MOST_COMMUNITY_EDGES,
        convergence=parameters.convergence(posterior),
        most_rhat=diagnostics.MOST_RHAT,
        least_ess=diagnostics.LEAST_ESS,
        seed=seed,
        version=__version__,
        **_pictures(fit, prediction, own, structures, seed),
    )
    with atomic_path(path) as scratch:
        scratch.write_bytes(page.encode())
    return verdict


def write_report(
    source: Any,
    path: StrPath,
    *,
    model: str | Model | None = None,
    structure: bool = False,
    two_mode: bool | None = None,
    directed: bool | None = None,
    graphs: int | None = None,
    seed: seeds.Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> Fit:
    """Write one self-contained HTML page on how well a model fits. Returns the fit.

    Args:
        source: A `Fit`, the path of a saved one, or a graph to fit: whatever `as_graph` takes.
        path: The page.
        model: What to fit to a graph, as for `fit`. By default "auto".
        structure: As for `fit`. The page then compares the structure with structured twins'.
        two_mode: As for `fit`.
        directed: As for `fit`.
        graphs: How many predictive graphs to draw. By default 200, and fewer for a large graph.
        seed: Fixes the page, to the byte. By default it is the fit's own.
        threads: How many to use; by default, one for each core.
        progress: Show a progress bar.
    """
    check_request(path, source, graphs, threads)
    fit = as_fit(
        source,
        customised=structure or (model, two_mode, directed) != (None, None, None),
        model=model or AUTO,
        structure=structure,
        two_mode=two_mode,
        directed=directed,
        seed=seed,
        threads=threads,
        progress=progress,
    )
    write_page(fit, path, seed=seed, graphs=graphs, threads=threads, progress=progress)
    return fit

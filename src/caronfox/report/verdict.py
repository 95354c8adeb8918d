"""The few sentences that open the report, and what to try next."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Ints
from caronfox.fits.display import words
from caronfox.graph import Graph
from caronfox.inference.misfit import FEW_EDGES, FEW_NODES, blends_were_tried, is_starlike
from caronfox.inference.nearness import CLOSE_KS, Figure, Nearness
from caronfox.inference.posterior import Posterior
from caronfox.prediction.predictive import Prediction, side_by_side, view_names
from caronfox.report.evidence import largest_degrees, own_distances
from caronfox.report.gaps import Gap, faults

_ROUGH = 0.1  # The highest ks that earns this grade.
LEAST_DRAWS = 5  # Fewer cannot show how large a ks chance gives.
_WORSENING = ("match", "close", "unknown", "rough", "poor")

_HEADLINES = {
    "match": "The model matches this network's degrees",
    "close": "The model follows this network's degrees closely",
    "rough": "The model follows this network's degrees only roughly",
    "poor": "The model does not fit this network's degrees",
    "unknown": "There is too little evidence to tell whether the model fits",
}


class Verdict(NamedTuple):
    """`grade` is that of the degrees alone. `tone` is good, mixed or bad, all things considered."""

    grade: str
    ks: float
    tone: str
    headline: str
    sentences: list[str]
    advice: list[str]


def _two(value: float) -> str:
    """To two significant digits."""
    return np.format_float_positional(value, precision=2, fractional=False, trim="-")


def _is_far_in_size(prediction: Prediction, degrees: Ints, graph: Graph) -> bool:
    """Whether the draws' nodes, edges or top hub are far off, which ks hardly shows."""
    seen = len(degrees), graph.n_edges, int(degrees.max())
    drawn = prediction.nodes, prediction.edges, largest_degrees(prediction)
    return bool(Nearness(0.0, *map(Figure.among, seen, drawn)).faults())


def _degrees(
    prediction: Prediction | None, ks: float, degrees: Ints, graph: Graph
) -> tuple[str, str]:
    nodes = len(degrees)
    if prediction is None:
        return "unknown", (
            "No draw could be made to compare with: the network does not "
            "bound the weights, or memory is short."
        )
    if np.median(prediction.edges) == 0 and nodes >= FEW_NODES:
        return "poor", "Most of the draws have no edge at all."
    own = own_distances(prediction)
    said = (
        f"The distance between the draws' degrees and the network's is ks = {_two(ks)}: the share "
        f"of nodes up to any degree is off by {_two(100 * ks)} in 100 at worst."
    )
    if len(own) < LEAST_DRAWS:
        return "unknown", f"{said} There are too few draws to say how much of that is chance."
    chance = float(np.quantile(own, 0.95))
    said += (
        f" Tested in the same way, 19 in 20 of the draws themselves score {_two(chance)} or less"
    )
    far = nodes >= FEW_NODES and _is_far_in_size(prediction, degrees, graph)
    if far and ks <= max(chance, _ROUGH):
        return "poor", f"{said}. But ks hardly counts the hubs, or the network's size."
    if ks > chance:
        grade = "close" if ks <= CLOSE_KS else "rough" if ks <= _ROUGH else "poor"
        gap = "small, but more than chance" if grade == "close" else "more than chance"
        return grade, f"{said}, so the gap is {gap}."
    if chance > _ROUGH or nodes < FEW_NODES or is_starlike(graph):
        return "unknown", f"{said}: the gap is within chance, but a poor model could pass too."
    if ks > CLOSE_KS:
        return "match", f"{said}, so draws differ too much to tell this gap from chance."
    return "match", f"{said}, so the gap is within chance."


def _worst_side(graph: Graph, prediction: Prediction | None) -> tuple[float, str, str]:
    """The ks, the grade and its reason. Of two sides or directions, the worse counts."""
    if prediction is None:
        return math.nan, *_degrees(None, math.nan, graph.degrees, graph)
    found = []
    for degrees, drawn in side_by_side(graph, prediction):
        ks = drawn.ks(degrees)
        found.append((ks, *_degrees(drawn, ks, degrees, graph)))
    if len(found) == 1:
        return found[0]
    side = max((0, 1), key=lambda s: (_WORSENING.index(found[s][1]), found[s][0]))
    (ks, grade, reason), other = found[side], _two(found[1 - side][0])
    better, worse = (view_names(prediction)[view] for view in (1 - side, side))
    fares = "no better" if other == _two(ks) else "worse"
    return ks, grade, f"{better.capitalize()} has ks = {other}, and {worse} fares {fares}. {reason}"


def _trust(posterior: Posterior) -> str:
    stopped = "The fit was interrupted. " if posterior.settings["interrupted"] else ""
    if not posterior.converged:
        return f"{stopped}The computation has not settled, so do not rely on the intervals."
    if posterior.warnings:
        return f"{stopped}The computation converged, but read the warnings below."
    return "The computation converged, with no warnings."


def _advice(
    posterior: Posterior, grade: str, sizes: list[str], structure: list[str]
) -> Iterator[str]:
    if posterior.settings["interrupted"]:
        yield "Finish the fit: repeat the `caronfox fit` command with `--resume`."
    elif not posterior.converged:
        yield "Fit again for longer: leave out `--draws`, or raise `--max-draws`."
    if is_starlike(posterior.graph) and posterior.graph.n_nodes >= FEW_NODES:
        yield "One node holds most of the edges. Fit the network without it."
    elif grade == "unknown" and posterior.graph.n_edges < FEW_EDGES:
        yield "Use a larger network, or add what you know with `--prior` or `--fix`."
    elif grade == "unknown":
        yield "Try another `--model`, or add what you know with `--prior` or `--fix`."
    elif grade in ("rough", "poor") or sizes:
        if posterior.model.fixed or posterior.model.priors:
            yield "Fit again without `--fix` and `--prior`, which may be holding the model back."
        if blends_were_tried(posterior):
            yield "Try more `--components`. If that fails, no model here suits this network."
        else:
            yield "Fit with `--model blend`, which can follow more shapes of degree distribution."
    if grade != "unknown":
        yield (
            "This page tests the model on the network that it was fitted to. `caronfox compare` "
            "tests each model on nodes that it has not seen."
        )
    if structure and posterior.communities is None:
        yield "For communities, triangles and mixing too, use `caronfox twin`, and its `--report`."
    if structure:
        yield "If your use depends on what the draws get wrong, test on the real network as well."
    if posterior.converged and grade in ("match", "close"):
        yield "Draw a network of any size with `caronfox generate --from FIT.nc`."


def judge(
    posterior: Posterior,
    prediction: Prediction | None,
    sizes: Sequence[Gap],
    structure: Sequence[Gap],
) -> Verdict:
    """Weigh the distance between the degrees, the other gaps, and the state of the chains."""
    ks, grade, distance = _worst_side(posterior.graph, prediction)
    in_size, in_structure = faults(sizes), faults(structure)
    headline, sentences = _HEADLINES[grade], [distance]
    if in_size:
        sentences[0] += f" The draws have {words.listed(in_size)}."
    if in_structure:
        sentences.append(f"Beyond the degrees, the draws have {words.listed(in_structure)}.")
    elif grade != "unknown":
        sentences.append("The measures of structure show no large gap.")
    if grade in ("match", "close") and (in_size or in_structure):
        headline += f", but its draws have {words.listed(in_size or ['a different structure'])}"
    if posterior.converged:
        sentences.append(_trust(posterior))
    else:
        headline = "The fit has not converged, so its results are provisional"
        sentences[:0] = [_trust(posterior), f"As it stands: {_HEADLINES[grade].lower()}."]
    doubts = in_size or in_structure or posterior.warnings or grade not in ("match", "close")
    tone = "bad" if grade == "poor" or not posterior.converged else "mixed" if doubts else "good"
    advice = list(_advice(posterior, grade, in_size, in_structure))
    return Verdict(grade, ks, tone, f"{headline}.", sentences, advice)

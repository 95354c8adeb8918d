"""A fit's model, parameters and chains, in plain words."""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.words import plural
from caronfox.fits.display import words
from caronfox.inference import diagnostics
from caronfox.inference.posterior import Posterior
from caronfox.measures import FAMILIES
from caronfox.measures.base import Family, title_of
from caronfox.models.model import Model
from caronfox.models.two_mode_space import side_models

_MEANINGS = {  # Of what belongs to no one family.
    "out_share": "The share of all link ends that only go out.",
    "in_share": "The share that only come in.",
    "mutual_share": "The share that go both ways.",
    "eta": "Size. Scale 2 doubles it, for about four times the edges.",
}
_CANDIDATES = {"mgg": "the mGG", "gg": "the GG", "blend": "the best blend"}
_MOST_TRACES = 4


class Estimate(NamedTuple):
    """One parameter as text. A fixed one has no `interval`."""

    name: str
    meaning: str
    median: str
    interval: str


class Diagnostic(NamedTuple):
    """One quantity that convergence is judged on, as text."""

    name: str
    rhat: str
    ess: str
    converged: bool


def _one_name(model: Model) -> str:
    if model.name != "blend":
        return f"the {title_of(FAMILIES[model.name])} model"
    parts = model.components or ()
    return f"a blend of {plural(len(parts), 'component')} ({' + '.join(parts)})"


def model_name(posterior: Posterior) -> str:
    """Such as "a blend of 3 components (gg + gg + gg)"."""
    names = [_one_name(model) for model in side_models(posterior.model)]
    return "{} for side 0 and {} for side 1".format(*names) if posterior.two_mode else names[0]


def _standing(name: str, log_bayes_factor: float, ks: float | None) -> str:
    side = "ahead, which is too little" if log_bayes_factor > 0 else "behind"
    text = f"{_CANDIDATES[name]} is {words.number(abs(log_bayes_factor))} {side}"
    return text if ks is None else f"{text} (ks {ks:.3f})"


def choice_in_words(posterior: Posterior) -> str:
    """How the mGG and the other candidates fared, or nothing if the user named the model."""
    if not posterior.choice:
        return ""
    others = {name: row for name, row in posterior.choice.items() if row["log_bayes_factor"]}
    opening = "the evidence chose this model" if "mgg" in others else "the evidence chose the mGG"
    standings = [_standing(name, **row) for name, row in others.items()]
    return f"{opening}; in log evidence, {words.listed(standings)}"


def _meaning(family: type[Family], name: str) -> str:
    """What the family's own file says of a parameter."""
    for parameter in family.shape:
        if parameter.name == name:
            about = parameter.help or f"a parameter of the {title_of(family)} model"
            return parameter.meaning or f"{about[0].upper()}{about[1:]}."
    return _MEANINGS[name]


def estimates(posterior: Posterior) -> list[Estimate]:
    """Each parameter's median and 95% interval. A meaning is given the first time only."""
    found: list[Estimate] = []
    for part in posterior.space.components:
        for own in (*part.reported, "eta"):
            name, fixed = own + part.suffix, own in part.fixed
            table = posterior.table[name]
            if own == "eta":  # It may overflow, where its log does not.
                fixed = part.log_size is not None and (part.size != "mass" or not part.free)
                table = posterior.table[f"log_{name}"]
            text = words.from_log if own == "eta" else words.number
            interval = "" if fixed else f"{text(table['q025'])} to {text(table['q975'])}"
            meaning = _meaning(part.family, own)
            if meaning in (earlier.meaning for earlier in found):
                meaning = ""
            found.append(Estimate(name, meaning, text(table["median"]), interval))
    for name in posterior.share_draws:
        median, low, high = (
            words.number(posterior.table[name][k]) for k in ("median", "q025", "q975")
        )
        found.append(Estimate(name, _MEANINGS[name], median, f"{low} to {high}"))
    return found


def _monitored(posterior: Posterior) -> list[str]:
    parts = posterior.space.components
    names = [name for name in posterior.draws if name not in posterior.parameter_names]
    names = [name for name in names if not name.startswith("w_star")]
    if not np.ptp(posterior.draws["links"]):
        names.remove("links")
    # The parameters themselves are monitored on a side that has one component.
    sizes = [len(model.components or ()) for model in side_models(posterior.model)]
    alone = [part for part, size in zip(parts, np.repeat(sizes, sizes), strict=True) if size == 1]
    return [name + part.suffix for part in alone for name in part.names] + names


def convergence(posterior: Posterior) -> list[Diagnostic]:
    """R-hat and bulk ESS of everything that is monitored."""

    def text(value: float, style: str) -> str:
        return format(value, style) if math.isfinite(value) else "undefined"

    return [
        Diagnostic(
            name,
            text(posterior.table[name]["rhat"], ".3f"),
            text(posterior.table[name]["ess_bulk"], ",.0f"),
            diagnostics.has_converged(posterior.draws[name]),
        )
        for name in _monitored(posterior)
    ]


def traced(posterior: Posterior) -> list[str]:
    """A few of the monitored quantities, evenly spread, and the one with the worst R-hat."""
    names = _monitored(posterior)
    worst = max(names, key=lambda name: np.nan_to_num(posterior.table[name]["rhat"], nan=np.inf))
    others = [name for name in names if name not in (worst, "links")]
    places = np.linspace(0, len(others) - 1, min(len(others), _MOST_TRACES - 1)).round()
    return sorted({worst, *(others[int(place)] for place in places)}, key=names.index)

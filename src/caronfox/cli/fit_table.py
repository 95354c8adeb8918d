"""What the commands print of a fit: how its model was chosen, its table, and its priors."""

from typing import TYPE_CHECKING

from caronfox.cli import output

if TYPE_CHECKING:
    from caronfox.inference.posterior import Posterior

Row = tuple[str, float, float, float, float, float]

_HEADINGS = ("median", "2.5%", "97.5%", "R-hat", "ESS")
_MOST_ETA = 1e15  # An η whose interval passes this, or 1 over it, is shown by its log alone.
_SUMS = {  # What a blend's table leads with, by the name of its log.
    "log_nodes": "nodes",
    "log_degree_1": "with 1 link",
    "log_degree_2": "with 2 links",
    "log_degree_8": "with 8 links",
    "log_degree_64": "with 64 links",
}


def _row(name: str, row: dict[str, float]) -> Row:
    return name, row["median"], row["q025"], row["q975"], row["rhat"], row["ess_bulk"] // 1


def _sums(posterior: "Posterior") -> list[Row]:
    """About how many nodes all the components give together, which is what the data pin down."""
    import numpy as np

    from caronfox.models.two_mode_space import SUFFIXES

    prefixes = {"": ""} | {suffix: f"side {side}: " for side, suffix in enumerate(SUFFIXES)}
    rows = []
    for suffix, prefix in prefixes.items():
        for name, text in _SUMS.items():
            if row := posterior.table.get(name + suffix):
                counts = {key: np.exp(row[key]) for key in ("median", "q025", "q975")}
                rows.append(_row(prefix + text, row | counts))
    return rows


def _is_readable(name: str, row: dict[str, float]) -> bool:
    return not name.startswith("eta") or 1 / _MOST_ETA < row["q025"] <= row["q975"] < _MOST_ETA


def print_choice(posterior: "Posterior") -> None:
    """Print how the mGG and the other candidates fared, if the evidence chose the model."""
    from caronfox.fits.display.parameters import choice_in_words

    if text := choice_in_words(posterior):
        print(text)


def print_estimates(posterior: "Posterior") -> None:
    """Print a blend's sums, then each parameter, and then every prior as it was understood."""
    from caronfox.models.prior_words import prior_lines

    names = *posterior.parameter_names, *posterior.share_draws
    table = posterior.table
    rows = [_row(name, table[name]) for name in names if _is_readable(name, table[name])]
    if sums := _sums(posterior):
        output.print_table(
            [
                ("all components", *_HEADINGS),
                *sums,
                ("",) * 6,
                ("each component", *_HEADINGS),
                *rows,
            ]
        )
    else:
        output.print_table([("", *_HEADINGS), *rows])
    for line in prior_lines(posterior.space):
        print(f"prior: {line}")

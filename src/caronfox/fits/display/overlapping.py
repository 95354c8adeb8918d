"""A fit's overlapping communities and their chains, in plain words."""

from caronfox.inference.overlap import Overlap
from caronfox.inference.posterior import Posterior

_AGREEING = 1.1  # Under this R-hat, chains as short as the communities' cannot be told apart.


def chains_in_words(posterior: Posterior, overlap: Overlap) -> str:
    """Whether the communities' chains agree, on figures that ignore their labels."""
    rhats = [posterior.table[name]["rhat"] for name in overlap.traces]
    worst = max((rhat for rhat in rhats if rhat > 0), default=1.0)  # A constant has NaN.
    if worst <= _AGREEING:
        return f"their chains agree (R-hat {worst:.2f})"
    return (
        f"their chains have not mixed (R-hat {worst:.2f}), as is usual with many: probabilities "
        "average over the chains, and the shares' sds include their differences"
    )


def overlap_in_words(posterior: Posterior) -> str:
    """Two lines on the communities, or nothing if the fit has none."""
    if not (overlap := posterior.overlap):
        return ""
    count, alpha = (
        posterior.table[n]["median"] for n in ("effective_communities", "concentration")
    )
    return (
        f"overlapping communities: in effect {count:.3g} of {overlap.alpha.shape[1]}, with a "
        f"concentration of {alpha:.2g} (under 1, most nodes keep to one)\n"
        + chains_in_words(posterior, overlap)
    )

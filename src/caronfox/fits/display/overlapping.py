"""A fit's overlapping communities and their chains, in plain words."""

from caronfox.inference.overlap import Overlap
from caronfox.inference.posterior import Posterior


def chains_in_words(overlap: Overlap) -> str:
    """Whether the communities' chains agree, on figures that ignore their labels."""
    if overlap.mixed:
        return f"their chains agree (R-hat {overlap.rhat:.2f})"
    return (
        f"their chains have not mixed (R-hat {overlap.rhat:.2f}): probabilities average over the "
        "chains, and the shares' sds include their differences"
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
        + chains_in_words(overlap)
    )

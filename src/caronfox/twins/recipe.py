"""`Recipe`: all that twins are made from, be it a graph, a fit or a shared model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from caronfox.errors import CaronFoxError
from caronfox.graph import Graph
from caronfox.inference.misfit import misfits_of, warn_of
from caronfox.inference.posterior import Posterior
from caronfox.models.wiring import AnyMeasure
from caronfox.prediction.regroup import with_communities
from caronfox.sampling.generate import generate
from caronfox.structure.communities import communities_of
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wish import Wish


@dataclass(frozen=True)
class Recipe:
    """A measure and a profile, each worked out only if it is asked for.

    Attributes:
        measure: Gives the posterior draw that a seed picks, or for None the central one.
        profile: Gives the graph's profile: with its structure, or else at least its degrees.
        structured: Whether twins have structure unless they are asked not to.
        sample: The p with which the graph was sampled. The measures are for the whole.
        misfits: Gives what is to be said if the measure's draws are far from the graph.
        regroup: Links a draw again, by a seed, within the fit's overlapping communities, if any.
    """

    measure: Callable[[int | None], AnyMeasure]
    profile: Callable[[bool], Profile]
    structured: bool
    sample: float = 1.0
    misfits: Callable[[], list[str]] = list
    regroup: Callable[[Graph, int], Graph] | None = None

    @classmethod
    def of(cls, posterior: Posterior) -> "Recipe":
        """The recipe of a fit."""
        graph, known = posterior.graph, posterior.communities

        @cache
        def profile(structure: bool) -> Profile:
            if not structure:
                return profile_of(graph, None, two_mode=posterior.two_mode)
            found = communities_of(graph, posterior.settings["seed"]) if known is None else known
            return profile_of(graph, found, two_mode=posterior.two_mode)

        return cls(
            posterior.pick_measure,
            profile,
            structured=known is not None,
            sample=posterior.sample,
            misfits=partial(misfits_of, posterior),
            regroup=partial(with_communities, posterior) if posterior.overlap else None,
        )

    @classmethod
    def of_measure(cls, measure: AnyMeasure, seed: int) -> "Recipe":
        """The recipe of a measure, for which one of its draws stands as the observed graph."""

        def profile(structure: bool) -> Profile:
            if structure:
                raise CaronFoxError("structure is learnt from a graph; give --from a fit")
            return profile_of(generate(measure, seed=seed), None, two_mode=True)

        return cls(lambda _: measure, profile, structured=False)

    def is_structured(self, wish: Wish) -> bool:
        """Whether the graph that is wished for has structure.

        Only a draw can have overlapping communities. A twin of such a fit has structure instead.
        """
        by_default = self.structured or bool(self.regroup and not wish.is_draw(structured=False))
        return by_default if wish.structure is None else bool(wish.structure)

    def used_measure(self, seed: int | None) -> AnyMeasure:
        """`measure`, with a warning if it is far from the graph."""
        warn_of(self.misfits())
        return self.measure(seed)

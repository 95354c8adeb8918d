"""`Wish`: the twin, or the draw, that a user asks for."""

from dataclasses import dataclass
from typing import Any

from caronfox._core import validate
from caronfox.errors import CaronFoxError
from caronfox.models import wiring
from caronfox.models.expectations import expect, resize
from caronfox.models.typical import warn_if_size_varies
from caronfox.models.wiring import AnyMeasure

NODES_ALONE = "nodes says how many a grown twin has; give times or edges with it"


@dataclass(frozen=True, kw_only=True)
class Wish:
    """A size, whose degrees to take, and whether to have structure, as in `Fit.generate`."""

    times: float | None = None
    copies: int | None = None
    scale: Any = None
    edges: float | None = None
    nodes: float | None = None
    degrees: str | None = None
    structure: bool | None = None

    def __post_init__(self) -> None:
        sizes = "times", "copies", "scale", "edges"
        given = [name for name in sizes if getattr(self, name) is not None]
        if len(given) > 1:
            raise CaronFoxError(f"give only one of {given[0]} and {given[1]}")
        if self.nodes is not None and given in (["copies"], ["scale"]):
            raise CaronFoxError(f"give only one of {given[0]} and nodes")
        if self.nodes is not None and not given and self.degrees == "observed":
            raise CaronFoxError(NODES_ALONE)
        for name in "times", "edges", "nodes":
            if getattr(self, name) is not None:
                validate.positive(name, getattr(self, name))
        if self.copies is not None:
            validate.count("copies", self.copies)
        if self.degrees not in (None, "observed", "model"):
            raise CaronFoxError(f"degrees must be observed or model, not {self.degrees}")

    @property
    def is_growth(self) -> bool:
        """Whether the size is that of the graph itself, grown. Alone, `edges` is a population's."""
        as_grown = self.nodes is not None or self.degrees == "observed"
        return self.times is not None or (self.edges is not None and as_grown)

    @property
    def is_population(self) -> bool:
        """Whether the size is that of a population, as a change of η gives it."""
        sizes = self.scale, self.nodes, self.edges
        return not self.is_growth and any(size is not None for size in sizes)

    def is_draw(self, structured: bool) -> bool:
        """Whether a draw from the measure is all that is wanted, so that no profile is wired."""
        if structured or self.copies is not None or self.degrees == "observed":
            return False
        return not self.is_growth or (self.degrees == "model" and self.nodes is None)

    def sized(self, measure: AnyMeasure, sample: float, *, loops: bool = False) -> AnyMeasure:
        """The measure at the size that is asked for. `times` counts from its p-`sample`."""
        nodes, edges = self.nodes, self.edges
        if self.times is not None:
            edges = self.times * expect(measure.scaled(sample), max_degree=1, loops=loops).edges
        if nodes is not None or edges is not None:
            measure = resize(measure, nodes=nodes, edges=edges, loops=loops)
            warn_if_size_varies(measure)
        return measure if self.scale is None else wiring.scaled(measure, self.scale)

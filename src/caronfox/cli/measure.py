"""The flags that name a measure: MODEL in the commands' usage."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from caronfox.errors import CaronFoxError

if TYPE_CHECKING:
    from caronfox.measures.base import Measure

_PARAMETERS = ("beta", "c", "s_min", "s_max", "sigma", "tau")
_SIZES = ("eta", "log_eta", "nodes", "edges")


def _flags(names: list[str]) -> str:
    return " and ".join(f"--{name.replace('_', '-')}" for name in names)


@Parameter(name="*", group=Group("Model", sort_key=10))
@dataclass(kw_only=True)
class MeasureOptions:
    """A measure, by its parameters or from a fit.

    Attributes:
        model: The family: mgg (the default) or gg.
        beta: mGG: the cut-off of large weights, 0 or more.
        c: mGG: the scale of the weights.
        s_min: mGG: the least index, by default 0.
        s_max: mGG: the greatest index, by default 1.
        sigma: GG: the index, below 1.
        tau: GG: the cut-off of large weights.
        eta: The size.
        log_eta: The log of the size, in place of --eta.
        nodes: Solve for the eta with this expected number of nodes.
        edges: Solve for the eta with this expected number of edges.
        from_: A saved fit, in place of the parameters.
        scale: Multiply eta by this. Edges grow as its square.
    """

    model: str | None = None
    beta: float | None = None
    c: float | None = None
    s_min: float | None = None
    s_max: float | None = None
    sigma: float | None = None
    tau: float | None = None
    eta: float | None = None
    log_eta: float | None = None
    nodes: float | None = None
    edges: float | None = None
    from_: Annotated[Path | None, Parameter(name="--from")] = None
    scale: float | None = None

    def _given(self, *names: str) -> list[str]:
        return [name for name in names if getattr(self, name) is not None]

    def _by_parameters(self) -> "Measure":
        from caronfox.measures import FAMILIES

        family = FAMILIES.get(self.model or "mgg")
        if family is None:
            raise CaronFoxError(
                f"--model must be {' or '.join(FAMILIES)}, not {self.model}; "
                "a blend is named by --from FIT.nc"
            )
        given = self._given(*_PARAMETERS)
        if foreign := [name for name in given if name not in [p.name for p in family.shape]]:
            raise CaronFoxError(f"--model {family.name} does not take {_flags(foreign)}")
        if missing := [p.name for p in family.shape if p.default is None and p.name not in given]:
            raise CaronFoxError(f"give {_flags(missing)}, or --from FIT.nc")
        if not self._given(*_SIZES):
            raise CaronFoxError("give the size, as one of --eta, --nodes and --edges")
        size = {"eta": self.eta, "log_eta": self.log_eta}
        if not self._given(*size):
            size["eta"] = 1.0
        return family(**{name: getattr(self, name) for name in given}, **size)

    def resolve(self, *, loops: bool, seed: int | None = None) -> "Measure":
        """The measure. From a fit, it is the draw that `seed` picks, or else the central one."""
        from caronfox.models.expectations import resize

        if len(sizes := self._given(*_SIZES)) > 1:
            raise CaronFoxError(f"give only one of {_flags(sizes)}")
        if self.from_ is None:
            measure = self._by_parameters()
        elif extra := self._given("model", *_PARAMETERS, "eta", "log_eta"):
            raise CaronFoxError(f"--from takes the place of {_flags(extra)}")
        else:
            from caronfox.fits.fit import load_fit

            fit = load_fit(self.from_)
            measure = fit.measure() if seed is None else fit.draw_measure(seed=seed)
        if self._given("nodes", "edges"):
            measure = resize(measure, nodes=self.nodes, edges=self.edges, loops=loops)
        return measure if self.scale is None else measure.scaled(self.scale)

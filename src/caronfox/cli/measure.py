"""The flags that name a measure: MODEL in the commands' usage."""

from dataclasses import dataclass, make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from caronfox._core import validate
from caronfox.errors import CaronFoxError

if TYPE_CHECKING:
    from caronfox.measures.base import Measure
    from caronfox.models.wiring import AnyMeasure
    from caronfox.twins.recipe import Recipe
    from caronfox.twins.wish import Wish

_flattened = Parameter(name="*", group=Group("Model", sort_key=10))
_SIZES = ("eta", "log_eta", "nodes", "edges")


def _parameter_help() -> dict[str, str]:
    """Every family's parameters, each with the help for its flag."""
    from caronfox.measures import FAMILIES

    found: dict[str, list[str]] = {}
    for family in FAMILIES.values():
        for p in family.shape:
            default = "" if p.default is None else f", by default {p.default:g}"
            found.setdefault(p.name, []).append(f"{family.name}: {p.help or p.name}{default}.")
    return {name: " ".join(lines) for name, lines in found.items()}


def flags_text(names: list[str]) -> str:
    """Such as "--s-min and --eta"."""
    return " and ".join(f"--{name.replace('_', '-')}" for name in names)


def scale_from(text: str | None) -> Any:
    """The number that --scale gives, or the pair that it gives for two modes."""
    if text is None:
        return None
    factors = tuple(validate.positive("scale", factor) for factor in text.split(","))
    return factors[0] if len(factors) == 1 else factors


@_flattened
@dataclass(kw_only=True)
class MeasureOptions:
    """A measure, by its parameters or from a fit.

    Attributes:
        model: The family: mgg (the default), or another that a flag below names.
        eta: The size.
        log_eta: The log of the size, in place of --eta.
        nodes: Solve for the eta with this expected number of nodes. With --from, and --times or
            --edges, the nodes of the grown graph.
        edges: Solve for the eta with this expected number of edges.
        from_: A saved fit or a shared model, in place of the parameters.
        scale: Multiply eta by this. Edges grow as its square. Two modes may have one each, as 2,1.
    """

    model: str | None = None
    eta: float | None = None
    log_eta: float | None = None
    nodes: float | None = None
    edges: float | None = None
    from_: Annotated[Path | None, Parameter(name="--from")] = None
    scale: str | None = None

    def _given(self, *names: str) -> list[str]:
        return [name for name in names if getattr(self, name, None) is not None]

    def _by_parameters(self) -> "Measure":
        from caronfox.measures import FAMILIES

        family = FAMILIES.get(self.model or "mgg")
        if family is None:
            raise CaronFoxError(
                f"--model must be {' or '.join(FAMILIES)}, not {self.model}; "
                "a blend is named by --from FIT.nc"
            )
        given = self._given(*_parameter_help())
        if foreign := [name for name in given if name not in [p.name for p in family.shape]]:
            raise CaronFoxError(f"--model {family.name} does not take {flags_text(foreign)}")
        if missing := [p.name for p in family.shape if p.default is None and p.name not in given]:
            raise CaronFoxError(f"give {flags_text(missing)}, or --from FIT.nc")
        if not self._given(*_SIZES):
            raise CaronFoxError("give the size, as one of --eta, --nodes and --edges")
        size = {"eta": self.eta, "log_eta": self.log_eta}
        if not self._given(*size):
            size["eta"] = 1.0
        return family(**{name: getattr(self, name) for name in given}, **size)

    def _recipe(self, path: Path) -> "Recipe":
        """That of the file that --from names."""
        from caronfox.fits.sources import load_recipe

        if extra := self._given("model", *_parameter_help(), "eta", "log_eta"):
            raise CaronFoxError(f"--from takes the place of {flags_text(extra)}")
        return load_recipe(path)

    def resolve(self, *, loops: bool) -> "AnyMeasure":
        """The measure. From a fit, it is the central draw."""
        from caronfox.models.expectations import resize
        from caronfox.models.wiring import scaled

        if len(sizes := self._given(*_SIZES)) > 1:
            raise CaronFoxError(f"give only one of {flags_text(sizes)}")
        measure = (
            self._recipe(self.from_).used_measure(None) if self.from_ else self._by_parameters()
        )
        if self._given("nodes", "edges"):
            measure = resize(measure, nodes=self.nodes, edges=self.edges, loops=loops)
        return measure if self.scale is None else scaled(measure, scale_from(self.scale))

    def recipe_and_wish(self, *, loops: bool, seed: int, **wished: Any) -> "tuple[Recipe, Wish]":
        """What `generate` works from. Without --from, `wished` grows the measure of these flags."""
        from caronfox.models.typical import warn_if_size_varies
        from caronfox.twins.recipe import Recipe
        from caronfox.twins.wish import Wish

        if self.from_:
            sizes = {"scale": scale_from(self.scale), "nodes": self.nodes, "edges": self.edges}
            wish = Wish(**wished | sizes)
            return self._recipe(self.from_), wish
        measure = self.resolve(loops=loops)
        if self._given("nodes", "edges"):
            warn_if_size_varies(measure)
        wished["degrees"] = wished["degrees"] or "model"
        return Recipe.of_measure(measure, seed), Wish(**wished)


def with_family_flags() -> Any:
    """`MeasureOptions` with a flag for each parameter of each family. It imports NumPy."""
    fields = [
        (name, Annotated[float | None, Parameter(help=text)], None)
        for name, text in _parameter_help().items()
    ]
    flags = make_dataclass("Flags", fields, bases=(MeasureOptions,), kw_only=True)
    flags.__module__ = __name__  # Else it is "types", whose classes Cyclopts does not unpack.
    return _flattened(flags)

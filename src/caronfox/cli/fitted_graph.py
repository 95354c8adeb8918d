"""`generate --redraw` and `--grow`: graphs that keep the fitted graph's own nodes."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from caronfox.cli.destination import Destination
from caronfox.cli.measure import MeasureOptions, flags_text, scale_from
from caronfox.errors import CaronFoxError

if TYPE_CHECKING:
    from caronfox.graph import Graph


def refuse_conflicts(flag: str, model: MeasureOptions, to: Destination, **others: Any) -> None:
    """Refuse what does not go with `flag`, "redraw" or "grow". `others` are None unless given."""
    from caronfox.fits.shared import is_shared

    if model.from_ is None:
        raise CaronFoxError(f"--{flag} needs a saved fit; give --from FIT.nc")
    taken = {"from_", "scale"} if flag == "grow" else {"from_"}
    others |= {own.name: getattr(model, own.name) for own in fields(model) if own.name not in taken}
    others["communities"] = to.communities
    if given := [name for name, value in others.items() if value is not None]:
        raise CaronFoxError(f"--{flag} does not take {flags_text(given)}")
    if flag == "grow" and model.scale is None:
        raise CaronFoxError("--grow needs --scale, such as 2 for twice the population")
    if to.is_folder():
        raise CaronFoxError(
            f"--{flag} needs a file as --out, as shards hold no labels, and {to.out} names a folder"
        )
    if is_shared(model.from_):
        raise CaronFoxError(
            f"{model.from_} is a shared model, which holds no label and no edge; "
            f"--{flag} needs the saved fit"
        )


def from_fit(flag: str, model: MeasureOptions, *, threads: int | None, **options: Any) -> "Graph":
    """The graph, once `refuse_conflicts` has passed."""
    from caronfox.fits.fit import load_fit

    assert model.from_ is not None
    fit = load_fit(model.from_)
    if flag == "grow":
        return fit.grow(scale=scale_from(model.scale), threads=threads, **options)
    return fit.redraw(**options)

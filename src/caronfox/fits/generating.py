"""What `generate` makes of a recipe: a draw from its measure, or a twin wired to its profile."""

from typing import Any

from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph
from caronfox.models.wiring import AnyMeasure
from caronfox.sampling.generate import generate
from caronfox.streaming.generate import generate_shards
from caronfox.twins.recipe import Recipe
from caronfox.twins.twin import Twin
from caronfox.twins.wish import Wish


def _measure(recipe: Recipe, wish: Wish, seed: int, options: dict[str, Any]) -> AnyMeasure:
    return wish.sized(recipe.used_measure(seed), recipe.sample, loops=options.get("loops", False))


def _twin(
    recipe: Recipe,
    wish: Wish,
    seed: int,
    shuffle: bool | None,
    method: str = "exact",
    **of_draws: Any,
) -> Twin:
    """The twin, unless an option is set that only a draw takes."""
    given = [name for name, value in of_draws.items() if value]
    if given or method != "exact":
        raise CaronFoxError(
            f"{given[0] if method == 'exact' else 'method'} is for graphs that are drawn from the "
            "measure alone, and cannot go with observed degrees, copies or structure"
        )
    return Twin(recipe, wish, seed=seed, shuffle=shuffle is not False)


def graph_from(
    recipe: Recipe,
    wish: Wish,
    *,
    seed: int,
    shuffle: bool | None = None,
    threads: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Graph:
    """The graph in memory. `options` are those of `caronfox.generate`."""
    if wish.is_draw(recipe.is_structured(wish)):
        measure = _measure(recipe, wish, seed, options)
        draw = generate(
            measure, seed=seed, shuffle=shuffle is not False, threads=threads, **options
        )
        return recipe.regroup(draw, seed) if recipe.regroup and wish.structure is None else draw
    return _twin(recipe, wish, seed, shuffle, **options).graph(threads=threads, progress=progress)


def shards_from(
    recipe: Recipe,
    wish: Wish,
    out: StrPath,
    *,
    seed: int,
    shuffle: bool | None,
    loops: bool,
    spill: StrPath | None,
    **running: Any,
) -> dict[str, Any]:
    """The same graph as a folder of shards. `running` are other options of `generate_shards`."""
    if wish.is_draw(recipe.is_structured(wish)):
        if recipe.regroup and wish.structure is None:
            raise CaronFoxError(
                "a graph with overlapping communities is drawn in memory, and not as shards; "
                "name a file to write it to, or ask for structure or for none"
            )
        measure = _measure(recipe, wish, seed, {"loops": loops})
        return generate_shards(
            measure, out, seed=seed, shuffle=shuffle, loops=loops, spill=spill, **running
        )
    return _twin(recipe, wish, seed, shuffle, loops=loops, spill=spill).shards(out, **running)

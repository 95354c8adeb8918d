"""The files that twins are drawn from: saved fits and shared models."""

from pathlib import Path

from caronfox._core.types import StrPath
from caronfox.fits.shared import is_shared, load_shared
from caronfox.twins.recipe import Recipe


def is_model(path: StrPath) -> bool:
    """Whether `path` is a saved fit or a shared model, and not a graph."""
    from caronfox.fits.saved import is_saved_fit

    return is_saved_fit(path) or is_shared(path)


def load_recipe(path: StrPath) -> Recipe:
    """What a saved fit or a shared model draws twins from."""
    from caronfox.fits.saved import load_posterior

    named_so = Path(path).suffix.lower() == ".json" and not is_model(path)
    return load_shared(path) if named_so or is_shared(path) else Recipe.of(load_posterior(path))

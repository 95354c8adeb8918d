"""Lévy measures. Mathematics only. A module here that subclasses `Family` adds a family."""

import importlib
import pkgutil

from caronfox.measures.base import Family

_COMPILED = ("mass", "tail")  # These hold no family, and load Numba, which is slow.

for _module in pkgutil.iter_modules(__path__):
    if _module.name not in _COMPILED:
        importlib.import_module(f"{__name__}.{_module.name}")

FAMILIES: dict[str, type[Family]] = {family.name: family for family in Family.__subclasses__()}

"""Bayesian fits and exact synthetic graphs for sparse networks, with Caron-Fox models.

The public names are those of `__init__.pyi`. Each is imported at its first use.
"""

import lazy_loader

from caronfox._version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

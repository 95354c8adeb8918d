"""Lévy measures. Mathematics only."""

from caronfox.measures.base import Family
from caronfox.measures.gg import GeneralizedGamma
from caronfox.measures.mgg import MixedGeneralizedGamma

FAMILIES: dict[str, type[Family]] = {f.name: f for f in (MixedGeneralizedGamma, GeneralizedGamma)}

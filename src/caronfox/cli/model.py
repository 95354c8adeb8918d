"""The flags that say what to fit."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from caronfox.errors import CaronFoxError

if TYPE_CHECKING:
    from caronfox.models.model import Model


def _settings(flag: str, items: list[str] | None, example: str) -> dict[str, Any]:
    settings = {}
    for item in items or []:
        name, equals, value = item.partition("=")
        if not equals:
            raise CaronFoxError(f"write {flag} as in {flag} {example}, not {item}")
        settings[re.sub(r"(?<=[a-z])-(?=[a-z])", "_", name.strip())] = value  # s-min, not tail-1.
    return settings


@Parameter(name="*", group=Group("Model", sort_key=10))
@dataclass(kw_only=True)
class ModelOptions:
    """What to fit.

    Attributes:
        model: mgg, gg, pgg or blend. auto chooses by evidence, unless --prior, --fix or
            --components implies a model. Two modes may have one each, as in gg,blend.
        components: For a blend: a number of GG components, or families such as mgg,gg. By
            default the fit chooses.
        prior: A prior, as in beta=gamma:2,1 or c=lognormal:-5,2 or sigma=uniform:0,0.5 or
            1-sigma=loguniform:0.1,10. SciPy's are written as in scipy.beta:2,5. May be repeated.
        fix: Hold a parameter at a value, as in c=1. May be repeated.
        infer_s_range: Infer the mGG's s_min and s_max, under uniform priors.
    """

    model: str = "auto"
    components: str | None = None
    prior: list[str] | None = None
    fix: list[str] | None = None
    infer_s_range: bool = False

    def resolve(self) -> "Model":
        """The model."""
        from caronfox.models.model import Model
        from caronfox.models.two_mode_space import wanted_model

        priors = _settings("--prior", self.prior, "beta=gamma:2,1")
        fixed = _settings("--fix", self.fix, "c=1")
        if self.infer_s_range:
            priors = {n: "uniform:0,1" for n in ("s_min", "s_max") if n not in fixed} | priors
        count = int(self.components) if self.components and self.components.isdecimal() else None
        components = self.components if count is None else count
        names = [name.strip() for name in self.model.split(",")]
        models = [
            Model(name, priors=priors, fixed=fixed, components=components)
            if name == "blend" or "blend" not in names
            else Model(name, priors=priors, fixed=fixed)
            for name in names
        ]
        return wanted_model(models[0] if len(models) == 1 else models)

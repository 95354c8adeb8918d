"""The templates, which escape every value, and a fit's display in a notebook."""

from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

from caronfox._core.words import plural
from caronfox.fits.fit import Fit
from caronfox.report import parameters, words


def _with_code(text: str) -> Markup:
    """The text, escaped, with what is between backticks set as code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>%s</code>") % p if i % 2 else escape(p) for i, p in parts)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("caronfox.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"code": _with_code, "number": words.number, "compact": words.compact}
    environment.filters |= {"counted": plural, "label": words.label}
    return environment


def render(template: str, fit: Fit, **values: Any) -> str:
    """Fill a template with `values`, and with what every view of a fit shows."""
    common = {"model": parameters.model_name(fit), "parameters": parameters.rows(fit)}
    common |= {"source": fit.graph.info.get("source", "")}
    return _environment().get_template(template).render(fit=fit, **common, **values)

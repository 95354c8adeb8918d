"""Filling templates, with every value escaped."""

from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

from caronfox._core.words import plural
from caronfox.fits.display import overlapping, parameters, words
from caronfox.inference.posterior import Posterior
from caronfox.models.prior_words import prior_lines


def _with_code(text: str) -> Markup:
    """The text, escaped, with what is between backticks set as code."""
    html = Markup()
    for position, piece in enumerate(text.split("`")):
        html += Markup("<code>%s</code>") % piece if position % 2 else escape(piece)
    return html


@cache
def environment(package: str) -> jinja2.Environment:
    """A package's templates, and the filters that put values in words."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"code": _with_code, "number": words.number, "compact": words.compact}
    environment.filters |= {"counted": plural, "label": words.label}
    environment.filters |= {"percent": words.percent, "listed": words.listed}
    return environment


def render(package: str, template: str, posterior: Posterior, **values: Any) -> str:
    """Fill one of a package's templates with `values`, and with what every view of a fit shows."""
    common = {
        "model": parameters.model_name(posterior),
        "choice": parameters.choice_in_words(posterior),
        "communities_in_words": overlapping.overlap_in_words(posterior),
        "parameters": parameters.estimates(posterior),
        "priors": prior_lines(posterior.space),
    }
    common |= {"source": posterior.graph.info.get("source", "")}
    return environment(package).get_template(template).render(fit=posterior, **common, **values)

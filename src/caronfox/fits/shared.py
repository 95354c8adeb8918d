"""Shared models: a JSON file from which someone else can draw twins. docs/sharing.md has it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.atomic import atomic_path, cause
from caronfox._core.types import StrPath
from caronfox._core.words import plural
from caronfox._version import __version__
from caronfox.errors import CaronFoxError, ReadError, TooLargeError
from caronfox.inference.misfit import misfits_of
from caronfox.inference.posterior import Posterior
from caronfox.models import records as measures
from caronfox.models.directed import Directed
from caronfox.models.two_mode import TwoMode
from caronfox.models.wiring import AnyMeasure
from caronfox.twins.profile import records as profiles
from caronfox.twins.profile.profile import Profile
from caronfox.twins.recipe import Recipe

T = TypeVar("T")

KIND, FORMAT_VERSION = "caronfox-model", 2
_DRAWS = 32  # The posterior draws that are kept, evenly spaced.
_HEAD_BYTES = 256  # A shared model has one of `_MARKS` within this many.
_MARKS = f'"{KIND}"', '"draws"'  # The second comes first if a tool has sorted the keys.
_PARSED_BYTES = 40  # The most that a byte of JSON takes as Python's lists and numbers.
_MOST_MISFITS, _LONGEST_MISFIT = 10, 1000  # They are printed, so a file may not hold an essay.


def _contents(profile: Profile, structured: bool, hubs: int) -> str:
    """What a model with this profile holds, in words."""
    facts = [f"the fitted measure, and the degrees of {plural(profile.n_nodes, 'node')}"]
    facts += [f"with those of {plural(hubs, 'hub')} blurred"] * bool(hubs)
    if structured:
        facts.append(f"and counts of edges and cliques among {len(profile.kinds.side):,} kinds")
    return (
        f"{', '.join(facts)}. It has no label, edge or column, "
        "but it is no formal guarantee of privacy"
    )


def save_shared(posterior: Posterior, path: StrPath) -> str:
    """Write the measure's draws and the pooled profile. Returns a line on what was written."""
    from caronfox.twins.profile.pooling import hubs, pooled

    if posterior.settings.get("interrupted"):
        raise CaronFoxError(
            f"{path} is not written: the fit was interrupted, and a shared model would not show "
            "that; resume the fit first"
        )
    draws = np.unique(np.linspace(0, posterior.n_draws - 1, _DRAWS).astype(int))
    structured = posterior.communities is not None
    real = Recipe.of(posterior).profile(structured)
    profile = pooled(real)
    record = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "structure": structured,
        "sample": posterior.sample,
        "misfits": misfits_of(posterior),
        "measure": measures.as_record(posterior.central_measure()),
        "draws": [measures.as_record(posterior.measure_at(int(draw))) for draw in draws],
        "profile": profiles.as_record(profile),
    }
    text = json.dumps(record, separators=(",", ":")) + "\n"
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="ascii")
    contents = _contents(profile, structured, int(hubs(real).sum()))
    return f"wrote {path} ({memory.size_text(len(text))}): {contents}"


def is_shared(path: StrPath) -> bool:
    """Whether `path` is a file that starts as a shared model does, in any encoding of JSON."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        head = file.read(_HEAD_BYTES).replace(b"\0", b"").decode("ascii", errors="ignore")
    return head.lstrip().startswith("{") and any(mark in head for mark in _MARKS)


def _part(record: dict[str, Any], key: str, read: Callable[[Any], T]) -> T:
    """`read` of one value, with whatever goes wrong put into words."""
    if key not in record:
        raise CaronFoxError(f'it has no "{key}"')
    try:
        return read(record[key])
    except TooLargeError:
        raise
    except CaronFoxError as error:
        raise CaronFoxError(f'in "{key}", {error}') from error
    except KeyError as error:
        raise CaronFoxError(f'in "{key}", {error} is missing or unknown') from error
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise CaronFoxError(f'its "{key}" is not laid out as in a shared model') from error


def _misfits(texts: Any) -> list[str]:
    if not isinstance(texts, list) or len(texts) > _MOST_MISFITS:
        raise TypeError
    if not all(text.isprintable() and len(text) <= _LONGEST_MISFIT for text in texts):
        raise ValueError
    return texts


def _recipe(record: dict[str, Any]) -> Recipe:
    central: AnyMeasure = _part(record, "measure", measures.from_record)
    draws: list[AnyMeasure] = _part(record, "draws", lambda raw: [*map(measures.from_record, raw)])
    draws = draws or [central]
    sample = _part(record, "sample", lambda p: validate.positive("p", p))
    if sample > 1:
        raise CaronFoxError(f'its "sample" is {sample:g}, which is no probability')
    misfits = _part({"misfits": []} | record, "misfits", _misfits)
    structured = _part(record, "structure", bool)
    known = _part(record, "profile", profiles.from_record)
    kinds = {(isinstance(m, Directed), isinstance(m, TwoMode)) for m in (central, *draws)}
    if kinds != {(known.directed, known.two_mode)}:
        raise CaronFoxError("its measures and its profile disagree on directions or sides")

    def measure(seed: int | None) -> AnyMeasure:
        if seed is None:
            return central
        return draws[int(seeds.generator(seed, "posterior draw").integers(len(draws)))]

    def profile(structure: bool) -> Profile:
        if structure and not structured:
            raise CaronFoxError("this model was shared without structure; fit with --structure")
        return known

    return Recipe(measure, profile, structured, sample, lambda: misfits)


def _parsed(path: StrPath) -> Any:
    try:
        size = Path(path).stat().st_size
        memory.require(_PARSED_BYTES * size, f"reading {path}", "use a larger machine")
        content = Path(path).read_bytes()
    except OSError as error:
        raise ReadError(f"cannot read {path}: {cause(error)}") from error
    try:
        return json.loads(content)
    except ValueError as error:
        at = f", from character {error.pos:,}" if isinstance(error, json.JSONDecodeError) else ""
        raise ReadError(f"{path} is damaged or cut short: it is not JSON{at}") from error


def load_shared(path: StrPath) -> Recipe:
    """Read a file that `save_shared` wrote, in this release or an earlier one."""
    try:
        record = _parsed(path)
        if not isinstance(record, dict) or record.get("kind") != KIND:
            raise ReadError(f"{path} is JSON, but not a model that `caronfox fit --share` wrote")
        version = _part(record, "format_version", lambda value: validate.count("it", value))
        if version > FORMAT_VERSION:
            raise ReadError(
                f"{path} has format version {version}, and this caronfox reads up to "
                f"{FORMAT_VERSION}; upgrade caronfox"
            )
        return _recipe(record)
    except (ReadError, TooLargeError):
        raise
    except RecursionError:
        raise ReadError(f"{path} is damaged: it is nested far deeper than a model is") from None
    except CaronFoxError as error:
        raise ReadError(f"{path} is damaged: {error}") from error

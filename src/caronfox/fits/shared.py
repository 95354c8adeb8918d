"""Shared models: a JSON file from which someone else can draw twins. docs/sharing.md has it."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from caronfox._core import seeds, validate
from caronfox._core.atomic import atomic_path
from caronfox._core.types import StrPath
from caronfox._version import __version__
from caronfox.errors import CaronFoxError, ReadError, TooLargeError
from caronfox.inference.posterior import Posterior
from caronfox.models import records as measures
from caronfox.models.wiring import AnyMeasure
from caronfox.twins.profile import records as profiles
from caronfox.twins.profile.profile import Profile
from caronfox.twins.recipe import Recipe

KIND, FORMAT_VERSION = "caronfox-model", 2
_DRAWS = 32  # The posterior draws that are kept, evenly spaced.
_HEAD_BYTES = 256  # A shared model names its kind within this many.


def save_shared(posterior: Posterior, path: StrPath) -> None:
    """Write the measure's draws and the profile, and nothing of the graph's source."""
    draws = np.unique(np.linspace(0, posterior.n_draws - 1, _DRAWS).astype(int))
    structured = posterior.communities is not None
    record = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "structure": structured,
        "sample": posterior.sample,
        "measure": measures.as_record(posterior.central_measure()),
        "draws": [measures.as_record(posterior.measure_at(int(draw))) for draw in draws],
        "profile": profiles.as_record(Recipe.of(posterior).profile(structured)),
    }
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps(record, separators=(",", ":")) + "\n", encoding="ascii")


def is_shared(path: StrPath) -> bool:
    """Whether `path` is a file that starts as a shared model does."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return f'"{KIND}"'.encode() in head


def _recipe(record: dict[str, Any]) -> Recipe:
    central: AnyMeasure = measures.from_record(record["measure"])
    draws: list[AnyMeasure] = list(map(measures.from_record, record["draws"])) or [central]
    known, structured = profiles.from_record(record["profile"]), bool(record["structure"])

    def measure(seed: int | None) -> AnyMeasure:
        if seed is None:
            return central
        return draws[int(seeds.generator(seed, "posterior draw").integers(len(draws)))]

    def profile(structure: bool) -> Profile:
        if structure and not structured:
            raise CaronFoxError("this model was shared without structure; fit with --structure")
        return known

    return Recipe(measure, profile, structured, validate.positive("sample", record["sample"]))


def load_shared(path: StrPath) -> Recipe:
    """Read a file that `save_shared` wrote, in this release or an earlier one."""
    try:
        record = json.loads(Path(path).read_bytes())
        if not isinstance(record, dict) or record.get("kind") != KIND:
            raise ReadError(f"{path} is JSON, but not a model that `caronfox fit --share` wrote")
        if record["format_version"] > FORMAT_VERSION:
            raise ReadError(
                f"{path} has format version {record['format_version']}, and this caronfox reads "
                f"up to {FORMAT_VERSION}; upgrade caronfox"
            )
        return _recipe(record)
    except (ReadError, TooLargeError):
        raise
    except OSError as error:
        raise ReadError(f"cannot read {path}: {error.strerror}") from error
    except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
        detail = f"it lacks or does not know {error}" if isinstance(error, KeyError) else error
        raise ReadError(f"{path} is damaged ({detail})") from error

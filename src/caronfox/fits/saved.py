"""Saved fits: one netCDF-4 file, laid out as ArviZ expects. docs/fits.md has the format."""

import io
import json
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import h5netcdf
import h5py
import numpy as np

from caronfox._core.atomic import atomic_path
from caronfox._core.types import Array, StrPath
from caronfox.errors import CaronFoxWarning, ReadError
from caronfox.fits import checksum
from caronfox.fits.consistency import is_consistent
from caronfox.fits.overlapping import loaded_overlap, saved_variables
from caronfox.graph import NODE_ARRAYS, Graph, node_arrays
from caronfox.inference.posterior import NodeWeights, Posterior
from caronfox.inference.roles import Roles
from caronfox.models.model import upgraded
from caronfox.models.two_mode_space import model_from, model_record

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 3
_COMMUNITIES = "structure/community"
_SIGNATURE = b"\x89HDF\r\n\x1a\n"  # How every HDF5 file, and so every netCDF-4 file, starts.
_DRAW = ("chain", "draw")
_ROLES = {
    "role_data/shares": ("role_draw", "role", "tie"),
    "role_data/mix": ("role_draw", "stretch", "role"),
    "role_data/times": ("time",),
}
# ArviZ 0.x takes the variables of every group without "data" in its name for draws, and then
# fails to make a data frame. It passes over coordinates, so the file marks these groups' as such.
BY_NODE = ("sociability", "structure")
_KEEPS_CHECKSUM = "caronfox_keeps_checksum"  # Marks the files whose checksum HDF5 leaves alone.

Variables = dict[str, tuple[tuple[str, ...], Array]]
"""By "group/name": the dimensions and the values."""


def _storable(labels: Array) -> tuple[Array, bool]:
    """The labels, each as a JSON string if netCDF cannot hold one of them."""
    if labels.dtype == object:
        joined = "".join(labels)
        if "\0" in joined or joined.encode(errors="replace").decode() != joined:
            return np.array([json.dumps(label) for label in labels], object), True
    return labels, False


def _tracked_names(posterior: Posterior, labels: Array) -> Array:
    """The tracked nodes' labels, with their sides if those are needed to tell them apart."""
    tracked, sides = posterior.weights.tracked, posterior.graph.sides
    if sides is None or len(set(labels[tracked])) == len(tracked):
        return np.asarray(labels[tracked])
    return np.array([f"{labels[node]} (side {sides[node]:d})" for node in tracked], object)


def _contents(posterior: Posterior) -> tuple[dict[str, Any], Variables]:
    graph, weights = posterior.graph, posterior.weights
    labels, escaped = _storable(graph.labels)
    record = {
        "model": model_record(posterior.model),
        "choice": posterior.choice,
        "settings": posterior.settings,
        "converged": posterior.converged,
        "warnings": posterior.warnings,
        "draws": list(posterior.draws),
        "graph": graph.info,
        "labels_escaped": escaped,
    }
    chains, draws, _ = weights.draws.shape
    variables: Variables = {f"posterior/{name}": (_DRAW, d) for name, d in posterior.draws.items()}
    variables |= {
        "posterior/chain": (("chain",), np.arange(chains)),
        "posterior/draw": (("draw",), np.arange(draws)),
        "observed_data/edges": (("edge", "end"), graph.edges),
        "sociability/label": (("node",), labels),
        "sociability/mean": (("node",), weights.mean),
        "sociability/sd": (("node",), weights.sd),
    }
    if len(weights.tracked):
        variables["posterior/weight"] = ((*_DRAW, "tracked"), weights.draws)
        variables["posterior/tracked"] = (("tracked",), _tracked_names(posterior, labels))
        variables["constant_data/tracked_node"] = (("tracked",), weights.tracked)
    for name, values in node_arrays(graph).items():
        if name != "labels":
            stored = values.astype(np.int8) if values.dtype == bool else values
            variables[f"observed_data/{name}"] = (("node",), stored)
    if posterior.communities is not None:
        variables[_COMMUNITIES] = (("node",), posterior.communities)
    if posterior.roles:
        variables |= zip(_ROLES, zip(_ROLES.values(), posterior.roles, strict=True), strict=True)
    if posterior.overlap:
        variables |= saved_variables(posterior.overlap)
    return record, variables


def _write(posterior: Posterior, file: BinaryIO) -> None:
    record, variables = _contents(posterior)
    with h5netcdf.File(file, "w", libver=checksum.SUPERBLOCK_0) as root:
        root.attrs["caronfox_format_version"] = FORMAT_VERSION
        root.attrs["caronfox_version"] = posterior.settings["version"]
        root.attrs[_KEEPS_CHECKSUM] = 1
        root.attrs["seed"] = str(posterior.settings["seed"])
        root.attrs["record"] = json.dumps(record)
        for path, (dimensions, values) in variables.items():
            parent, name = path.split("/")
            group = root[parent] if parent in root.groups else root.create_group(parent)
            for dimension, size in zip(dimensions, values.shape, strict=True):
                if dimension not in group.dimensions:
                    group.dimensions[dimension] = size
            kind = h5py.string_dtype() if values.dtype == object else values.dtype
            group.create_variable(name, dimensions, kind, data=values)
        for parent in filter(root.groups.__contains__, BY_NODE):
            root[parent].attrs["coordinates"] = " ".join(root[parent].variables)


def save_posterior(posterior: Posterior, path: StrPath) -> None:
    """Write the file. It is built in memory, as HDF5 does not survive a full disk."""
    image = io.BytesIO()
    _write(posterior, image)
    checksum.add_checksum(image)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.write(image.getbuffer())


def as_datatree(posterior: Posterior) -> "xr.DataTree":
    """The groups and variables of the file."""
    import xarray as xr

    groups: dict[str, Variables] = {}
    for path, variable in _contents(posterior)[1].items():
        parent, name = path.split("/")
        groups.setdefault(parent, {})[name] = variable
    return xr.DataTree.from_dict({name: xr.Dataset(own) for name, own in groups.items()})


def is_saved_fit(path: StrPath) -> bool:
    """Whether `path` is a file that starts as a saved fit does."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def _read(path: StrPath) -> tuple[dict[str, Any], dict[str, Array], bool]:
    """The record, the arrays, and whether a checksum vouches for them."""
    # Given a path, HDF5 would share the file's state and locks with ArviZ, if that has it open.
    with Path(path).open("rb") as file, h5py.File(file, "r") as root:
        if "caronfox_format_version" not in root.attrs:
            raise ReadError(f"{path} is a netCDF file, but not a fit that caronfox saved")
        if (version := np.ravel(root.attrs["caronfox_format_version"])[0]) > FORMAT_VERSION:
            raise ReadError(
                f"{path} has format version {version}, and this caronfox reads up to "
                f"{FORMAT_VERSION}; upgrade caronfox"
            )
        # Before any string is read: HDF5 can loop for ever on a damaged heap of them.
        if not (verified := checksum.matches_checksum(file)):
            if _KEEPS_CHECKSUM in root.attrs or not checksum.has_no_trailer(file):
                raise ReadError(f"{path} is damaged or was edited: it does not match its checksum")
            if not checksum.strings_are_sound(file, root):
                raise ReadError(f"{path} is damaged: its text cannot be read")
        arrays = {
            f"{parent}/{name}": (data.asstr() if data.dtype == object else data)[...]
            for parent, group in root.items()
            for name, data in group.items()
            if name not in ("node", "edge", "end", "pair", "link")
            and (parent, name) != ("constant_data", "tracked")
        }
        record = json.loads(root.attrs["record"])
        if version < 3:
            record["model"] = upgraded(record["model"])
        return record, arrays, verified


def load_posterior(path: StrPath) -> Posterior:
    """Read a file that this release or an earlier one wrote."""
    if not Path(path).exists():
        raise ReadError(f"cannot read {path}: there is no such file")
    if not is_saved_fit(path):
        raise ReadError(f"{path} is not a saved fit; `caronfox fit FILE --out FIT.nc` makes one")
    try:
        record, arrays, verified = _read(path)
        posterior = None if verified else _unverified(path, record, arrays)
    except (ReadError, MemoryError):
        raise
    except Exception as error:  # HDF5 reports damage under many types.
        raise ReadError(f"{path} is damaged or cut short") from error
    if posterior is None:
        return _assembled(record, arrays)
    warnings.warn(
        f"{path} has lost its checksum, as happens when another tool opens it for writing; its "
        "parts agree, but a small change would go unseen; save it again, and it will keep one",
        CaronFoxWarning,
        stacklevel=3,
    )
    return posterior


def _unverified(path: StrPath, record: dict[str, Any], arrays: dict[str, Array]) -> Posterior:
    """A fit whose checksum was cut off, if nothing in it shows damage."""
    posterior = _assembled(record, arrays)
    tracked = arrays["sociability/label"][posterior.weights.tracked]
    if not is_consistent(posterior) or (arrays.get("posterior/tracked", tracked) != tracked).any():
        raise ReadError(f"{path} is damaged: it has no checksum, and its parts do not agree")
    return posterior


def _assembled(record: dict[str, Any], arrays: dict[str, Array]) -> Posterior:
    labels = arrays["sociability/label"]
    if record["labels_escaped"]:
        labels = np.array([json.loads(label) for label in labels], object)
    known: dict[str, Any] = {name: arrays.get(f"observed_data/{name}") for name in NODE_ARRAYS}
    known["labels"] = labels
    roles = Roles(*(arrays[name] for name in _ROLES)) if _ROLES.keys() <= arrays.keys() else None
    graph = Graph(
        arrays["observed_data/edges"],
        len(labels),
        directed=roles is not None,
        loops=record["settings"]["loops"],
        info=record["graph"],
        **known,
    )
    draws = {name: arrays[f"posterior/{name}"] for name in record["draws"]}
    weights = NodeWeights(
        arrays["sociability/mean"],
        arrays["sociability/sd"],
        arrays.get("constant_data/tracked_node", np.empty(0, np.int32)),
        arrays.get("posterior/weight", np.empty((*draws["w_star"].shape, 0))),
    )
    model = model_from(record["model"])
    return Posterior(
        graph,
        model,
        draws,
        weights,
        record["converged"],
        record["warnings"],
        record["settings"],
        communities=arrays.get(_COMMUNITIES),
        roles=roles,
        overlap=loaded_overlap(graph, arrays),
        choice=record.get("choice"),
    )

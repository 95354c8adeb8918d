"""Figures as files: whole or not at all, and the same bytes for the same figure."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from caronfox._core.atomic import atomic_path, check_output
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# For each format, the metadata that keeps the date out of the file.
_FORMATS: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
}


def _format(path: StrPath) -> str:
    name = Path(path).suffix.lower().removeprefix(".")
    if name not in _FORMATS:
        raise CaronFoxError(f"cannot write {path}: a figure's name must end in .png, .svg or .pdf")
    return name


def check_figure(path: StrPath, *inputs: object) -> None:
    """Refuse a path that `save_figure` would refuse, or that is one of `inputs`."""
    _format(path)
    check_output(path, *inputs)


def figure_bytes(figure: "Figure", format: str, *, dpi: float = 150) -> bytes:
    """The figure as the content of a "png", "svg" or "pdf" file."""
    import matplotlib

    content = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "caronfox"}):
        figure.savefig(content, format=format, dpi=dpi, metadata=_FORMATS[format])
    return content.getvalue()


def save_figure(figure: "Figure", path: StrPath) -> None:
    """Write a figure, in the format of the path's extension."""
    content = figure_bytes(figure, _format(path))
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)

"""Figures as files: whole or not at all, and the same bytes for the same figure."""

import base64
import io
import warnings
from collections.abc import Callable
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


def image(draw: Callable[..., object], *data: Any, height: float = 3.4, width: float = 4.6) -> str:
    """A plot as an SVG address for an <img>, whatever the user's Matplotlib settings."""
    import matplotlib.style
    from matplotlib.figure import Figure

    style: list[Any] = ["default", {"svg.fonttype": "none", "date.converter": "concise"}]
    with matplotlib.style.context(style), warnings.catch_warnings():
        # The browser sets the text, with fonts that cover more scripts than Matplotlib's.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure.add_subplot(), *data)
        content = figure_bytes(figure, "svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"


def save_figure(figure: "Figure", path: StrPath) -> None:
    """Write a figure, in the format of the path's extension."""
    content = figure_bytes(figure, _format(path))
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)

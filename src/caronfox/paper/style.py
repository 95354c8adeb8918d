"""One look for all the figures."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

BLUE, RED, GREEN, ORANGE, PURPLE = "#1f6fb2", "#d1492e", "#009e73", "#e69f00", "#8e5ea2"
GREY = "0.35"
_KEPT_END = 20  # A shortened line keeps its last characters, which tell files apart.


def legible(text: str, most: int = 80) -> str:
    """A line short enough for a title, with escapes for the characters that the font lacks."""
    known = get_font(findfont(FontProperties())).get_charmap()

    def shown(character: str) -> str:
        drawable = character.isprintable() and ord(character) in known
        return character if drawable else ascii(character).strip("'")

    text = "".join(map(shown, text))
    if len(text) <= most:
        return text
    return f"{text[: most - _KEPT_END - 1]}…{text[-_KEPT_END:]}"


def page(title: str, *, width: float, height: float) -> Figure:
    """An empty figure, of a size in inches. The title may hold a user's file name."""
    figure = Figure((width, height), layout="constrained")
    figure.suptitle(title, fontsize=12, parse_math=False, usetex=False)
    return figure


def set_title(ax: Axes, title: str) -> None:
    """Name a panel."""
    ax.set_title(title, loc="left", fontsize=10.5)


def finish(ax: Axes, title: str, x: str, y: str, *, legend: str | None = None) -> None:
    """Label a panel, and put its legend at the place named."""
    set_title(ax, title)
    ax.set(xlabel=x, ylabel=y, axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="0.92")
    if legend:
        ax.legend(frameon=False, loc=legend, fontsize=9)  # type: ignore[call-overload]

"""The look that the figures share, and saving them."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

INK, MUTED, FAINT = "#1f2933", "#7b8794", "#e4e7eb"
# Okabe and Ito's colours, which colour-blind readers can tell apart, then some more.
COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#5d3a9b",
    "#8c564b",
    "#999933",
    "#222",
)
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "grnkit",
    "text.parse_math": False,
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "legend.frameon": False,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}
CHARACTER_INCHES = 0.082


class Picture(NamedTuple):
    name: str
    title: str
    caption: str
    svg: bytes


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # The reader's browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def panels(
    rows: int,
    columns: int,
    size: tuple[float, float],
    left: float = 0.8,
    legend: Sequence[str] = (),
    share: Any = "row",
) -> tuple[Figure, list[Axes]]:
    """A grid with margins fixed in inches, which is several times quicker than measuring the text."""
    right = 0.7 + CHARACTER_INCHES * max(map(len, legend)) if legend else 0.25
    across, down = 0.3, 0.85
    width = left + columns * (size[0] + across) - across + right
    height = rows * (size[1] + down) + 0.1
    figure = Figure((width, height))
    margins = {
        "left": left / width,
        "right": 1 - right / width,
        "bottom": 0.6 / height,
        "top": 1 - 0.35 / height,
    }
    gaps = {"wspace": across / size[0], "hspace": down / size[1]}
    grid = figure.subplots(rows, columns, sharey=share, squeeze=False, gridspec_kw=margins | gaps)
    for axes in grid.flat:
        axes.locator_params(nbins=5)
    return figure, list(grid.flat)


def picture(figure: Figure, name: str, title: str, caption: str) -> Picture:
    buffer = BytesIO()
    FigureCanvasSVG(figure).print_svg(buffer, metadata={"Date": None, "Creator": None, "Type": None})  # type: ignore[no-untyped-call]
    return Picture(
        re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:80], title, caption, buffer.getvalue()
    )


def words(name: str) -> str:
    """A column's name as a heading."""
    text = re.sub(
        r"\b(auroc|aupr|mcc|snr|fdr|rmse)\b", lambda short: short[0].upper(), name.replace("_", " ")
    )
    return text[:1].upper() + text[1:]


def shortened(text: str, most: int = 40) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"

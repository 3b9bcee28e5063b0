"""Plots as SVG. Their text stays text, so the reader's own fonts draw any script."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from typing import Literal

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

# Okabe and Ito's colours, with markers, so that no line is told by colour alone.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31")
MARKERS = "os^Dv<P>X"
INK = "#010203"  # stands for the page's text colour
HEIGHT = 3.3  # inches
MOST_MARKED = 16  # points on a line

_STYLE: dict = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#888888",
    "grid.alpha": 0.2,
    "legend.frameon": False,
    "legend.fontsize": 9,
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK
    ),
}


@dataclass(frozen=True)
class Plot:
    title: str
    svg: Markup  # valid both inside a page and as a file


@dataclass(frozen=True)
class Axis:
    label: str
    scale: Literal["linear", "log"] = "linear"
    percent: bool = False  # its values are shares of 1
    whole: bool = False  # ticks only at whole numbers
    limits: tuple[float | None, float | None] = (None, None)
    ticks: Sequence[float] | None = None
    names: Sequence[str] | None = None  # shown in place of the ticks' numbers


@dataclass(frozen=True)
class Line:
    name: str
    x: ArrayLike
    y: ArrayLike
    spread: ArrayLike | None = None  # drawn as a band this far on each side
    reference: bool = False  # what the others are compared with: dashed, in ink


def lines(title: str, series: Sequence[Line], x: Axis, y: Axis) -> Plot:
    legend_rows = (len(series) + 1) // 2 * (len(series) > 1)
    with _drawing(title, x, y, HEIGHT + 0.2 * legend_rows) as axes:
        looks = zip(cycle(COLOURS), cycle(MARKERS))
        drawn = []
        for line in series:
            colour, marker = (INK, "") if line.reference else next(looks)
            across, up = np.asarray(line.x, float), np.asarray(line.y, float)
            drawn += axes.plot(
                across,
                up,
                "--" if line.reference else "-",
                color=colour,
                marker=marker or ("_" if len(up) == 1 else ""),
                markevery=len(up) // MOST_MARKED + 1,
                markersize=4 if len(up) > 1 else 9,
                linewidth=1.5,
            )
            if line.spread is not None:
                band = np.nan_to_num(np.asarray(line.spread, float))
                axes.fill_between(across, up - band, up + band, color=colour, alpha=0.12, lw=0)
        if len(series) > 1:
            names = [line.name for line in series]
            axes.figure.legend(drawn, names, loc="outside lower center", ncols=2)
        return _finish(title, axes, x, y)


def dots(title: str, names: Sequence[str], values: ArrayLike, spread: ArrayLike, x: Axis) -> Plot:
    """A row for each name, with a bar `spread` long on each side of its value."""
    rows = range(len(names))
    y = Axis("", limits=(len(names) - 0.5, -0.5), ticks=rows, names=names)
    with _drawing(title, x, y, 1 + 0.25 * len(names)) as axes:
        axes.errorbar(values, rows, xerr=spread, fmt="o", color=COLOURS[0])
        return _finish(title, axes, x, y)


def histogram(title: str, edges: ArrayLike, heights: ArrayLike, x: Axis, y: Axis) -> Plot:
    with _drawing(title, x, y) as axes:
        axes.stairs(heights, edges, fill=True, color=COLOURS[0])
        return _finish(title, axes, x, y)


@contextmanager
def _drawing(title: str, x: Axis, y: Axis, height: float = HEIGHT) -> Iterator[Axes]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"svg.hashsalt": title})
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((5.8, height), layout="constrained")
        yield figure.add_subplot(xlabel=x.label, ylabel=y.label, xscale=x.scale, yscale=y.scale)


def _finish(title: str, axes: Axes, x: Axis, y: Axis) -> Plot:
    for wanted, axis in (x, axes.xaxis), (y, axes.yaxis):
        if wanted.whole:
            axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(_percent if wanted.percent else _plain))
        if wanted.ticks is not None:
            axis.set_ticks(wanted.ticks, wanted.names)
    axes.set(xlim=x.limits, ylim=y.limits)
    text = io.StringIO()
    metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    axes.figure.savefig(text, format="svg", transparent=True, metadata=metadata)  # type: ignore[union-attr]
    svg = text.getvalue()
    svg = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])  # ids would repeat in a page
    svg = re.sub(r"font-family: [^;\"]*", "font-family: system-ui, sans-serif", svg)
    opening = Markup('<svg role="img" aria-label="{}"').format(title)
    return Plot(title, opening + Markup(svg.removeprefix("<svg").replace(INK, "currentColor")))


def _plain(value: float, _: int = 0) -> str:
    return (
        f"{value:,.0f}"
        if abs(value) >= 1000
        else np.format_float_positional(round(value, 9), trim="-")
    )


def _percent(value: float, _: int = 0) -> str:
    return f"{_plain(100 * value)}%"

"""What all figures share: fonts, colours, the axis of relative changes and captions."""

import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import (
    EngFormatter,
    FixedLocator,
    FuncFormatter,
    LogLocator,
    NullFormatter,
    NullLocator,
)

from rtc_bench.report import labels
from rtc_bench.report.figures.fonts import fonts_for_any_name

WIDTH = 7.0  # inches: both columns of a paper
_TITLE_AND_CAPTION = 1.0  # inches
_NARROWEST_PANEL = 2.1  # inches
# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, VERMILION, PINK, SKY, YELLOW, BLACK = sns.color_palette(
    ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#222222"]
)
_SPARE = (PINK, BLACK, SKY, VERMILION, YELLOW)
PART_COLOURS = {"loss": BLACK, "refinement": VERMILION, "calibration": BLUE}
_MODEL_COLOURS = {
    "realmlp": BLUE,
    "mlp": ORANGE,
    "xgboost": GREEN,
    "resnet18": BLUE,
    "wrn28-10": ORANGE,
    "half-resnet": BLUE,
    "narrow-resnet": BLUE,
    "narrow-wrn": ORANGE,
}

Colour = tuple[float, float, float]
# The stem of each figure's file, and a function that draws it, since few may be wanted.
Named = Iterator[tuple[str, Callable[[], Figure]]]


@contextmanager
def paper_style(width: float = WIDTH) -> Iterator[None]:
    settings = {
        **sns.axes_style("ticks"),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.grid.axis": "y",
        "axes.linewidth": 0.7,
        "axes.titlesize": 9.5,
        "figure.constrained_layout.use": True,
        "figure.figsize": (width, width),
        "figure.titlesize": 10.5,
        "font.size": 8.5,
        "grid.color": "0.92",
        "legend.frameon": False,
        "pdf.fonttype": 42,  # Publishers refuse the default Type 3 fonts.
        "savefig.dpi": 200,
        "svg.hashsalt": "rtc-bench",  # Otherwise each file gets random ids.
        "text.parse_math": False,  # A dataset's name may hold dollar signs.
    }
    with mpl.rc_context(settings), fonts_for_any_name():
        yield


def width() -> float:
    """In inches, as `paper_style` was given it."""
    return float(mpl.rcParams["figure.figsize"][0])


def across(count: int) -> int:
    """How many things fit side by side, if `count` do at the full width."""
    return max(1, round(count * width() / WIDTH))


def model_colours(table: pd.DataFrame) -> dict[str, Colour]:
    """A table's models in order, with the paper's colour, or a spare one if that is taken."""
    colours: dict[str, Colour] = {}
    for index, model in enumerate(labels.in_order(set(table["model"]), labels.MODELS)):
        spare = _SPARE[index % len(_SPARE)]
        wanted = _MODEL_COLOURS.get(model, spare)
        colours[model] = spare if wanted in colours.values() else wanted
    return colours


def model_title(model: str) -> str:
    """In lines that fit a panel a third of the figure wide."""
    return textwrap.fill(labels.short(labels.model_label(model)), 18)


def case_panels(table: pd.DataFrame, height: float) -> tuple[Figure, dict[tuple[str, str], Axes]]:
    """A titled panel for each model and `dataset`, which is empty unless each is judged apart."""
    datasets = table.groupby("model")["dataset"].unique()
    cases = [(model, dataset) for model in model_colours(table) for dataset in datasets[model]]
    figure, all_axes = panels(len(cases), height, change_label())
    for axes, (model, dataset) in zip(all_axes, cases, strict=True):
        axes.set_title(f"{model_title(model)}\n{labels.short(dataset)}".strip())
    return figure, dict(zip(cases, all_axes, strict=True))


def tick_room(names: Sequence[str]) -> float:
    """The further height in inches that slanted labels need, if they are long."""
    return 0.04 * max(0, max(map(len, names)) - 24)


def panels(
    count: int, height: float, shared_label: str = "", n_columns: int = 3
) -> tuple[Figure, list[Axes]]:
    """In rows, of which the first is `height` inches. With a label they share their y axis."""
    n_rows = math.ceil(count / min(n_columns, int(width() / _NARROWEST_PANEL)))
    figure = Figure(figsize=(width(), height + (n_rows - 1) * (height - _TITLE_AND_CAPTION)))
    grid = figure.subplots(
        n_rows, math.ceil(count / n_rows), sharey=bool(shared_label), squeeze=False
    )
    for axes in grid[:, 0]:
        axes.set_ylabel(shared_label)
    for axes in grid.flat[count:]:
        axes.remove()
    return figure, list(grid.flat[:count])


def change_axis(axes: Axes, changes: np.ndarray) -> None:
    """Percent on the y axis, symmetric about 0: linear within ±1 and logarithmic outside."""
    reach = max(1.0, float(np.abs(changes).max(initial=0)))
    decades = 10 ** np.arange(np.log10(reach) + 1)
    axes.set_yscale("symlog", linthresh=1)
    # A little past 10 %, the axis need not go on to 100 %.
    limit = 1.3 * min(decades[-1], 2 * reach)
    axes.set_ylim(-limit, limit)
    axes.yaxis.set_major_locator(FixedLocator([*-decades, 0, *decades]))
    axes.yaxis.set_major_formatter(
        FuncFormatter(lambda y, _: f"{y:+g}".replace("-", "−") if y else "0")
    )
    axes.yaxis.set_minor_locator(NullLocator())
    axes.axhline(0, color="0.25", linestyle="--", linewidth=0.8, zorder=1.5)


def change_label(metric: str = "logloss") -> str:
    return f"Change in test {metric} (%)\n← better    worse →"


def plain_log_axis(axes: Axes) -> None:
    """A logarithmic x axis labelled 200, 500, 1k, … without mathtext."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    multiples = (1, 2, 5) if high / low < 30 else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=multiples))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.xaxis.set_minor_formatter(NullFormatter())


def annotate(figure: Figure, title: str, caption: str) -> Figure:
    """The figure grows if they need more room than it has for them."""
    _fill(figure.suptitle("", x=0.008, ha="left", fontweight="bold"), title, across(85))
    text = figure.supxlabel("", x=0.008, ha="left", fontsize=7, color="0.3")
    _fill(text, caption, int(figure.get_figwidth() * 18.5))
    figure.set_figheight(figure.get_figheight() + max(0, _text_height(figure) - _TITLE_AND_CAPTION))
    return figure


def without_texts(figure: Figure) -> Figure:
    """Takes away the title and the caption, and the room that they had."""
    figure.set_figheight(figure.get_figheight() - _text_height(figure))
    for text in figure.texts:
        text.set(visible=False, in_layout=False)
    return figure


def _text_height(figure: Figure) -> float:
    return sum(text.get_window_extent().height for text in figure.texts) / figure.dpi


def _fill(text: Text, words: str, most: int) -> None:
    """In lines of `most` characters, or of fewer if these are so wide as to leave the figure."""
    for width in range(most, 0, -5):
        text.set_text(textwrap.fill(words, width))
        if text.get_window_extent().x1 <= text.figure.bbox.x1:
            return

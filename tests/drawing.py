"""The figures and tables that `plot` and `report` make of some results."""

import html
import re
from collections import Counter
from pathlib import Path
from unittest import mock

from matplotlib.figure import Figure

from rtc_bench.report.figures.experiment import CurveChoice
from rtc_bench.report.figures.writing import Output, write_all


def figures_of(results, *patterns, curves=(), laid_out=False):
    """By name: those that fit the patterns, or all. None is rendered."""
    saved, found = [], {}
    output, choice = Output(Path("drawn"), ["svg"], only=patterns), CurveChoice(*curves)
    with mock.patch.object(Figure, "savefig", lambda figure, *_, **__: saved.append(figure)):
        for path in (one for one in write_all(results, choice, output) if one.suffix == ".svg"):
            found[path.stem] = saved[-1]
            if laid_out:
                saved[-1].draw_without_rendering()
    return found


def figure_of(results, name, **options):
    return figures_of(results, name, **options)[name]


def caption_of(figure):
    return " ".join(figure.get_supxlabel().split())


def dots_by_label(figure):
    """How many dots stand above each label of a box plot."""
    (axes,) = figure.axes
    labels = [tick.get_text() for tick in axes.get_xticklabels()]
    counts = Counter(round(x) for dots in axes.collections for x, _ in dots.get_offsets())
    return {label: counts[position] for position, label in enumerate(labels)}


def tables_in(page):
    """The rows of each of a report's tables, by its title."""
    tables = re.findall('class="table-title">(.*?)</p>.*?<tbody>(.*?)</tbody>', page, re.S)
    return {
        html.unescape(title): [
            list(map(html.unescape, re.findall("<td.*?>(.*?)</td>", row)))
            for row in re.findall("<tr>(.*?)</tr>", body, re.S)
        ]
        for title, body in tables
    }

"""Figures as text that a page can hold."""

import base64
import io
from collections import defaultdict
from dataclasses import dataclass

from matplotlib.figure import Figure

from rtc_bench.report.figures.dots import named_dots
from rtc_bench.report.figures.files import in_256_colours
from rtc_bench.report.figures.style import Named, without_texts

_DPI = 160


@dataclass(frozen=True, eq=False)
class Picture:
    """The page sets the title and the caption itself, so that they fit any screen."""

    stem: str
    title: str
    caption: str
    source: str
    size: tuple[int, int]
    # By name, the x and y of each of its dots, in thousandths of the size.
    dots: dict[str, list[tuple[int, int]]]


def embed(figures: Named) -> list[Picture]:
    return [_picture(draw(), stem) for stem, draw in figures]


def _picture(figure: Figure, stem: str) -> Picture:
    title, caption = (" ".join(t.split()) for t in (figure.get_suptitle(), figure.get_supxlabel()))
    buffer, picture = io.BytesIO(), in_256_colours(without_texts(figure), _DPI)
    picture.save(buffer, "webp", lossless=True)
    source = f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"
    dots = defaultdict(list)
    for name, x, y in named_dots(figure):
        dots[name].append((round(1000 * x), round(1000 * y)))
    return Picture(stem, title, caption, source, picture.size, dict(dots))

"""Figures as text that a page can hold."""

import base64
import io
from dataclasses import dataclass

from matplotlib.figure import Figure

from rtc_bench.report.style import Named

_DPI = 160


@dataclass(frozen=True)
class Picture:
    stem: str
    anchor: str
    description: str
    source: str
    size: tuple[int, int]


def embed(figures: Named, section: str) -> list[Picture]:
    return [
        _picture(figure, stem, f"{section}-figure-{index}")
        for index, (stem, figure) in enumerate(figures)
    ]


def _picture(figure: Figure, stem: str, anchor: str) -> Picture:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="webp", dpi=_DPI, pil_kwargs={"lossless": True})
    source = f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"
    description = " ".join(f"{figure.get_suptitle()}. {figure.get_supxlabel()}".split())
    width, height = (round(_DPI * inches) for inches in figure.get_size_inches())
    return Picture(stem, anchor, description, source, (width, height))

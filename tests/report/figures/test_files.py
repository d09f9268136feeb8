from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from rtc_bench.report.figures import files, style


def test_a_png_keeps_the_colour_of_one_dot_beside_a_gradient():
    figure = Figure(figsize=(3, 2))
    axes = figure.subplots()
    axes.imshow(np.linspace(0, 1, 900).reshape(30, 30), cmap="viridis")
    axes.scatter([15], [15], 2, color="#D55E00")
    figure.savefig("true.png")
    png = files.save_as(figure, Path("saved.png"))
    true, saved = (np.asarray(Image.open(p).convert("RGB"), int) for p in ("true.png", png))
    assert np.abs(saved - true).max() <= 12
    assert png.stat().st_size < Path("true.png").stat().st_size


@pytest.mark.filterwarnings("error")
def test_letters_that_no_font_has_raise_no_warning():
    with style.paper_style():
        figure = Figure()
        figure.suptitle("数据 \U00013000")
        paths = [files.save_as(figure, Path(name)) for name in ("names.png", "names.pdf")]
    assert all(path.stat().st_size for path in paths)

"""Draws level, one-line texts of a finished figure.

matplotlib would measure and lay out each of them again for every file, which takes as long as
drawing it. Their widths are known here already, from placing them.
"""

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any, cast

import matplotlib as mpl
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from aeadbench.report.figures.lettering import width_in

_SHARE_TO_THE_LEFT = {"left": 0.0, "center": 0.5, "right": 1.0}
_FINE_DPI = 720


def finish_texts(figure: Figure) -> None:
    for text in (*figure.texts, *(text for axes in figure.axes for text in axes.texts)):
        own = [(text.get_text(), text.get_position())]
        text.draw = partial(draw_texts, text, own)  # type: ignore[method-assign]


def draw_texts(
    model: Text, texts: Iterable[tuple[str, tuple[float, float]]], renderer: RendererBase
) -> None:
    """Each string at its position, in the font, colour and alignment of `model`."""
    # An SVG that keeps its texts as text is told their alignment, in case it lacks the font.
    is_plain = not model.get_rotation() and mpl.rcParams["svg.fonttype"] == "path"
    font, transform = model.get_fontproperties().copy(), model.get_transform()
    point = cast(float, renderer.points_to_pixels(1.0))
    rise = _rise(font, model.get_verticalalignment()) * point
    share = _SHARE_TO_THE_LEFT[model.get_horizontalalignment()]
    context = renderer.new_gc()
    context.set_foreground(model.get_color())
    context.set_antialiased(model.get_antialiased())
    for string, position in texts:
        if not is_plain or "\n" in string:
            model.set(text=string, position=position)
            Text.draw(model, renderer)
        elif string:
            x, y = transform.transform(position)
            x, y = x - (share and share * width_in(string, font) * point), y + rise
            if renderer.flipy():
                y = renderer.get_canvas_width_height()[1] - y
            renderer.open_group("text")
            renderer.draw_text(context, x, y, string, font, 0)
            renderer.close_group("text")
    context.restore()


@lru_cache(maxsize=64)
def _rise(font: FontProperties, alignment: Any) -> float:
    """From a text's position to its baseline, in points."""
    figure = Figure((1, 1), _FINE_DPI)
    bottoms = [
        figure.text(0, 0, "0", fontproperties=font, va=each).get_window_extent().y0
        for each in (alignment, "baseline")
    ]
    return float(bottoms[0] - bottoms[1]) * 72 / _FINE_DPI

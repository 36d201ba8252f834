"""Ticks at fixed places, and a quick way to draw them.

matplotlib makes five artists for each tick, and measures each label twice. That is a quarter of
the time that a figure takes, and it serves only a figure that someone may still change.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axis import Axis, XAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from aeadbench.report.figures.plain_text import draw_texts


def set_ticks(axis: Axis, places: Sequence[float], texts: Sequence[str]) -> None:
    """They must lie within the axis."""
    axis.set_minor_locator(NullLocator())
    axis.set_major_locator(FixedLocator(places))
    axis.set_major_formatter(
        FuncFormatter(partial(_text_at, dict(zip(places, texts, strict=True))))
    )


def _text_at(texts: Mapping[float, str], place: float, _: object) -> str:
    """By its place, so that a tick which a caller adds never gets another's number."""
    return texts.get(place, "")


def finish_ticks(figure: Figure) -> None:
    """From now on, the first tick of each axis draws all of them."""
    for axis in (each for axes in figure.axes for each in (axes.xaxis, axes.yaxis)):
        axis.draw = partial(_draw, axis)  # type: ignore[method-assign]


def _draw(axis: Axis, renderer: RendererBase) -> None:
    (tick,), places = axis.get_major_ticks(1), list(axis.get_majorticklocs())
    is_x = isinstance(axis, XAxis)
    lines = ((tick.gridline, (0, 1, np.nan)), (tick.tick1line, (0,)), (tick.tick2line, (1,)))
    for line, ends in lines:
        along, across = np.repeat(places, len(ends)), np.tile(ends, len(places))
        line.set_data((along, across) if is_x else (across, along))
        line.draw(renderer)
    for label in filter(lambda each: each.get_visible(), (tick.label1, tick.label2)):
        x, y = label.get_position()
        positions = [(place, y) if is_x else (x, place) for place in places]
        draw_texts(
            label, zip(map(axis.get_major_formatter(), places), positions, strict=True), renderer
        )
    axis.label.draw(renderer)

"""Measures and wraps text before it is drawn. Lengths are in points."""

from collections.abc import Sequence
from functools import lru_cache

import matplotlib as mpl
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from aeadbench.report.escaping import one_line, shortened


def font_size() -> float:
    return float(mpl.rcParams["font.size"])


def small_size() -> float:
    """Of ticks, subtitles, labels and footnotes."""
    return FontProperties(size=mpl.rcParams["xtick.labelsize"]).get_size_in_points()


def width_of(text: str, size: float, weight: str = "normal") -> float:
    return width_in(text, FontProperties(size=size, weight=weight))


@lru_cache(maxsize=4096)
def width_in(text: str, font: FontProperties) -> float:
    """The font must not change afterwards."""
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def fitted(text: str, room: float, size: float, weight: str = "normal") -> str:
    """The text on one line, cut in the middle if it must be."""
    text = one_line(text)
    most = min(len(text), 200)
    while most > 3 and (width := width_of(shortened(text, most), size, weight)) > room:
        most = min(most - 1, int(most * room / width) + 1)
    return shortened(text, most)


def fitted_apart(names: Sequence[str], room: float, size: float) -> list[str]:
    """Each is fitted, in up to twice the room if two would otherwise read the same."""
    for share in (1, 1.25, 1.5, 2):
        texts = [fitted(name, room * share, size) for name in names]
        if len(set(texts)) == len(set(names)):
            break
    return texts


def wrapped(text: str, room: float, size: float, most: int, weight: str = "normal") -> list[str]:
    """At most `most` lines. It breaks between clauses, and inside one only if that is too long."""
    pieces: list[str] = []
    for clause in one_line(text)[:1000].replace("; ", ";\n").splitlines():
        pieces += [clause] if width_of(clause, size, weight) <= room else clause.split()
    lines: list[str] = []
    for piece in pieces:
        joined = f"{lines[-1]} {piece}" if lines else ""
        if joined and (len(lines) == most or width_of(joined, size, weight) <= room):
            lines[-1] = joined
        else:
            lines.append(piece)
    return [fitted(line, room, size, weight) for line in lines]

"""matplotlib's settings, kept apart from the user's own, and the saving of figures."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont

from aeadbench.errors import UserError, suggest
from aeadbench.files import read_text
from aeadbench.report.figures.fonts import fonts_in_memory, without_layout_tables
from aeadbench.report.figures.plain_text import finish_texts
from aeadbench.report.figures.ticks import finish_ticks

MAX_STYLE_BYTES = 1 << 20

_FIXED = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "pdf.use14corefonts": False,
    "text.usetex": False,
    "text.parse_math": False,
    "svg.hashsalt": "aeadbench",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}
"""No style may change these: fonts are embedded, names stay text, and files repeat exactly."""
_RANGES = {
    **dict.fromkeys(("font.size", "axes.labelsize", "xtick.labelsize", "ytick.labelsize"), (4, 14)),
    **dict.fromkeys(("figure.dpi", "savefig.dpi"), (30, 1200)),
}
_SAVING: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"metadata": {}, "pil_kwargs": {"compress_level": 1}},
}
"""No file has a date. More compression takes twice the time, and gains next to nothing."""
_SETTING = re.compile(r'\s*([^:]*?)\s*:\s*(?:"([^"]*)"\s*(?:#.*)?$|(#?[^#]*))')


@dataclass(frozen=True)
class Style:
    settings: dict[Any, Any]

    @contextmanager
    def applied(self) -> Iterator[None]:
        if _current.get(None) is self:
            yield
            return
        with mpl.rc_context(), fonts_in_memory(), warnings.catch_warnings():
            # A character that no font has is drawn as a box, which says as much.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            mpl.rcdefaults()
            mpl.rcParams.update(self.settings)
            token = _current.set(self)
            try:
                yield
            finally:
                _current.reset(token)


_current: ContextVar[Style] = ContextVar("style")
"""Applying one is slow, and is not done again inside itself."""


class StyledFigure(Figure):
    """matplotlib reads some settings only as it draws, so the figure carries them."""

    style = Style({})

    def draw(self, renderer: RendererBase) -> None:
        with self.style.applied():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with self.style.applied():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """Jupyter shows this, since it knows only the figures that pyplot makes."""
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=140)
        return buffer.getvalue()


def file_of(figure: Figure, kind: str) -> bytes:
    """The figure must not be changed afterwards."""
    finish_ticks(figure)
    finish_texts(figure)
    buffer = io.BytesIO()
    with without_layout_tables() if kind == "pdf" else nullcontext():
        figure.savefig(buffer, format=kind, **_SAVING[kind])
    return buffer.getvalue()


def load_style(base: Path, overlay: Path | None) -> Style:
    # It remarks on the dates inside matplotlib's own fonts.
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    style = Style({**_read(base), **(_read(overlay) if overlay else {}), **_FIXED})
    with style.applied():
        for name, (least, most) in _RANGES.items():
            value = style.settings.get(name)
            if isinstance(value, int | float) and not least <= value <= most:
                raise UserError(
                    f"{overlay or base}: {name}: {value:g} is out of range. Give from {least} to "
                    f"{most}: figures are drawn at the size that they are printed."
                )
        for family in mpl.rcParams["font.family"]:
            try:
                findfont(FontProperties(family=[family]), fallback_to_default=False)
            except ValueError as error:
                raise UserError(
                    f"{overlay or base}: font.family: no font '{family}' is installed. "
                    "Install it, or name another."
                ) from error
    return style


def _read(path: Path) -> dict[str, Any]:
    """matplotlib's own reader only logs a mistake, and takes UTF-8 alone."""
    settings = {}
    for number, line in enumerate(read_text(path, limit=MAX_STYLE_BYTES).splitlines(), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if not (match := _SETTING.match(line)):
            raise UserError(f"{path}: line {number}: not a setting. Write `name: value`.")
        name, value = match[1].casefold(), (match[2] or match[3] or "").strip()
        validators: dict[Any, Any] = mpl.RcParams.validate
        if name not in validators:
            hint = suggest(name, validators).partition("Valid:")[0]
            raise UserError(
                f"{path}: line {number}: unknown setting '{name}'. {hint or 'Remove it.'}"
            )
        try:
            settings[name] = validators[name](value)
        except (ValueError, TypeError) as error:
            raise UserError(f"{path}: line {number}: {name}: {error}. Correct it.") from error
    return settings

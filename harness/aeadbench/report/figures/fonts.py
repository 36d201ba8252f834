"""Spares matplotlib some slow work on fonts, without changing what it draws."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fontTools import subset

_BUFFER_BYTES = 1 << 20


@contextmanager
def fonts_in_memory() -> Iterator[None]:
    """FreeType reads a letter from its file at each use. The usual buffer triples that work."""
    usual: Any = io.open

    def with_large_buffer(file: Any, *more: Any, **named: Any) -> Any:
        is_font = more == ("rb",) and not named and str(file).endswith((".ttf", ".otf"))
        return usual(file, "rb", _BUFFER_BYTES) if is_font else usual(file, *more, **named)

    io.open = with_large_buffer
    try:
        yield
    finally:
        io.open = usual


@contextmanager
def without_layout_tables() -> Iterator[None]:
    """A PDF places each glyph itself, yet most of embedding a font goes on its layout tables."""
    usual = subset.Options().drop_tables
    subset.Options._drop_tables_default = [*usual, "GDEF", "GPOS", "GSUB"]
    try:
        yield
    finally:
        subset.Options._drop_tables_default = usual

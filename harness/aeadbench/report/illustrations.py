"""The figures of a report as files. Each figure at each width is one job."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from aeadbench.errors import UserError
from aeadbench.report.options import (
    FIGURE_FORMATS,
    FIGURES,
    WIDE,
    Options,
    figure_name,
    width_in_inches,
    width_name,
)
from aeadbench.report.study import Study

if TYPE_CHECKING:
    from aeadbench.report.figures import FigureMaker

_ALSO_AS_PDF = ("ieee-1col", "lncs")
"""Unless the user names widths."""


@dataclass(frozen=True)
class FigurePage:
    """One page of a figure, at the report's first width."""

    stem: str
    """Its path in the report, without the suffix."""
    inches: float
    formats: Sequence[str]
    data_url: str


@dataclass(frozen=True)
class Illustration:
    name: str
    title: str
    caption: str
    sheets: Sequence[FigurePage]


@dataclass(frozen=True)
class Drawn:
    illustration: Illustration | None
    files: Mapping[str, bytes]
    needs: str = ""
    """What the run lacks, if there is no illustration and that is worth saying."""


@dataclass(frozen=True)
class Drawing:
    name: str
    width: str
    formats: Sequence[str]
    inline: bool
    """The web page shows it."""

    def __str__(self) -> str:
        return f"{self.name} at {self.width}"


@dataclass(frozen=True)
class _Illustrator:
    study: Study
    options: Options

    @cached_property
    def _maker(self) -> "FigureMaker":
        # matplotlib is slow to load, and the command's own process may never need it.
        from aeadbench.report.figures import FigureMaker

        return FigureMaker(self.study, self.options)

    def draw(self, drawing: Drawing) -> Drawn:
        from aeadbench.report.figures import KINDS
        from aeadbench.report.figures.style import file_of

        name, width, formats = drawing.name, drawing.width, drawing.formats
        kind, chart = KINDS[name], self._maker.chart(name)
        if not chart.panels:
            return Drawn(
                None, {}, kind.needs if self.options.figures or not kind.of_hardware else ""
            )
        files: dict[str, bytes] = {}
        sheets = []
        with self._maker.style.applied():
            pages = self._maker.pages(chart, width) if formats or drawing.inline else ()
            for number, figure in enumerate(pages, start=1):
                stem = f"figures/{width}/{name}" + (f"-{number}" if number > 1 else "")
                files |= {f"{stem}.{suffix}": file_of(figure, suffix) for suffix in formats}
                svg = (
                    (files.get(f"{stem}.svg") or file_of(figure, "svg")) if drawing.inline else b""
                )
                url = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
                sheets.append(FigurePage(stem, width_in_inches(width), formats, url))
        return Drawn(Illustration(name, chart.title, chart.caption, sheets), files)


Studio = Callable[[Callable[[Drawing], Drawn], Sequence[Drawing]], Iterable[Drawn]]
"""Does what `map` does, perhaps side by side."""


def illustrate(
    study: Study, options: Options, formats: set[str], studio: Studio
) -> tuple[list[Illustration], dict[str, bytes], Mapping[str, str]]:
    """The figures, their files, and what each figure that is left out would need."""
    kinds = [kind for kind in FIGURE_FORMATS if kind in formats]
    plan = {width_name(width): kinds for width in options.widths or [WIDE]}
    if not options.widths and "pdf" in kinds:
        plan |= {width: ["pdf"] for width in _ALSO_AS_PDF}
    for width in options.widths:
        width_in_inches(width)
    names = dict.fromkeys(map(figure_name, options.figures or FIGURES))
    drawings = [
        Drawing(name, width, its_kinds, not position and "html" in formats)
        for position, (width, its_kinds) in enumerate(plan.items())
        for name in names
    ]
    draw = _Illustrator(study, options).draw
    done = list(studio(draw, drawings) if kinds or "html" in formats else map(draw, drawings))
    at_first_width = dict(zip(names, done, strict=False))
    absent = {name: drawn.needs for name, drawn in at_first_width.items() if drawn.needs}
    if options.figures and absent:
        name, needs = next(iter(absent.items()))
        raise UserError(f"--figure: '{name}' needs {needs}, and there is none. Leave it out.")
    files = {name: content for drawn in done for name, content in drawn.files.items()}
    shown = (drawn.illustration for drawn in at_first_width.values())
    return [each for each in shown if each and each.sheets], files, absent

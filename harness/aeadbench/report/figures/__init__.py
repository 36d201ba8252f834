"""The figures of a report. Each kind describes a Chart; `layout` puts it on pages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from matplotlib.figure import Figure

from aeadbench.errors import UserError
from aeadbench.report.by_cipher import as_chosen, is_crowded, only_the_best
from aeadbench.report.contents import contents_of
from aeadbench.report.figures import hardware, price, ranking, speed, tradeoff, winners
from aeadbench.report.figures.chart import Chart
from aeadbench.report.figures.layout import Page, paginate
from aeadbench.report.figures.marks import Marks
from aeadbench.report.figures.style import load_style
from aeadbench.report.options import WIDE, Options, figure_name, width_in_inches
from aeadbench.report.study import Study, study_of
from aeadbench.report.templates import Templates
from aeadbench.results.run import Run


@dataclass(frozen=True)
class FigureKind:
    chart: Callable[[Study, Marks], Chart]
    needs: str
    """What a run must have for this figure to exist."""
    crowds: bool = False
    """It names each build, so of too many it shows only the best of each cipher."""
    of_hardware: bool = False
    """It draws on the folder's kernels and areas. Its absence is too usual to remark on."""


KINDS = {
    "speed": FigureKind(speed.speed_chart, "a measured message that is not empty", crowds=True),
    "ranking": FigureKind(ranking.ranking_chart, "two ciphers on a target"),
    "speed-published": FigureKind(
        speed.published_chart, "a build and lengths that a paper reports"
    ),
    "rom": FigureKind(tradeoff.rom_chart, "a build with a ROM figure"),
    "ram": FigureKind(tradeoff.ram_chart, "a build with a RAM figure"),
    "winners": FigureKind(
        winners.winners_chart, "two implementations on a target with the same flags"
    ),
    "constant-time": FigureKind(price.price_chart, "a build with a timing verdict"),
    "hardware": FigureKind(
        hardware.gain_chart,
        "a build that uses a peripheral, and one that does not",
        of_hardware=True,
    ),
    "area": FigureKind(
        hardware.area_chart,
        "a build that uses a peripheral, and its area from `aeadbench synth --out`",
        of_hardware=True,
    ),
}


class FigureMaker:
    """Draws a study's figures in the user's style."""

    def __init__(self, study: Study, options: Options) -> None:
        templates = Templates(options.templates)
        self._study, self._caption = study, options.caption
        crowded = not options.best and is_crowded(study)
        self._uncrowded = only_the_best(study, "speed") if crowded else study
        self._marks = Marks(study.run, templates.path("marks.toml"))
        self._charts: dict[str, Chart] = {}
        self.style = load_style(templates.path("figure.mplstyle"), options.style)

    def chart(self, name: str) -> Chart:
        """One that the run cannot give has no panels."""
        if name not in self._charts:
            with self.style.applied():
                kind = KINDS[name]
                chart = kind.chart(self._uncrowded if kind.crowds else self._study, self._marks)
            self._charts[name] = chart if self._caption else replace(chart, footnote="")
        return self._charts[name]

    def pages(self, chart: Chart, width: str) -> Iterator[Figure]:
        with self.style.applied():
            pages = paginate(chart, width_in_inches(width))
        return (page.figure(self.style) for page in pages)

    def whole(self, chart: Chart, width: str) -> Figure:
        with self.style.applied():
            figure = Page(chart, chart.panels, width_in_inches(width)).figure(self.style)
            # Its ticks are made now, under our style, since the caller may go on to edit them.
            for axes in figure.axes:
                axes.get_xticklabels()
                axes.get_yticklabels()
        return figure


def draw(run: Run, name: str = "speed", options: Options | None = None) -> Figure:
    """One of KINDS with all its panels, at the first of the options' widths.

    The figure keeps its style, so `savefig` embeds fonts whatever matplotlib's settings are.
    """
    options, name = options or Options(), figure_name(name)
    if KINDS[name].of_hardware:
        maker = FigureMaker(contents_of(run, options).sweep, options)
    else:
        maker = FigureMaker(as_chosen(study_of(run, options), options), options)
    chart = maker.chart(name)
    if not chart.panels:
        raise UserError(f"{run.folder}: the figure '{name}' needs {KINDS[name].needs}.")
    return maker.whole(chart, (*options.widths, WIDE)[0])

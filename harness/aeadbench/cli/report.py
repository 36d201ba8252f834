"""aeadbench report"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aeadbench.cli.head_start import FIGURES, start_workers
from aeadbench.cli.options import FlagValues, RunFolders, flag, split
from aeadbench.cli.text import show, tell

if TYPE_CHECKING:
    from aeadbench.report.illustrations import Drawing, Drawn
    from aeadbench.results.run import Run


def report(
    folders: RunFolders,
    targets: Annotated[FlagValues, flag("T,..", "Include only these targets.", "--target")] = None,
    impls: Annotated[
        FlagValues,
        flag("I,..", "Include only these implementations, or families such as aes-gcm.", "--impl"),
    ] = None,
    schemes: Annotated[FlagValues, flag("S,..", "Include only these ciphers.", "--scheme")] = None,
    compilers: Annotated[
        FlagValues, flag("C,..", "Include only these compilers.", "--compiler")
    ] = None,
    opts: Annotated[
        FlagValues, flag("O2,Os,..", "Include only these optimisation levels.", "--opt")
    ] = None,
    op: Annotated[
        str,
        flag(
            "OP", "The operation to rank and plot: encrypt or decrypt [default: encrypt].", "--op"
        ),
    ] = "encrypt",
    msg: Annotated[
        str,
        flag(
            "N",
            "Compare builds at this message length [default: the longest that most builds "
            "reached].",
            "--msg",
        ),
    ] = "",
    aad: Annotated[
        str,
        flag("N", "Compare builds at this AAD length [default: the nearest to 16 bytes].", "--aad"),
    ] = "",
    best: Annotated[
        str,
        flag(
            "BY",
            "Keep only each cipher's best build on each target, by speed, rom or ram. With "
            "none, every build is plotted, however many there are.",
            "--best",
        ),
    ] = "",
    baseline: Annotated[
        str, flag("SCHEME", "Give each cipher's cost as a ratio to this one's.", "--baseline")
    ] = "",
    labels: Annotated[
        Path | None,
        flag(
            "FILE",
            "A CSV file with the columns name and label. It renames implementations, ciphers "
            "and targets, and sets their order.",
            "--labels",
        ),
    ] = None,
    caption: Annotated[
        bool, typer.Option(help="Put a line inside each figure that says what was measured.")
    ] = True,
    formats: Annotated[
        FlagValues,
        flag(
            "F,..",
            "The formats to write: html, tex, md, csv, pdf, svg, png [default: all].",
            "--format",
        ),
    ] = None,
    figures: Annotated[
        FlagValues,
        flag(
            "NAME,..",
            "The figures to draw: speed, ranking, speed-published, rom, ram, winners, "
            "constant-time, hardware, area [default: all that the run has data for].",
            "--figure",
        ),
    ] = None,
    widths: Annotated[
        FlagValues,
        flag(
            "W,..",
            "Figure widths: ieee-2col, ieee-1col, lncs, lncs-half, or a length such as 85mm.",
            "--width",
        ),
    ] = None,
    style: Annotated[
        Path | None, flag("FILE", "A matplotlib style to apply on top of ours.", "--style")
    ] = None,
    templates: Annotated[
        Path | None,
        flag(
            "DIR",
            "A folder of templates. Each replaces our template of the same name.",
            "--templates",
        ),
    ] = None,
    out: Annotated[
        Path | None, flag("DIR", "The folder to write [default: DIR/report].", "--out")
    ] = None,
) -> None:
    """Make tables, figures and a web page from a run. This needs no toolchain."""
    start_workers(None, FIGURES)
    from aeadbench.catalog.manifest import blame
    from aeadbench.catalog.values import parse_size
    from aeadbench.report.options import Options
    from aeadbench.results.report_folder import INDEX, seal_report
    from aeadbench.results.stored import load_any_run

    def length(flag: str, word: str) -> int | None:
        with blame(flag):
            return parse_size(word) if word else None

    options = Options(
        targets=split(targets),
        impls=split(impls),
        schemes=split(schemes),
        best=best,
        baseline=baseline,
        labels=labels,
        caption=caption,
        compilers=split(compilers),
        opts=split(opts),
        op=op,
        msg=length("--msg", msg),
        aad=length("--aad", aad),
        formats=split(formats),
        figures=split(figures),
        widths=split(widths),
        style=style,
        templates=templates,
    )
    run = load_any_run(*folders)

    from aeadbench.report.contents import contents_of
    from aeadbench.report.write import default_folder, write_report

    written = write_report(run, options, out, partial(_side_by_side, None))
    if options == Options() and not out and not run.parts:
        seal_report(run.folder, _maker())
    for warning in contents_of(run, options).warnings:
        tell(warning)
    place = out or default_folder(run)
    show(str(place / INDEX if place / INDEX in written else place))


def report_after_run(run: "Run", jobs: int | None) -> bool:
    """False if the report failed. The results are stored by now, and stay as they are."""
    from aeadbench.results.report_folder import INDEX, is_sealed, report_folder, seal_report

    try:
        maker = _maker()
        if not is_sealed(run.folder, maker):
            from aeadbench.report.write import write_report

            write_report(run, studio=partial(_side_by_side, jobs))
            seal_report(run.folder, maker)
    except Exception as error:
        tell(f"The report failed: {str(error) or type(error).__name__}")
        tell(f"The results are saved. Run `aeadbench report {run.folder}` to try again.")
        return False
    tell(f"The report is {report_folder(run.folder) / INDEX}.")
    return True


def _maker() -> str:
    """Changes with anything that may change a report of the same results."""
    from importlib.metadata import version

    from aeadbench import paths
    from aeadbench.files import sha256_of
    from aeadbench.sweep.installation import harness_hash

    folders = paths.REPORTS / "templates", paths.REPORTS / "published"
    data = sorted(file for folder in folders for file in folder.rglob("*"))
    return repr([harness_hash(), version("matplotlib"), *map(sha256_of, data)])


def _side_by_side(
    jobs: int | None, draw: Callable[["Drawing"], "Drawn"], drawings: Sequence["Drawing"]
) -> list["Drawn"]:
    from aeadbench.sweep.pool import Pool

    return Pool(jobs).map("Drawing", draw, drawings)

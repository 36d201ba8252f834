"""aeadbench run, and aeadbench kernels"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aeadbench.cli.ending import end
from aeadbench.cli.head_start import FIGURES, may_take_workers, start_workers
from aeadbench.cli.options import FlagValues, Jobs, Reports, Strict, selects, split
from aeadbench.cli.report import report_after_run
from aeadbench.cli.text import tell, warn
from aeadbench.model.selection import Selection

if TYPE_CHECKING:
    from aeadbench.results.run import Run
    from aeadbench.sweep.pool import Pool

Fresh = Annotated[
    bool,
    typer.Option(
        "--fresh", help="Build and measure everything again, ignoring stored results and the cache."
    ),
]
ClusterAddress = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Run the builds on the Dask cluster at this address. Its workers must share this file "
        "system.",
    ),
]


@selects
def run(
    flags: Selection,
    config: Annotated[
        str,
        typer.Argument(
            metavar="[CONFIG]",
            help="What to measure: a built-in config, a TOML file, or an earlier run's run.json.",
        ),
    ] = "paper",
    msg: Annotated[
        FlagValues, typer.Option(metavar="N,..", help="Message lengths in bytes, such as 16,1K.")
    ] = None,
    aad: Annotated[
        FlagValues,
        typer.Option(metavar="N,..", help="Lengths of the associated data (AAD), in bytes."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder for the results [default: results/CONFIG]."),
    ] = None,
    jobs: Jobs = None,
    cluster: ClusterAddress = None,
    fresh: Fresh = False,
    strict: Strict = False,
    report: Reports = True,
    skip_missing: Annotated[
        bool, typer.Option("--skip-missing", help="Skip a target whose tools are not installed.")
    ] = False,
) -> None:
    """Build, verify and measure a sweep. Flags override the config."""
    _prepare(flags, jobs, cluster, report)
    from aeadbench.catalog.configs import load_config, override
    from aeadbench.sweep.run import run_sweep

    resolved = override(load_config(config), flags, split(msg), split(aad))
    folder = out or Path("results", resolved.name)

    def work(pool: "Pool") -> "Run":
        return run_sweep(resolved, folder, pool, fresh=fresh, skip_missing=skip_missing)

    _measure(work, folder, jobs, cluster, strict, report)


@selects
def kernels(
    flags: Selection,
    kernel: Annotated[
        FlagValues, typer.Option(metavar="K,..", help="Measure only these kernels, such as ghash.")
    ] = None,
    out: Annotated[
        Path,
        typer.Option(metavar="DIR", help="The folder for the results. It may also hold a sweep."),
    ] = Path("results", "kernels"),
    jobs: Jobs = None,
    cluster: ClusterAddress = None,
    fresh: Fresh = False,
    strict: Strict = False,
    report: Reports = True,
) -> None:
    """Check and time single primitives, such as GHASH, AES, ChaCha20 and Poly1305."""
    _prepare(flags, jobs, cluster, report)
    from aeadbench.sweep.run import run_kernels

    def work(pool: "Pool") -> "Run":
        return run_kernels(flags, out, pool, kernels=split(kernel), fresh=fresh)

    _measure(work, out, jobs, cluster, strict, report)


def _prepare(flags: Selection, jobs: int | None, cluster: str | None, report: bool) -> None:
    modules = ["aeadbench.sweep.run"] * may_take_workers(flags) + [FIGURES] * report
    if modules and not cluster:
        start_workers(jobs, *modules)


def _measure(
    work: Callable[["Pool"], "Run"],
    folder: Path,
    jobs: int | None,
    cluster: str | None,
    strict: bool,
    report: bool,
) -> None:
    from aeadbench.cli.progress import showing_progress
    from aeadbench.cli.run_summary import show_summary
    from aeadbench.results.report_folder import out_of_date_report
    from aeadbench.sweep.run import on_cluster

    try:
        with showing_progress(jobs) as local, on_cluster(local, cluster) as pool:
            stored = work(pool)
    except KeyboardInterrupt:
        tell(f"Stopped. The finished builds are in {folder}. Run the same command to resume.")
        raise typer.Exit(130) from None
    show_summary(stored)
    tell(f"Results are in {folder}.")
    reported = not report or report_after_run(stored, jobs)
    if notice := out_of_date_report(folder):
        warn(notice)
    end(stored, strict=strict)
    if not reported:
        raise typer.Exit(1)

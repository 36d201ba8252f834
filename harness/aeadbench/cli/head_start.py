"""Starts the workers before a command's own imports, since another core is idle until then."""

from aeadbench.model.selection import Selection

FIGURES = "aeadbench.report.figures"


def start_workers(jobs: int | None, *modules: str) -> None:
    from aeadbench.process import usable_cores
    from aeadbench.sweep.workers import start_early

    start_early(jobs or usable_cores(), *modules)


def may_take_workers(flags: Selection) -> bool:
    """One build is measured in the command's own process."""
    return (len(flags.targets), len(flags.impls)) != (1, 1)

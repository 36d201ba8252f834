"""A sweep, or the kernels, into a run folder."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from aeadbench.catalog.configs import load_config, override
from aeadbench.catalog.implementations import ALL
from aeadbench.errors import UserError
from aeadbench.model.firmware import Firmware
from aeadbench.model.outcome import Failure
from aeadbench.model.selection import MAX_ROWS, OPS, Config, Selection
from aeadbench.results.folder import open_folder
from aeadbench.results.layout import KERNELS, SWEEP, Layout
from aeadbench.results.record import BuildRecord
from aeadbench.results.run import BuildResult, Run
from aeadbench.sweep.building import make_firmware, on_its_engine, program_builders, stays_here
from aeadbench.sweep.cluster import connect
from aeadbench.sweep.measure import measure
from aeadbench.sweep.planning import BuildPlan, plan_builds, plan_kernels
from aeadbench.sweep.pool import Pool
from aeadbench.sweep.provenance import build_record, run_record
from aeadbench.sweep.vouching import require_our_files, require_tools, tools_of

_KERNEL_DEFAULTS = "tuned"
"""The config that gives the targets, the level and the seed, where the flags do not."""


def run_sweep(
    config: Config,
    out: Path,
    pool: Pool | None = None,
    *,
    fresh: bool = False,
    skip_missing: bool = False,
) -> Run:
    """Measures what `out` does not hold yet; or, if `fresh`, builds and measures everything."""
    pool = pool or Pool()
    plans = plan_builds(config.selection, pool.observer, skip_missing=skip_missing)
    rows = len(plans) * len(OPS) * len(config.msg) * len(config.aad)
    if rows > MAX_ROWS:
        raise UserError(
            f"{config.name}: {rows:,} rows are over the limit of {MAX_ROWS:,}. Select fewer "
            "lengths or builds, or split the sweep."
        )
    return _run(plans, config, out, SWEEP, pool, fresh)


def run_kernels(
    flags: Selection,
    out: Path,
    pool: Pool | None = None,
    *,
    kernels: Sequence[str] = (),
    fresh: bool = False,
) -> Run:
    """The same for the named kernels, or all, of each selected implementation that has them."""
    pool = pool or Pool()
    config = override(load_config(_KERNEL_DEFAULTS), replace(flags, impls=flags.impls or (ALL,)))
    config = replace(config, name="kernels", description="Parts measured alone", msg=(), aad=())
    wholes = plan_builds(config.selection, pool.observer)
    plans = plan_kernels(wholes, kernels)
    for plan in wholes if flags.impls else ():
        if not plan.implementation.kernels:
            pool.observer.notice(
                f"{plan}: left out: {plan.why_skipped or 'it declares no kernels'}"
            )
    return _run(plans, config, out, KERNELS, pool, fresh)


@contextmanager
def on_cluster(pool: Pool, address: str | None) -> Iterator[Pool]:
    """The pool as it is, if there is no address."""
    with nullcontext() if address is None else connect(address, pool.observer.notice) as cluster:
        yield replace(pool, cluster=cluster)


@dataclass(frozen=True)
class _Job:
    """All that a worker is sent of a build."""

    plan: BuildPlan
    tools: Mapping[str, str]
    """What a worker on another machine must have."""
    config: Config

    def __str__(self) -> str:
        return str(self.plan)

    def stays_here(self) -> bool:
        return stays_here(self.plan)

    def target(self) -> str:
        return self.plan.target.name

    def build(self) -> tuple[Firmware | Failure, BuildRecord]:
        require_tools(self.tools, self.plan, None)
        return self.recorded(make_firmware(self.plan))

    def recorded(self, firmware: Firmware | Failure) -> tuple[Firmware | Failure, BuildRecord]:
        build = on_its_engine(self.plan, firmware, self.config.seed)
        return firmware, build_record(self.plan, build, self.config)


@dataclass(frozen=True)
class _Measurement(_Job):
    firmware: Firmware | Failure
    record: BuildRecord

    def stays_here(self) -> bool:
        return super().stays_here() or isinstance(self.firmware, Failure)

    def take(self) -> BuildResult:
        if not isinstance(self.firmware, Failure):
            require_tools(self.tools, self.plan, self.firmware)
        build = on_its_engine(self.plan, self.firmware, self.config.seed)
        return measure(self.plan, build, self.record, self.config)

    def lost(self, failure: Failure) -> BuildResult:
        return measure(self.plan, failure, self.record, self.config)


def _run(
    plans: Sequence[BuildPlan], config: Config, out: Path, layout: Layout, pool: Pool, fresh: bool
) -> Run:
    token = secrets.token_hex(8) if fresh else ""
    plans = [replace(plan, fresh=token) for plan in plans]

    def tools(plan: BuildPlan, firmware: Firmware | Failure | None = None) -> dict[str, str]:
        if not pool.cluster or stays_here(plan) or isinstance(firmware, Failure):
            return {}
        return tools_of(plan, firmware)

    with open_folder(out, layout) as folder:
        # All is built first, because only the ELF says whether an earlier result still holds.
        jobs = [_Job(plan, tools(plan), config) for plan in plans]
        with pool.meanwhile(program_builders(plans)):
            built = pool.map(
                "Building",
                _Job.build,
                jobs,
                here=_Job.stays_here,
                lost=_Job.recorded,
                kind=_Job.target,
            )
        if pool.cluster:
            require_our_files([each for each, _ in built if not isinstance(each, Failure)])
        records = [record for _, record in built]
        keys = [record.key for record in records]
        record = run_record(config, records)
        folder.begin(record, set(keys), fresh=fresh)
        if folder.moved_to:
            pool.observer.notice(f"The earlier run in {out} is kept in {folder.moved_to}.")
        if done := len(folder.finished):
            pool.observer.notice(f"{done} of {len(keys)} builds are already measured.")
        waiting = [
            _Measurement(plan, tools(plan, firmware), config, firmware, each)
            for plan, (firmware, each) in zip(plans, built, strict=True)
            if each.key not in folder.finished
        ]
        pool.map(
            "Measuring",
            _Measurement.take,
            waiting,
            lambda job: job.plan.runs_alone(),
            here=_Measurement.stays_here,
            lost=_Measurement.lost,
            keep=folder.add,
            kind=_Job.target,
        )
        return folder.finish(record, keys)

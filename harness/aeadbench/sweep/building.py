"""Builds a plan, and works on what was built so that any failure becomes a result."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import TypeVar

from aeadbench.build.failure import BuildFailed
from aeadbench.build.firmware import build_firmware
from aeadbench.catalog.targets import load_target
from aeadbench.checks.attempts import Build
from aeadbench.checks.oracles import open_oracle
from aeadbench.engines import open_engine
from aeadbench.engines.runner import RunnerEngine
from aeadbench.errors import EngineError, UserError
from aeadbench.model.firmware import Firmware
from aeadbench.model.memory_map import Region
from aeadbench.model.outcome import ENGINE_ERROR, SKIPPED, UNUSABLE, Failure
from aeadbench.model.target import Target
from aeadbench.sweep.compiler_choice import choose_compilers
from aeadbench.sweep.planning import BuildPlan
from aeadbench.tracker.session import build_tracker

T = TypeVar("T")


def make_build(plan: BuildPlan, seed: int) -> Build | Failure:
    return on_its_engine(plan, make_firmware(plan), seed)


def make_firmware(plan: BuildPlan) -> Firmware | Failure:
    if plan.tools is None:
        return Failure(UNUSABLE if plan.implementation.broken else SKIPPED, plan.why_skipped)
    code, compiler = plan.implementation.code, plan.tools.compiler
    try:
        firmware = build_firmware(plan.target, compiler, plan.opt, code, fresh=plan.fresh)
    except BuildFailed as error:
        return error.failure
    try:
        open_oracle(plan.implementation.scheme)
    except UserError as error:
        if not plan.implementation.scheme.among_many:
            raise
        return Failure(UNUSABLE, str(error))
    return firmware


def on_its_engine(plan: BuildPlan, firmware: Firmware | Failure, seed: int) -> Build | Failure:
    if isinstance(firmware, Failure):
        return firmware
    assert plan.tools is not None
    with_more_ram = cache(lambda: _with_more_ram(plan, seed))
    simulated = cache(lambda: off_the_board(plan, seed)) if plan.selection.board else None
    return Build(firmware, plan.implementation, plan.tools.engine, seed, with_more_ram, simulated)


def program_builders(plans: Iterable[BuildPlan]) -> list[Callable[[], object]]:
    """Each builds one of the programs for this machine that measuring the plans will take."""
    engines = {(plan.target.name, plan.engine): plan.tools.engine for plan in plans if plan.tools}
    runners = [each.build_runner for each in engines.values() if isinstance(each, RunnerEngine)]
    return [*runners, build_tracker] if runners else []


def stays_here(plan: BuildPlan) -> bool:
    """A board or the host is this machine's own, and a skipped plan is no work."""
    return plan.tools is None or plan.runs_alone()


def work_on(build: Build | Failure, work: Callable[[Build], T]) -> T | Failure:
    if isinstance(build, Failure):
        return build
    try:
        return work(build)
    except EngineError as error:
        return Failure(ENGINE_ERROR, " ".join(str(error).split())[:300], str(error))


def off_the_board(plan: BuildPlan, seed: int) -> Build | None:
    """The same build in the target's simulator; None if that has another CPU than the board."""
    target = _plain_target(plan)
    return _simulated(plan, target, seed) if target.cpu == plan.target.cpu else None


def _with_more_ram(plan: BuildPlan, seed: int) -> Build | None:
    """With as much as the largest target that this one extends; None if that is no more.

    It tells too small a part from a stack that runs away.
    """
    target = _plain_target(plan)
    if target.largest_ram.size <= plan.target.ram.size:
        return None
    ram = Region(max(target.ram.start, target.largest_ram.start), target.largest_ram.size)
    flash = target.flash
    if not target.data_offset and flash.overlaps(ram) and flash.end > ram.end:
        # A part with little RAM may have flash where the larger one has RAM.
        flash = Region(ram.end, flash.end - ram.end)
    return _simulated(plan, replace(target, flash=flash, ram=ram, ram_is_imagined=True), seed)


def _plain_target(plan: BuildPlan) -> Target:
    """Loaded again, so that it has no board's UART to wait for."""
    return load_target(str(plan.target.manifest))


def _simulated(plan: BuildPlan, target: Target, seed: int) -> Build | None:
    engine = open_engine(target)
    if not all(need.found for need in engine.needs()):
        return None
    (choices,) = choose_compilers([plan.compiler_word], [target])
    (compiler,) = filter(None, choices.values())
    try:
        engine.check_target()
        code = plan.implementation.code
        firmware = build_firmware(target, compiler, plan.opt, code, fresh=plan.fresh)
    except (BuildFailed, UserError):
        return None
    return Build(firmware, plan.implementation, engine, seed)

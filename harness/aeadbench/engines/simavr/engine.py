"""AVR in libsimavr."""

import re
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from aeadbench import process
from aeadbench.build.host_program import (
    HostProgram,
    build_host_program,
    host_compiler,
    host_header,
    library_version,
)
from aeadbench.build.toolchain import DEADLINE
from aeadbench.engines.base import Provenance
from aeadbench.engines.runner import RunnerEngine
from aeadbench.errors import EngineError, UserError
from aeadbench.model.basis import Basis
from aeadbench.model.memory_map import Region
from aeadbench.model.need import Need
from aeadbench.model.target import Compiler, Target

_HERE = Path(__file__).parent
_OTHER_CORES = {
    100: "the reduced AVR core",
    103: "the core of the tinyAVR 0, 1 and 2 and megaAVR 0 series",
} | dict.fromkeys([102, 104, 105, 106, 107], "the core of the XMEGA or AVR Dx series")
"""By the compilers' __AVR_ARCH__."""


class Simavr(RunnerEngine):
    name = "simavr"

    def needs(self) -> list[Need]:
        library = host_header("libsimavr", "simavr/sim_avr.h", "libsimavr-dev", "libelf-dev")
        return [host_compiler(), library]

    def provenance(self) -> Provenance:
        return Provenance(Basis.SIMULATED, f"libsimavr {library_version('simavr')}")

    def check_target(self) -> None:
        _check_part(self.target)

    def core(self) -> HostProgram:
        self.check_target()
        sources = (_HERE / "simavr_core.c", _HERE / "avr_decode.c", _HERE / "avr_repeat.c")
        return HostProgram(self.name, sources, libraries=("-lsimavr",))

    def launch(
        self, program: Path, given: bytes, deadline: float
    ) -> AbstractContextManager[process.Child]:
        env = {"AEADBENCH_IMAGINED_RAM": "1" if self.target.ram_is_imagined else ""}
        return process.spawn([program, self.target.cpu], deadline=deadline, stdin=given, env=env)


def _check_part(target: Target) -> None:
    cpu, where = target.cpu, f"{target.manifest}: cpu"
    # Flags of the user's own may give the compiler another name than simavr's.
    told = [c for c in target.compilers if f"-mmcu={cpu}" in (*c.flags, *target.flags)]
    asked = [compiler for compiler in told if Need.program(compiler.cc).found]
    architecture = next(filter(None, (_architecture(compiler, cpu) for compiler in asked)), None)
    if architecture in _OTHER_CORES:
        raise UserError(
            f"{where}: the {cpu} has {_OTHER_CORES[architecture]}, whose timings differ, and only "
            "the classic AVR core is simulated. Name a part with that core, such as atmega328p or "
            "attiny85, or measure this one on a board."
        )
    memory = _memory_in_simavr(cpu)
    if memory is None:
        raise UserError(
            f"{where}: simavr has no part '{cpu}'. Name one that `simavr --list-cores` shows."
        )
    if asked and architecture is None:
        raise UserError(
            f"{where}: {asked[0].cc} does not accept -mmcu={cpu}. Write the part's full name, such "
            "as atmega328p, or check the compiler's flags."
        )
    flash, ram = memory
    too_much_ram = target.ram.end > ram.end and not target.ram_is_imagined
    if target.ram.start < ram.start or too_much_ram or target.flash.size > flash.size:
        raise UserError(
            f"{target.manifest}: the {cpu} has other memory. Write "
            f"flash = {{ size = {flash.size} }} and "
            f"ram = {{ start = {ram.start:#x}, size = {ram.size} }}"
        )


@cache
def _architecture(compiler: Compiler, cpu: str) -> int | None:
    """None if the compiler does not know the part."""
    command = [compiler.cc, *compiler.flags, f"-mmcu={cpu}", "-dM", "-E", "-x", "c", "-"]
    finished = process.run(command, deadline=DEADLINE, stdin=b"")
    number = re.search(r"(?m)^#define __AVR_ARCH__ (\d+)$", finished.stdout)
    return int(number[1]) if number else None


@cache
def _memory_in_simavr(cpu: str) -> tuple[Region, Region] | None:
    """Flash and RAM; or None if simavr does not know the part."""
    query = HostProgram("avr-part", (_HERE / "simavr_part.c",), libraries=("-lsimavr",))
    finished = process.run([build_host_program(query), cpu], deadline=DEADLINE)
    if not finished.ok:
        raise EngineError(
            f"libsimavr could not be asked about the {cpu}: {finished.stderr.strip()}"
        )
    if not finished.stdout:
        return None
    flash_size, ram_start, ram_size = map(int, finished.stdout.split())
    return Region(0, flash_size), Region(ram_start, ram_size)

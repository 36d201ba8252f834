"""A chip, and how to build for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from aeadbench.model.memory_map import MappedRegion, MemoryMap, MemoryTiming, Region, RegionKind
from aeadbench.model.peripheral import Peripheral

# Plug-ins import Region from here.
__all__ = ["Compiler", "Region", "Target"]


@dataclass(frozen=True)
class Compiler:
    name: str
    cc: str
    cxx: str
    flags: tuple[str, ...]
    link: str
    link_flags: tuple[str, ...]
    libraries: tuple[str, ...]
    libc_headers_from: str
    """Another compiler, whose C library's headers this one borrows; or empty."""
    packages: tuple[str, ...]
    """The Debian packages that hold all of the above."""
    runtime: tuple[Path, ...] = ()
    include: tuple[Path, ...] = ()
    """Both add to the target's, for a compiler that brings no libraries."""
    fallback: str = ""
    """The compiler that is used where this one is not installed; or empty."""
    cc_names: tuple[str, ...] = ()
    """What the manifest calls `cc`, which is the one of them that is installed."""
    word: str = ""
    """What `--compiler` called it, if that was a program and not the name of a table."""


@dataclass(frozen=True)
class Target:
    name: str
    description: str
    manifest: Path
    chip: str
    architectures: tuple[str, ...]
    """Tags from general to particular, which select the sources of an implementation."""
    cpu: str
    engines: tuple[str, ...]
    """The first is the default."""
    timing_model: str
    flash: Region
    ram: Region
    data_offset: int
    """What the ELF adds to RAM addresses, where code and data have separate address spaces."""
    startup: tuple[Path, ...]
    port: tuple[Path, ...]
    """Sources that supply port.h. Like `startup`, they are not billed to an implementation."""
    runtime: tuple[Path, ...]
    """Compiler and libc helpers, billed to the implementation that pulls them in."""
    supplement: tuple[Path, ...]
    """Pieces of our C library, added for outside code where the compiler's own falls short."""
    include: tuple[Path, ...]
    linker_script: Path
    flags: tuple[str, ...]
    compilers: tuple[Compiler, ...]
    """The first is the default."""
    optional: bool
    """Only `setup --all` installs its tools."""
    calibration: tuple[Path, ...]
    """Files of code whose cost is known."""
    engine_settings: Mapping[str, Mapping[str, str]] = field(hash=False)
    """The manifest's `[engine.NAME]` tables."""
    largest_ram: Region
    """Its own, or that of a target that it extends."""
    ram_is_imagined: bool = False
    """It has more than the part, to learn how much a build lacks. No figure comes from it."""
    core: str = ""
    """The core that `cpu` has, if a cpus.toml says."""
    devices: tuple[MappedRegion, ...] = ()
    clock_hz: int = 0
    """0 if the manifest names no clock."""
    flash_timing: MemoryTiming = field(default_factory=MemoryTiming)
    ram_timing: MemoryTiming = field(default_factory=MemoryTiming)
    fetch_queue: int | None = None
    """In bytes; None for that of the timing model's core."""
    peripheral: Peripheral | None = None
    """If there is one, `devices` has its window."""
    wait_free_hz: int = 0
    """The fastest clock at which `cpu` needs no wait states, if a cpus.toml says."""

    @cached_property
    def memory_map(self) -> MemoryMap:
        memories = (
            MappedRegion(region.start, region.size, kind, kind.value, timing)
            for kind, region, timing in (
                (RegionKind.FLASH, self.flash, self.flash_timing),
                (RegionKind.RAM, self.ram, self.ram_timing),
            )
        )
        return MemoryMap((*memories, *self.devices))

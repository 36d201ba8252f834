"""A board's own firmware in a simulator, behind a pseudo-terminal."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from serial import Serial

from aeadbench import process
from aeadbench.build.host_program import HostProgram, build_host_program
from aeadbench.engines.base import Provenance
from aeadbench.engines.board.rig import PAINTED, Pace, Rig
from aeadbench.engines.board.serial_port import open_port
from aeadbench.engines.msp430 import Msp430
from aeadbench.engines.msp430.engine import CPUXV2
from aeadbench.engines.renode import launch, pool
from aeadbench.engines.renode.installation import VERSION, find_renode, renode_need
from aeadbench.engines.runner import RunnerEngine
from aeadbench.engines.simavr import Simavr
from aeadbench.errors import EngineError, UserError
from aeadbench.model.basis import Basis
from aeadbench.model.board import VIRTUAL, Board
from aeadbench.model.firmware import Firmware
from aeadbench.model.need import Need

_HERE = Path(__file__).parent
# Every exchange has its own deadline. This one only ends a simulator that was forgotten.
_LIFETIME = 24 * 3600
_SETTINGS = struct.Struct("<6I")
"""virtual_line.h's `struct virtual_board`."""


def virtual_rig(board: Board) -> Rig:
    if not board.simulator:
        raise UserError(f"{board.manifest}: virtual.simulator: no simulator is named. Add one.")
    if board.simulator == "renode":
        return _InRenode(board)
    # An error about the part is then mended in the board's manifest, whose keys win.
    target = replace(board.target, manifest=board.manifest)
    return _Native(board, {"simavr": Simavr, "msp430": Msp430}[board.simulator](target))


class _Virtual(Rig):
    # Well below the simulators' speed, so that a busy machine makes no hang of an honest call.
    pace = Pace(cycles_per_second=8e6, retry_seconds=0.4)

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.name = f"{VIRTUAL}:{board.name}"

    def lost(self, cause: str) -> Exception:
        return EngineError(cause)

    def _with_board(self, provenance: Provenance, note: str) -> Provenance:
        facts = self.board.facts() | {"flash_command": [], "simulator": self.board.simulator}
        return replace(provenance, note=f"{note}; {PAINTED}", board=facts)


class _Native(_Virtual):
    """The default engine's CPU, with a UART and timers in place of the monitor."""

    def __init__(self, board: Board, engine: RunnerEngine) -> None:
        super().__init__(board)
        self._engine = engine

    def needs(self) -> list[Need]:
        return self._engine.needs()

    def check_target(self) -> None:
        self._engine.check_target()

    def provenance(self) -> Provenance:
        note = f"a virtual board: {self.board.counter} in a simulator, not silicon"
        return self._with_board(self._engine.provenance(), note)

    @contextmanager
    def running(self, firmware: Firmware) -> Iterator[Serial]:
        target, board = firmware.target, self.board
        given = _SETTINGS.pack(
            *(target.flash.start, target.flash.size, target.ram.start, target.ram.size),
            *(board.clock_hz, board.uart.baud),
        )
        given += firmware.image.ljust(target.flash.size, b"\xff")
        program = build_host_program(self._program())
        with process.spawn([program, target.cpu], deadline=_LIFETIME, stdin=given) as child:
            try:
                device = child.stdout.readline().decode().strip()
                if not device:
                    child.wait()
                    raise EngineError(f"{self.name} did not start")
                with open_port(Path(device), board.uart.baud) as port:
                    yield port
            except (EngineError, UserError) as error:
                # The simulator knows more than its broken line shows.
                if last_words := child.stderr().strip():
                    raise EngineError(f"{self.name} stopped: {last_words}") from error
                raise

    def _program(self) -> HostProgram:
        core = self._engine.core()
        own = [self.board.simulator]
        if isinstance(self._engine, Msp430):
            own.append("fr5xx" if self.board.target.core == CPUXV2 else "f1xx")
        # These step past the library's timers and interrupts, so they have no part here.
        left_out = "simavr_core.c", "avr_repeat.c"
        kept = (source for source in core.sources if source.name not in left_out)
        sources = (*(_HERE / f"virtual_{name}.c" for name in (*own, "line")), *kept)
        return replace(core, name=f"virtual-{core.name}", sources=sources)


class _InRenode(_Virtual):
    """One of Renode's own platforms, and a DWT that advances once an instruction."""

    _START_SECONDS = 300
    _STOP_SECONDS = 3

    def needs(self) -> list[Need]:
        return [renode_need()]

    def provenance(self) -> Provenance:
        provenance = Provenance(Basis.INSTRUCTIONS, f"Renode {VERSION}")
        return self._with_board(provenance, "a virtual board: Renode counts only instructions")

    @contextmanager
    def running(self, firmware: Firmware) -> Iterator[Serial]:
        uart = self.board.uart
        files = {
            "board.resc": self._script().encode(),
            "chip.repl": self._platform().encode(),
            "image.bin": firmware.image,
        }
        server, started = pool.take("board.ipy"), False
        try:
            server.submit(uart.name.lower(), files)
            if not (device := self._answer(server, self._START_SECONDS)):
                server.child.stop()
                raise launch.stopped(server.child, "")
            with open_port(Path(device), uart.baud) as port:
                server.submit("start", {})
                started = True
                yield port
        finally:
            # It is idle again once the firmware finds the line closed, which a hung one never does.
            if started and self._answer(server, self._STOP_SECONDS):
                server.give_back()
            else:
                server.close()

    @staticmethod
    def _answer(server: pool.Server, seconds: float) -> str:
        """Empty if it has ended, or is silent for that long."""
        line = server.child.stdout.readline() if server.has_written(seconds) else b""
        return line.decode().strip()

    def _script(self) -> str:
        board, flash = self.board, self.board.target.flash
        if not re.fullmatch(r"[A-Za-z]\w*", board.uart.name, re.ASCII):
            raise UserError(
                f'{board.manifest}: uart.name: write Renode\'s name for it, such as "USART2".'
            )
        return "\n".join(
            [
                "Clear",
                "logLevel 3",
                "mach create",
                "machine LoadPlatformDescription @chip.repl",
                f"sysbus LoadBinary @image.bin {flash.start:#x}",
                f"cpu VectorTableOffset {flash.start:#x}",
                "cpu PerformanceInMips 1",
                'emulation SetGlobalQuantum "0.1"',
                "emulation SetGlobalAdvanceImmediately true",
            ]
        )

    def _platform(self) -> str:
        launcher, board = find_renode(), self.board
        assert launcher is not None
        home = launcher.resolve().parent
        roots = (home.parent / "share" / "renode-cli", home, Path("/opt/renode"))
        places = (root / "platforms" / board.platform for root in roots)
        path = next((place for place in places if place.is_file()), None)
        if path is None:
            raise UserError(
                f"{board.manifest}: virtual.platform: Renode has no platforms/{board.platform}. "
                'Name one of its files, such as "cpus/stm32f4.repl".'
            )
        # ApplySVD only names registers in the log, and would download a file to do so.
        text = re.sub(r"(?m)^\s*ApplySVD .*$|(?<!:)//.*$", "", path.read_text(errors="replace"))
        if re.search(r"(?m)://|^\s*using ", text):
            raise UserError(
                f"{board.manifest}: virtual.platform: {path} loads other files, perhaps from the "
                "network. Name one that stands alone."
            )
        # With a baud rate, this model would set a timer for each byte, at 20 times the byte's cost.
        uart = board.uart.name.lower()
        if re.search(rf"(?m)^{re.escape(uart)}: UART\.STM32_UART ", text):
            text += f"\n{uart}:\n    frequency: 0"
        return f"{text}\ndwt: Miscellaneous.DWT @ sysbus 0xE0001000\n    frequency: 1000000\n"

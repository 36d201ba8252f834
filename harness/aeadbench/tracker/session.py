"""One firmware in the tracker, from reset on. main.c is the other end."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import IntFlag
from pathlib import Path

from aeadbench import process
from aeadbench.build.host_program import HostProgram, build_host_program, host_compiler
from aeadbench.errors import EngineError
from aeadbench.model.exchange import Reply, Request
from aeadbench.model.firmware import Firmware
from aeadbench.model.memory_map import Region
from aeadbench.tracker.events import EVENT_BYTES, Lost, Tracked, read_events
from aeadbench.tracker.lifter import Lifter, lifter_for
from aeadbench.tracker.pcode import OP_BYTES

_PROGRAM = HostProgram("tracker", (Path(__file__).with_name("tracker.c"),), ("-Wredundant-decls",))
"""Its files are compiled as one, so the warning guards against two with the same static name."""
_DEADLINE = 3600
"""Each request's instruction limit catches hangs; this only catches a tracker that is stuck."""
_FRAME_BLOCK, _FRAME_REPLY, _FRAME_DEVICE_READS = range(3)
_FRAME = struct.Struct("<II")
_LAYOUT = struct.Struct("<22I")
_REQUEST = struct.Struct("<QIIHHH2x")
_REPLY = struct.Struct("<QQiIIII100s")
_MULTIPLIERS = ("mpy16", "mpy32")

DeviceReads = Callable[[], list[tuple[int, int, int]]]
"""Gives the address, the value and the secret bits of each word that a call reads there."""


class ByteRule(IntFlag):
    """What is said of a byte of the arena."""

    SECRET = 1
    MARKED = 2
    """It starts with the second shadow."""
    NO_READ = 4
    NO_WRITE = 8
    OUTPUT = 16
    """It must not have the second shadow at the end."""


@dataclass(frozen=True)
class CallRules:
    arena: bytes
    """A `ByteRule` for each byte."""
    unwritten: bool = False
    """The second shadow follows memory that was never written, wherever it lies."""
    sets_up: bool = False
    """The context is such memory."""
    accepts: bool = False
    """The second shadow follows a tag that is right."""


class Tracker:
    def __init__(self, firmware: Firmware, lifter: Lifter, child: process.Child) -> None:
        self.reached: set[int] = set()
        """The addresses of the instructions that ran, and of their constants, byte by byte."""
        self._firmware, self._lifter, self._child = firmware, lifter, child
        self._send(_layout(firmware, lifter), firmware.image)
        self._lost = self._receive(list).lost

    def track(self, request: Request, marks: CallRules, reads: DeviceReads = list) -> Tracked:
        if self._lost:
            return Tracked(lost=self._lost)
        timed, size = self._firmware.symbols[request.timed], len(request.arena)
        head = _REQUEST.pack(
            request.instruction_limit, timed, size, marks.unwritten, marks.sets_up, marks.accepts
        )
        self._send(head, request.block(), request.arena, marks.arena)
        tracked = self._receive(reads)
        self._lost = tracked.lost
        return tracked

    def _send(self, *parts: bytes) -> None:
        assert self._child.stdin is not None
        # If it has ended, the next read says why.
        with suppress(BrokenPipeError):
            self._child.stdin.write(b"".join(parts))
            self._child.stdin.flush()

    def _receive(self, reads: DeviceReads) -> Tracked:
        while (frame := _FRAME.unpack(self._read(_FRAME.size)))[0] != _FRAME_REPLY:
            if frame[0] == _FRAME_DEVICE_READS:
                words = [struct.pack("<3I", *read) for read in reads()]
                self._send(struct.pack("<I", len(words)), *words)
                continue
            ops, extent = self._lifter.block(frame[1])
            self.reached.update(*extent)
            self._send(struct.pack("<I", len(ops) // OP_BYTES), ops)
        instructions, path, result, arena, stack, events, pc, why = _REPLY.unpack(
            self._read(_REPLY.size)
        )
        return Tracked(
            Reply(result, self._read(arena), instructions=instructions),
            path,
            self._read(stack),
            read_events(self._read(events * EVENT_BYTES)),
            Lost(why.rstrip(b"\0").decode(), pc) if why[0] else None,
        )

    def _read(self, size: int) -> bytes:
        data = self._child.stdout.read(size)
        if len(data) == size:
            return data
        status = self._child.wait()
        cause = "it timed out" if self._child.timed_out else self._child.stderr().strip()
        raise EngineError(f"the tracker stopped: {cause or f'exit status {status}'}")


def build_tracker() -> Path:
    return build_host_program(_PROGRAM)


@contextmanager
def open_tracker(firmware: Firmware) -> Iterator[Tracker | Lost]:
    lifter = lifter_for(firmware)
    if lifter is None:
        yield Lost("this instruction set")
    elif not host_compiler().found:
        yield Lost("any code until this machine has a C compiler")
    else:
        with process.spawn([build_tracker()], deadline=_DEADLINE, stdin=None) as child:
            yield Tracker(firmware, lifter, child)


def _layout(firmware: Firmware, lifter: Lifter) -> bytes:
    target, symbols, isa = firmware.target, firmware.symbols, lifter.isa
    multiplier = next((each for each in target.devices if each.name in _MULTIPLIERS), Region(0, 0))
    window = target.peripheral.window if target.peripheral else Region(0, 0)
    return _LAYOUT.pack(
        *(target.flash.start, target.flash.size, target.ram.start, target.ram.size),
        *(symbols.get("bench_context", 0), firmware.footprint.context),
        *(window.start, window.size),
        *(firmware.entry, symbols["bench_wait"], symbols["bench_request"], symbols["bench_arena"]),
        target.data_offset != 0,
        8 * len(isa.mapped_registers),
        *(multiplier.start, multiplier.size),
        isa.quotient_by_zero,
        *lifter.stack_pointer(),
        isa.sp_is_free,
        len(firmware.image),
    )

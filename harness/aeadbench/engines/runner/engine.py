"""Engines whose CPU is a native program: monitor.c and one core."""

import struct
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np

from aeadbench import process
from aeadbench.build.host_program import HostProgram, build_host_program
from aeadbench.engines.base import Engine
from aeadbench.engines.runner.meter import CallMeter, CycleCounter
from aeadbench.errors import EngineError
from aeadbench.model.exchange import Detail, Fault, FaultKind, Reply, Request
from aeadbench.model.firmware import Firmware
from aeadbench.model.trace import STEP

_HERE = Path(__file__).parent
_FRAME_TRACE, _FRAME_REPLY, _FRAME_FAULT, _FRAME_DEVICE_READS = range(4)
_FRAME = struct.Struct("<II")
_LAYOUT = struct.Struct("<17I")
_REQUEST = struct.Struct("<QIIIII4x")
_REPLY = struct.Struct("<QQIIiI")
_FAULT = struct.Struct("<II")


class RunnerEngine(Engine):
    traces = True
    tallies = True

    @abstractmethod
    def core(self) -> HostProgram:
        """The core's sources, flags and libraries. The monitor is added to them."""

    def build_runner(self) -> Path:
        core = self.core()
        return build_host_program(replace(core, sources=(_HERE / "monitor.c", *core.sources)))

    def cycle_counter(self, firmware: Firmware) -> CycleCounter | None:
        """None if the core counts cycles itself."""
        return None

    def launch(
        self, program: Path, given: bytes, deadline: float
    ) -> AbstractContextManager[process.Child]:
        """Starts the built runner on its input. Frames come from the child's standard output."""
        return process.spawn([program, self.target.cpu], deadline=deadline, stdin=given)

    def run(
        self, firmware: Firmware, requests: Sequence[Request], detail: Detail
    ) -> Iterator[Reply]:
        program = self.build_runner()
        counter = self.cycle_counter(firmware)
        want_trace = detail >= Detail.TRACE or (detail is Detail.COUNTS and counter is not None)
        given = _encode(firmware, requests, want_trace)
        # The instruction limit catches hangs; this only catches a runner that is itself stuck.
        deadline = 120 + sum(request.instruction_limit for request in requests) / 1e6
        with self.launch(program, given, deadline) as child:
            for request in requests:
                with CallMeter(counter, self.target, detail) as meter:
                    reply = self._read_reply(child, request, meter)
                yield reply
                if reply.fault:
                    return

    def _read_reply(self, child: process.Child, request: Request, meter: CallMeter) -> Reply:
        unknown_to_model: EngineError | None = None
        kind, payload = self._read_frame(child)
        reads = bytearray()
        while kind in (_FRAME_TRACE, _FRAME_DEVICE_READS):
            try:
                if kind == _FRAME_DEVICE_READS:
                    reads += payload
                elif not unknown_to_model:
                    meter.add(np.frombuffer(payload, STEP))
            except EngineError as error:
                # Code that has run wild is better described by the fault that follows.
                unknown_to_model = error
            kind, payload = self._read_frame(child)
        if kind == _FRAME_FAULT:
            fault, pc = _FAULT.unpack_from(payload)
            message = payload[_FAULT.size :].decode(errors="replace")
            return Reply(fault=Fault(get_args(FaultKind)[fault], message, pc))
        if unknown_to_model:
            raise unknown_to_model
        cycles, instructions, stack, calls, result, heap = _REPLY.unpack_from(payload)
        if not calls:
            raise EngineError(f"the driver never called {request.timed}")
        arena = bytes(payload[_REPLY.size :])
        return meter.finish(
            Reply(result, arena, cycles, instructions, stack, heap=heap, device_reads=bytes(reads))
        )

    def _read_frame(self, child: process.Child) -> tuple[int, bytearray]:
        header = child.stdout.read(_FRAME.size)
        if len(header) == _FRAME.size:
            kind, size = _FRAME.unpack(header)
            payload = bytearray(size)
            if child.stdout.readinto(payload) == size:
                return kind, payload
        status = child.wait()
        cause = "it timed out" if child.timed_out else child.stderr().strip()
        raise EngineError(f"{self.name} stopped: {cause or f'exit status {status}'}")


def _encode(firmware: Firmware, requests: Sequence[Request], want_trace: bool) -> bytes:
    target, symbols = firmware.target, firmware.symbols

    def region(name: str) -> tuple[int, int]:
        return symbols[f"__{name}_start"], symbols[f"__{name}_end"] - symbols[f"__{name}_start"]

    parts = [
        _LAYOUT.pack(
            *(target.flash.start, target.flash.size, target.ram.start, target.ram.size),
            *(*region("harness"), *region("code"), firmware.entry),
            *(symbols["bench_wait"], symbols["bench_request"], symbols["bench_arena"]),
            len(firmware.ram_image),
            *firmware.heap,
        ),
        firmware.image.ljust(target.flash.size, b"\xff"),
        firmware.ram_image,
    ]
    for request in requests:
        timed, size = symbols[request.timed], len(request.arena)
        limit, narrow = request.instruction_limit, request.narrow_arguments
        parts += [_REQUEST.pack(limit, timed, want_trace, size, narrow, request.interrupts)]
        parts += [request.block(), request.arena]
    return b"".join(parts)

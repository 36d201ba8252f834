"""SP is read only after instructions that may write it. These move it only on their second turn."""

import shutil

import pytest

from support.builds import build_assembly
from support.probe import run_probe

DEPTH = 64


@pytest.mark.parametrize(
    "write_sp",
    [
        "mov sp, r1",
        "mov.w sp, r1",
        "add sp, r2",
        "add.w sp, sp, r2",
        "sub.w sp, sp, r3",
        "ldr sp, [r0]",
        "ldr sp, [r0, #-0]",
        "msr msp, r1",
    ],
)
def test_on_cortex_m(write_sp):
    body = (
        "mov r12, sp; movs r3, #0; 1: sub r1, r12, r3; negs r2, r3; str r1, [r0];"
        f"{write_sp}; mov sp, r12;"
        f"adds r3, #{DEPTH}; cmp r3, #{DEPTH}; beq 1b; bx lr"
    )
    reply = run_probe(build_assembly("cortex-m3", body), bytes(8))
    assert (reply.fault, reply.stack) == (None, DEPTH)


@pytest.mark.skipif(
    not shutil.which("riscv64-unknown-elf-gcc"), reason="gcc-riscv64-unknown-elf is not installed"
)
@pytest.mark.parametrize(
    "write_sp",
    ["c.mv sp, a1", "addi sp, a1, 0", "c.add sp, a2", "sub sp, sp, a3", "lw sp, 0(a0)"],
)
def test_on_rv32(write_sp):
    body = (
        f"mv t0, sp; li a3, 0; li t1, {DEPTH}; 1: sub a1, t0, a3; neg a2, a3; sw a1, 0(a0);"
        f"{write_sp}; mv sp, t0; add a3, a3, t1; beq a3, t1, 1b; ret"
    )
    reply = run_probe(build_assembly("rv32", body), bytes(8))
    assert (reply.fault, reply.stack) == (None, DEPTH)

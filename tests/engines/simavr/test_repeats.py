"""Without a trace, the runner repeats what simavr has run. Nobody may be able to tell."""

import shutil
from pathlib import Path

import pytest

from aeadbench import paths, process
from aeadbench.build.host_program import HostProgram, build_host_program
from aeadbench.checks.recipes import Recipe
from aeadbench.engines import open_engine
from aeadbench.model.exchange import Detail
from support.builds import build_assembly, shared_build
from support.probe import probe_request

START_TIMER = "ldi r24, 1; sts 0x81, r24"
ENGINES = paths.PACKAGE / "engines"


def every_opcode(engines):
    program = HostProgram(
        "every-opcode",
        (Path(__file__).with_name("every_opcode.c"), engines / "simavr" / "avr_decode.c"),
        (f'-DREPEAT_SOURCE="{engines / "simavr" / "avr_repeat.c"}"',),
        ("-lsimavr",),
    )
    return process.run([build_host_program(program)], deadline=120).stdout.splitlines()[-1]


def test_every_opcode_is_repeated_as_simavr_runs_it():
    count, word = every_opcode(ENGINES).split(" ", 1)
    assert word == "repeated"
    assert int(count) > 53_000


def test_a_wrong_half_carry_is_found(tmp_path):
    for folder in ("simavr", "runner"):
        shutil.copytree(ENGINES / folder, tmp_path / folder)
    source = tmp_path / "simavr" / "avr_repeat.c"
    source.write_text(source.read_text().replace("carries >> 4 & 1", "carries >> 3 & 1"))
    assert every_opcode(tmp_path).endswith("differs")


@pytest.mark.parametrize("impl", ["aes-gcm/ct", "aes-gcm/tuned", "chachapoly/tuned"])
def test_ciphers_count_as_in_single_steps(impl):
    built = shared_build("avr", impl)
    cases = built.cases([Recipe("encrypt", 131, 21), Recipe("decrypt", 64, 0)])
    repeated, singly = (
        [(each.counts, each.stack, each.mismatch) for each in built.attempts(cases, detail)]
        for detail in (Detail.COUNTS, Detail.TRACE)
    )
    assert repeated == singly


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("movw r26, r24; 1: st X+, r1; rjmp 1b", "wild-access"),
        ("movw r26, r24; 1: ld r0, X+; rjmp 1b", "wild-access"),
        ("in r26, 0x3d; in r27, 0x3e; adiw r26, 1; 1: ld r0, X+; rjmp 1b", "wild-access"),
        ("in r26, 0x3d; in r27, 0x3e; adiw r26, 3; 1: ld r0, -X; rjmp 1b", "wild-access"),
        ("1: push r0; rjmp 1b", "stack-overflow"),
        ("1: pop r0; rjmp 1b", "wild-access"),
        ("ldi r24, 9; 1: dec r24; brne 1b; rjmp bench_wait", "wild-access"),
        ("ldi r24, 9; 1: push r0; dec r24; brne 1b; ldi r24, 9; 2: pop r0; dec r24; brne 2b", None),
        ("ldi r24, 9; 1: sbrc r24, 0; adiw r26, 12; dec r24; breq .+0; brne 1b", None),
        ("ldi r24, 9; 1: cpse r24, r22; lds r0, bench_arena; dec r24; brne 1b", None),
        (f"{START_TIMER}; 1: lds r24, 0x84; lds r25, 0x85; cpi r25, 4; brlo 1b", None),
        (f"{START_TIMER}; ldi r24, 99; 1: dec r24; brne 1b; lds r24, 0x84; lds r25, 0x85", None),
        ("ldi r26, 18; clr r27; ldi r25, 6; 1: st X+, r25; dec r25; brne 1b; mov r24, r23", None),
        (
            "ldi r24, 9; 1: push r0; in r26, 0x3d; in r27, 0x3e; push r0; pop r0; adiw r26, 1; "
            "out 0x3e, r27; inc r0; out 0x3d, r26; dec r24; brne 1b",
            None,
        ),
    ],
)
def test_loops_end_as_in_single_steps(body, fault):
    firmware = build_assembly("avr", f"{body}; ret")
    requests = [probe_request(bytes(64), 4)] * 2
    repeated, singly = (
        [
            (reply.fault, reply.result, reply.arena, reply.cycles, reply.instructions, reply.stack)
            for reply in open_engine(firmware.target).run(firmware, requests, detail)
        ]
        for detail in (Detail.COUNTS, Detail.TRACE)
    )
    assert repeated == singly
    found = repeated[0][0]
    assert (found and found.kind) == fault

"""A build is reused only if nothing that it read, or would read now, has changed."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from aeadbench import paths
from aeadbench.build import cache
from aeadbench.build.host_program import HostProgram, build_host_program, library_version
from aeadbench.catalog.targets import load_target
from aeadbench.errors import UserError
from support.builds import build, failure_of, toolchain
from support.objects import archive, compile_object
from support.probe import folder_probe, result_of, returning
from support.toy_cipher import write_files

M3 = "cortex-m3"
TARGETS = ["avr", M3, "msp430"]
"""The oldest binutils, today's, and LLVM's."""


def rewrite(path, text):
    """As `cp -p` or an unpacked archive does, it leaves the time as it was."""
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def answer(*arguments):
    return result_of(build(*arguments))


@pytest.fixture
def steps_run(monkeypatch):
    ran, run_steps = [], cache.run_steps

    def noting(folder, steps, at_once):
        ran.extend(step.output for step in steps)
        run_steps(folder, steps, at_once)

    monkeypatch.setattr(cache, "run_steps", noting)
    return ran


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.matrix
def test_headers_that_change_or_appear(tmp_path, target):
    home = tmp_path / "a b#$c"
    top = '#include "sub/value.h"\n#if __has_include(<more.h>)\n#include <more.h>\n#endif'
    write_files(home, {"probe.c": returning("VALUE", top), "late/sub/value.h": "#define VALUE 1"})
    given = target, folder_probe(home, f"-I{home}/early", "-isystem", home / "late")
    assert answer(*given) == 1
    rewrite(home / "late/sub/value.h", "#define VALUE 2")
    assert answer(*given) == 2
    for value, name in enumerate(["early/sub/value.h", "sub/value.h", "late/more.h"], 3):
        write_files(home, {name: f"#undef VALUE\n#define VALUE {value}"})
        assert answer(*given) == value
        assert str(home / name) in build(*given).sources


def test_a_failed_link_keeps_its_objects_until_they_are_edited(tmp_path, steps_run):
    write_files(tmp_path, {"probe.c": returning("absent()", "int absent(void);")})
    given = M3, folder_probe(tmp_path)
    assert failure_of(*given).status == "link-error"
    steps_run.clear()
    assert failure_of(*given).status == "link-error"
    assert steps_run == ["firmware.elf"]
    rewrite(tmp_path / "probe.c", returning("7"))
    assert answer(*given) == 7


def test_the_environments_include_path(tmp_path, monkeypatch):
    write_files(tmp_path, {"probe.c": returning("VALUE", "#include <value.h>")})
    for value in (1, 2):
        write_files(tmp_path, {f"{value}/value.h": f"#define VALUE {value}"})
        monkeypatch.setenv("CPATH", str(tmp_path / str(value)))
        assert answer("avr", folder_probe(tmp_path)) == value


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("operand", ['\\"value.bin\\"', '" QUOTED("value.bin") "'])
def test_files_that_the_assembler_includes(tmp_path, compiler, operand):
    top = (
        "#define QUOTED(name) #name\nextern const char value;\n"
        f'asm(".pushsection .rodata\\nvalue:\\n.incbin {operand}\\n.popsection");'
    )
    write_files(tmp_path, {"probe.c": returning("value", top), "late/value.bin": "1"})
    given = M3, folder_probe(tmp_path, f"-I{tmp_path}/early", f"-I{tmp_path}/late"), compiler
    assert answer(*given) == ord("1")
    rewrite(tmp_path / "late/value.bin", "2")
    assert answer(*given) == ord("2")
    write_files(tmp_path, {"early/value.bin": "3"})
    assert answer(*given) == ord("3")


def test_a_name_that_one_source_spells_is_kept_when_another_uses_a_macro(tmp_path):
    top = 'extern const char value;\nasm(".section .rodata; value: .incbin \\"sbox\\"; .text");'
    other = '#define NAME "other.bin"\n.section .rodata\n.incbin NAME\n'
    files = {"probe.c": returning("value", top), "other.S": other, "other.bin": "x", "sbox": "1"}
    write_files(tmp_path, files)
    code = folder_probe(tmp_path, f"-Wa,-I{tmp_path}", sources=["probe.c", "other.S"])
    assert answer(M3, code) == ord("1")
    rewrite(tmp_path / "sbox", "2")
    assert answer(M3, code) == ord("2")


@pytest.mark.parametrize("target", TARGETS)
def test_libraries_that_change_or_appear(tmp_path, target):
    write_files(tmp_path, {"probe.c": returning("value()", "int value(void);")})
    flags = f"-L{tmp_path}/first one", "-L", tmp_path / "last one", "-lvalue"
    given = target, folder_probe(tmp_path, *flags)
    for value, folder in enumerate(["last one", "last one", "first one"]):
        library = tmp_path / folder / "libvalue.a"
        archive(library, target, f"int value(void) {{ return {value}; }}")
        assert answer(*given) == value
        assert str(library) in build(*given).sources


def test_the_members_of_a_thin_archive(tmp_path):
    archive(tmp_path / "thin.a", M3, returning(1), how="rcsT")
    assert answer(M3, folder_probe(tmp_path, sources=["thin.a"])) == 1
    compile_object(tmp_path / "thin.o", M3, returning(2))
    assert answer(M3, folder_probe(tmp_path, sources=["thin.a"])) == 2


@pytest.mark.parametrize("target", TARGETS)
def test_a_script_that_the_linker_script_includes(tmp_path, target):
    target = load_target(target)
    script = f'INCLUDE "{target.linker_script}"\nINCLUDE more/value.inc'
    write_files(
        tmp_path, {"probe.c": returning(0), "my.ld": script, "more/value.inc": "value = 1;"}
    )
    target = replace(target, linker_script=tmp_path / "my.ld")
    assert build(target, folder_probe(tmp_path)).symbols["value"] == 1
    rewrite(tmp_path / "more/value.inc", "value = 2;")
    assert build(target, folder_probe(tmp_path)).symbols["value"] == 2


@pytest.mark.parametrize(
    ("flag", "text"),
    [("@{}", "-DVALUE={}"), ("-Wp,@{}", "-DVALUE={}"), ("-specs={}", "*cpp:\n+ -DVALUE={}\n")],
)
def test_specs_and_response_files(tmp_path, flag, text):
    write_files(tmp_path, {"probe.c": returning("VALUE"), "flags": text.format(1)})
    given = M3, folder_probe(tmp_path, flag.format(tmp_path / "flags"))
    assert answer(*given) == 1
    rewrite(tmp_path / "flags", text.format(2))
    assert answer(*given) == 2
    assert str(tmp_path / "flags") in build(*given).sources


def wrapped(folder, line):
    """The AVR target, with a compiler that is a script."""
    target, compiler = toolchain("avr")
    (folder / "my-gcc").write_text(f"#!/bin/sh\n{line}\n")
    (folder / "my-gcc").chmod(0o755)
    return replace(target, compilers=(replace(compiler, cc=str(folder / "my-gcc")),))


def test_a_compiler_replaced_in_place(tmp_path):
    write_files(tmp_path, {"probe.c": returning("VALUE")})
    for value in (1, 2):
        target = wrapped(tmp_path, f'exec avr-gcc -DVALUE={value} "$@"')
        assert answer(target, folder_probe(tmp_path)) == value


def test_a_source_that_is_saved_during_the_build(tmp_path):
    write_files(tmp_path, {"probe.c": returning(1), "next.c": returning(2)})
    save = f"cmp -s {tmp_path}/next.c {tmp_path}/probe.c || cp {tmp_path}/next.c {tmp_path}/probe.c"
    target = wrapped(tmp_path, f'avr-gcc "$@" || exit\ncase "$*" in */probe.c*) {save};; esac')
    assert [answer(target, folder_probe(tmp_path)) for _ in range(2)] == [1, 2]


@pytest.mark.parametrize("target", ["avr", M3, "host"])
def test_the_toolchains_own_files_are_recorded(tmp_path, target):
    write_files(tmp_path, {"probe.c": returning(1, "#include <string.h>")})
    firmware = build(target, folder_probe(tmp_path))
    names = {Path(name).name for name in firmware.sources}
    assert {"string.h", "libgcc.a", "cc1", "firmware.ld"} <= names
    assert {"as", "ld"} <= {name.removesuffix(".bfd").split("-")[-1] for name in names}
    recorded = firmware.sources, firmware.flags, firmware.compile_flags, firmware.link_flags
    assert str(paths.cache_folder()) not in repr(recorded)


def test_only_what_changed_is_built_again_unless_fresh(tmp_path, monkeypatch, steps_run):
    monkeypatch.setenv("AEADBENCH_CACHE", str(tmp_path / "cache"))
    write_files(tmp_path, {"probe.c": returning(1)})

    def steps(**more):
        steps_run.clear()
        build("avr", folder_probe(tmp_path), **more)
        return list(steps_run)

    every = steps()
    assert any("driver" in name for name in every)
    assert steps() == []
    rewrite(tmp_path / "probe.c", returning(2))
    assert steps() == ["0-probe.o", "firmware.elf"]
    assert [steps(fresh=token) for token in ("a", "a", "", "b")] == [every, [], [], every]


DAMAGES = {
    "emptied": lambda path: path.write_bytes(b""),
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "deleted": lambda path: path.unlink(),
    "not executable": lambda path: path.chmod(0o644),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_heals(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("AEADBENCH_CACHE", str(tmp_path / "cache"))
    write_files(tmp_path, {"probe.c": returning(1), "main.c": "int main(void) { return 7; }"})
    target = replace(load_target("avr"), supplement=())
    runner = HostProgram("runner", (tmp_path / "main.c",))
    whole = build(target, folder_probe(tmp_path)).elf.read_bytes()
    build_host_program(runner)
    # Each kind alone, since the loss of one may hide that of another.
    for pattern in ("*.ld", "*.elf", "*runner", "*.json", "*.o"):
        for path in tmp_path.glob(f"cache/builds/*/{pattern}"):
            DAMAGES[damage](path)
        assert build(target, folder_probe(tmp_path)).elf.read_bytes() == whole
        assert subprocess.run([build_host_program(runner)], timeout=60).returncode == 7


def test_a_full_disk_is_not_the_codes_failure(tmp_path):
    write_files(tmp_path, {"probe.c": returning(1)})
    target = wrapped(tmp_path, 'case "$*" in *" -c "*) exec cat "$0" >/dev/full;; esac')
    with pytest.raises(UserError, match=r"no room to build .*AEADBENCH_CACHE"):
        build(target, folder_probe(tmp_path))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_any_character_in_the_caches_path(tmp_path, monkeypatch, compiler):
    monkeypatch.setenv("AEADBENCH_CACHE", str(tmp_path / "100% a,b $c #d|e"))
    write_files(tmp_path, {"probe.c": returning(1), "more.S": ""})
    target = replace(load_target(M3), supplement=())
    code = folder_probe(tmp_path, sources=["probe.c", "more.S"])
    assert "probe" in build(target, code, compiler, "Os+lto").symbols


def test_a_librarys_version_is_that_of_the_file_that_is_linked(tmp_path, monkeypatch):
    archive(tmp_path / "libprivate.a", "host", "int patched;")
    monkeypatch.setenv("LIBRARY_PATH", str(tmp_path))
    assert "unknown version (SHA-256 " in library_version.__wrapped__("private")
    write_files(tmp_path, {"pkgconfig/private.pc": "Version: 9.9"})
    assert library_version.__wrapped__("private") == "9.9"
    installed = library_version.__wrapped__("simavr")
    soname = next(Path("/usr/lib").glob("*/libsimavr.so")).readlink().name
    command = ["cc", "-shared", "-o", tmp_path / soname, tmp_path / "libprivate.o"]
    subprocess.run(command, check=True, timeout=60)
    write_files(tmp_path, {"pkgconfig/simavr.pc": "Version: 9.8"})
    monkeypatch.delenv("LIBRARY_PATH")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert library_version.__wrapped__("simavr") == "9.8" != installed

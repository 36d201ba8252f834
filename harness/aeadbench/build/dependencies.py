"""What a step read, and where a new file would have been read in its place.

Compilers and linkers report most of it. Paths are strings here, since a build has hundreds and
each is looked at on every run.
"""

# ruff: noqa: PTH113, PTH117, PTH118, PTH120, PTH123, PTH208
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path

from aeadbench.build.flags import with_response_files
from aeadbench.build.ninja import Step
from aeadbench.build.toolchain import is_bare_linker

ENVIRONMENT = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH"),
    *("GCC_EXEC_PREFIX", "CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG", "SOURCE_DATE_EPOCH"),
    *("LD_LIBRARY_PATH", "LD_RUN_PATH", "LDEMULATION", "GNUTARGET"),
)
"""The variables that change what a compiler or a linker does."""

Searches = dict[str, dict[str, list[str]]]
"""For each kind of file: the `folders` in which it is looked for, and the `names`."""

_SEARCH_LIST = re.compile(r"search starts here:\n((?: .*\n)*)")
_IGNORED_FOLDER = re.compile(r'^ignoring \w+ directory "(.*)"', re.MULTILINE)
_REPORTED_FILE = re.compile(
    r'^(?: ?"?|\S*lld\S*: |attempt to open |opened script file |found \S+ at |Reading specs from '
    r"|Configuration file: |COLLECT_GCC=)(/.*)",
    re.MULTILINE,
)
_PROGRAM_ON_PATH = re.compile(r"^(?: |COLLECT_GCC=)([\w+.-]+)(?: -|$)", re.MULTILINE)
_MISSED_FILE = re.compile(r"^(?:attempt to open|cannot find script file) (/.*?)(?: failed)?$", re.M)
_PATH_LIST = re.compile(r"^(?:COMPILER|LIBRARY)_PATH=(.*)", re.MULTILINE)
_INCLUDE = re.compile(r'include(?:_next)?[ \t(]*["<]([^">\n]+)[">]')
_ASSEMBLER_INCLUDE = re.compile(r"(?<![\w)\]])(?:\\[nt])*\.(?:include|incbin)\b[ \t]*(.*)", re.I)
_LITERAL = re.compile(r'\\?"([^"\\\s][^"\\\n]*)\\?"')
_FILE_LIKE = re.compile(r"[\w./+-]+")
_THIN_ARCHIVE = b"!<thin>\n"


def compile_step(output: str, source: Path, command: Iterable[str]) -> Step:
    reporting = ("-v", "-MD", "-MF", f"{output}.d")
    return Step(output, (source,), (*command, "-c", str(source), "-o", output), reporting)


def link_step(output: str, inputs: Iterable[Path | str], command: tuple[str, ...]) -> Step:
    reporting = ("--verbose",) if is_bare_linker(command[0]) else ("-v", "-Wl,-v,--verbose")
    return Step(output, tuple(inputs), (*command, "-o", output), reporting)


def files_read(folder: Path, steps: Sequence[Step], searches: Searches) -> dict[str, set[str]]:
    """For each step's output: itself, and all that was read. Adds where they looked to `searches`.

    The steps share most of their headers, so those are searched once, for all of them together.
    """
    reports = {step.output: _Report(folder, step) for step in steps}
    compiling = [each for each in reports.values() if each.compiled]
    words, log = _joined(compiling)
    unlisted = _included({f for each in compiling for f in each.compiled}, words, log, searches)
    others = {file for each in reports.values() for file in each.others}
    _note_library_search(others, *_joined(reports.values()), searches)
    members = {file: _thin_archive_members(file) for file in others}
    read = {}
    for step in steps:
        report = reports[step.output]
        files = report.compiled | report.others | (unlisted if report.compiled else set())
        files |= {member for file in report.others for member in members[file]}
        outside = (file for file in files if not file.startswith(f"{folder}{os.sep}"))
        read[step.output] = {step.output, *map(str, step.inputs), *filter(os.path.isabs, outside)}
    return read


class _Report:
    """What one step said that it read."""

    def __init__(self, folder: Path, step: Step) -> None:
        self.log = _text(str(folder / step.log))
        self.words, response_files = with_response_files(_passed_on(step.command))
        self.compiled: set[str] = set()
        if "-MD" in step.reporting:
            self.compiled = {str(step.inputs[0]), *_depfile(folder / f"{step.output}.d")}
        named = {*map(str, response_files), *_named_files(self.words)}
        self.others = (named | _reported(step.command[0], self.log)) - self.compiled


def _joined(reports: Collection[_Report]) -> tuple[list[str], str]:
    words = [word for report in reports for word in report.words]
    return words, "\n".join(report.log for report in reports)


def findable(searches: Searches) -> list[str]:
    """Every file that a search could find. A new one may shadow what was found before."""
    found = set()
    for search in searches.values():
        by_first_part: dict[str, list[str]] = {}
        for name in search["names"]:
            by_first_part.setdefault(name.partition("/")[0].casefold(), []).append(name)
        for folder in search["folders"]:
            with suppress(OSError):
                entries = {"", ".", "..", *map(str.casefold, os.listdir(folder))}
                names = (
                    n for first in entries & by_first_part.keys() for n in by_first_part[first]
                )
                found |= {os.path.join(folder, name) for name in names}
    return sorted(filter(os.path.isfile, found))


def _note(searches: Searches, kind: str, folders: Iterable[str], names: Iterable[str]) -> None:
    search = searches.setdefault(kind, {"folders": [], "names": []})
    absolute = {os.path.realpath(folder) for folder in set(folders) if os.path.isabs(folder)}
    search["folders"] = sorted({*search["folders"], *absolute})
    search["names"] = sorted({*search["names"], *names})


def _included(files: set[str], words: list[str], log: str, searches: Searches) -> set[str]:
    """What no depfile lists: the assembler's includes, and GCC's precompiled headers."""
    listed = [line[1:] for lines in _SEARCH_LIST.findall(log) for line in lines.splitlines()]
    folders = {*listed, *_IGNORED_FOLDER.findall(log), *_values(words, "-I")}
    folders |= {os.path.dirname(file) for file in files}
    texts = [*map(_text, files), "\n".join(words)]
    # The text gives names that were only asked after, and the paths those that a macro spelt.
    names = {name for text in texts for name in _INCLUDE.findall(text)}
    for prefix in {f"{spelt}/" for f in folders for spelt in (f.rstrip("/"), os.path.realpath(f))}:
        names |= {file.removeprefix(prefix) for file in files if file.startswith(prefix)}
    precompiled = {f"{name}.gch" for name in names}
    found: set[str] = set()
    wanted = precompiled | _assembler_names(texts)
    while new := {*findable({"": {"folders": [*folders], "names": [*wanted]}})} - found:
        found |= new
        wanted |= _assembler_names([*texts, *map(_text, found)])
    _note(searches, "headers", folders, names | wanted)
    return found


def _assembler_names(texts: list[str]) -> set[str]:
    """Where a macro gives the name, any word or string may be it."""
    likely = [t for t in texts if ".inc" in t or ".INC" in t]
    operands = [_LITERAL.match(rest) for t in likely for rest in _ASSEMBLER_INCLUDE.findall(t)]
    named = {operand[1] for operand in operands if operand}
    if all(operands):
        return named
    words = {word for text in texts for word in _FILE_LIKE.findall(text) if "." in word[1:-1]}
    return named | words | {name for text in texts for name in _LITERAL.findall(text)}


def _reported(program: str, log: str) -> set[str]:
    """Programs, specs, libraries and scripts. A path may hold spaces, and words may follow it."""
    found = {shutil.which(name) or "" for name in {program, *_PROGRAM_ON_PATH.findall(log)}}
    for line in _REPORTED_FILE.findall(log):
        beginnings = accumulate(line.split(" ")[:16], "{} {}".format)
        found |= {beginning.removesuffix('"') for beginning in beginnings}
    return set(filter(os.path.isfile, found))


def _note_library_search(files: set[str], words: list[str], log: str, searches: Searches) -> None:
    lists = _PATH_LIST.findall(log)
    lists += [os.environ.get(name, "") for name in ("LIBRARY_PATH", "COMPILER_PATH")]
    missed = [file for file in _MISSED_FILE.findall(log) if not file.endswith(" succeeded")]
    folders = [
        *(*_values(words, "-L"), *_values(words, "-B"), *map(os.path.dirname, missed)),
        *(folder for joined in lists for folder in joined.split(os.pathsep)),
    ]
    names = {"specs", *map(os.path.basename, (*files, *missed))}
    names |= {f"lib{name}.{kind}" for name in _values(words, "-l") for kind in ("a", "so")}
    _note(searches, "libraries", folders, names)


def _passed_on(command: Iterable[str]) -> Iterator[str]:
    """The words of a command, with those for the assembler and the linker taken out of theirs."""
    for word in command:
        if word.startswith(("-Wl,", "-Wa,", "-Wp,")):
            yield from word.split(",")[1:]
        elif word not in ("-Xlinker", "-Xassembler"):
            yield word


def _values(words: list[str], option: str) -> list[str]:
    pairs = pairwise([*words, ""])
    return [
        word[len(option) :] or following for word, following in pairs if word.startswith(option)
    ]


def _named_files(words: Iterable[str]) -> Iterator[str]:
    """A file that any flag names, such as a plug-in or a profile, is taken to be read."""
    for word in words:
        if (match := re.match(r"(?:-[\w-]+=?)?(/.*)", word)) and os.path.isfile(match[1]):
            yield match[1]


def _depfile(path: Path) -> list[str]:
    rule = _text(str(path)).replace("\\\n", " ").partition("\n")[0].partition(": ")[2]
    words = re.findall(r"(?:\\[ \t]|[^ \t])+", rule)
    return [re.sub(r"\\([ \t#:])", r"\1", word).replace("$$", "$") for word in words]


def _thin_archive_members(archive: str) -> list[str]:
    """Such an archive holds only the names of its objects."""
    with open(archive, "rb") as file:
        if file.read(len(_THIN_ARCHIVE)) != _THIN_ARCHIVE:
            return []
    names = re.findall(r"^(.+)/$", _text(archive), re.MULTILINE)
    return [*filter(os.path.isfile, (os.path.join(os.path.dirname(archive), n) for n in names))]


def _text(path: str) -> str:
    """Decoded as paths are, since it is read for the paths in it."""
    try:
        return os.fsdecode(Path(path).read_bytes())
    except OSError:
        return ""

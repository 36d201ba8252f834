"""Keeps each build in a folder of its own, and decides which of its steps must run again."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from aeadbench.build.dependencies import ENVIRONMENT, Searches, files_read, findable
from aeadbench.build.ninja import NINJA_FILE, Step, StepFailed, run_steps
from aeadbench.build.toolchain import version_of
from aeadbench.files import locked, sha256_of, write_atomically, write_changed
from aeadbench.paths import cache_folder
from aeadbench.process import usable_cores

_RECORD = "hashes.json"
_SHARED_AT_ONCE = 4
_SETTLED_NS = 3_000_000_000
"""Longer than any file system's tick, within which a second edit would leave the same times."""

_hashes: dict[str, str] = {}
"""By `_stamp`, so that a compiler or a large library is read only when it may have changed."""


@dataclass(frozen=True)
class Made:
    outputs: dict[str, Path]
    """What no other step takes in, each under a name that its hash decides."""
    sources: dict[Path, str]
    """The hash of all that was read outside the build's folder, by the path that the tool used."""


@dataclass
class _StepRecord:
    """What a folder's outputs were made from."""

    token: str = ""
    steps: dict[str, list[str]] = field(default_factory=dict)
    """For each output: itself, and every file that was read to make it."""
    hashes: dict[str, str] = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)
    searches: Searches = field(default_factory=dict)
    findable: list[str] = field(default_factory=list)


def make(
    steps: Sequence[Step],
    *,
    files: Mapping[str, bytes] | None = None,
    fresh: str = "",
    shared: bool = False,
) -> Made:
    """`files` are written first. With `fresh`, only what was built under that token is kept.

    Other jobs wait for what is `shared`, so its steps run side by side.
    """
    files = files or {}
    folder = cache_folder("builds", _key(steps, files))
    with locked(folder):
        write_changed(folder, files)
        record = _read_record(folder)
        if fresh not in ("", record.token) or findable(record.searches) != record.findable:
            record = _StepRecord(fresh)
        if stale := _stale(folder, steps, record):
            (folder / _RECORD).unlink(missing_ok=True)
            try:
                run_steps(folder, stale, min(_SHARED_AT_ONCE, usable_cores()) if shared else 1)
            except StepFailed as failure:
                if failure.step:
                    _keep_what_was_made(folder, stale, failure.step, record)
                raise
            _update(folder, stale, record)
        final = record.steps.keys() - {file for step in steps for file in step.inputs}
        return Made(
            {name: _published(folder / name, record.hashes[name]) for name in final},
            {Path(file): digest for file, digest in record.hashes.items() if file[0] == os.sep},
        )


def _key(steps: Sequence[Step], files: Mapping[str, bytes]) -> str:
    programs = sorted({step.command[0] for step in steps})
    deciding = (
        *(steps, {name: hashlib.sha256(content).digest() for name, content in files.items()}),
        [version_of(program) for program in programs],
        [shutil.which(program) for program in (*programs, "as", "ld")],
        [os.environ.get(name) for name in ENVIRONMENT],
    )
    return hashlib.sha256(repr(deciding).encode()).hexdigest()[:20]


def _read_record(folder: Path) -> _StepRecord:
    """A record that is missing or damaged vouches for nothing."""
    with suppress(OSError, ValueError, TypeError):
        seal, text = (folder / _RECORD).read_text().split("\n", 1)
        if json.loads(seal) == hashlib.sha256(text.encode()).hexdigest():
            record = _StepRecord(**json.loads(text))
            _hashes.update({stamp: record.hashes[file] for file, stamp in record.stamps.items()})
            return record
    return _StepRecord()


def _stale(folder: Path, steps: Sequence[Step], record: _StepRecord) -> list[Step]:
    """By content, since an edit may leave a file looking no newer."""
    changed = {file for file, old in record.hashes.items() if not old or _hash(folder, file) != old}
    for step in steps:
        if step.output not in record.steps or not changed.isdisjoint(record.steps[step.output]):
            changed.add(step.output)
    return [step for step in steps if step.output in changed]


def _keep_what_was_made(
    folder: Path, stale: Sequence[Step], failed: Step, record: _StepRecord
) -> None:
    """Code that is too large for its chip is slow to compile, and fails again in each run."""
    for step in stale:
        record.steps.pop(step.output, None)
    made = [step for step in stale if step != failed and (folder / step.output).exists()]
    _update(folder, made, record)


def _update(folder: Path, ran: Sequence[Step], record: _StepRecord) -> None:
    for output, files in files_read(folder, ran, record.searches).items():
        record.steps[output] = sorted(files)
    every = sorted({file for files in record.steps.values() for file in files})
    record.hashes = {file: _hash(folder, file) for file in every}
    stamps = {file: _stamp(os.path.join(folder, file)) for file in every}  # noqa: PTH118
    record.stamps = {f: s for f, s in stamps.items() if _hashes.get(s) == record.hashes[f]}
    record.findable = findable(record.searches)
    # A file that was saved meanwhile may not be the one that was read.
    began = (folder / NINJA_FILE).stat().st_ctime_ns
    with suppress(FileNotFoundError):
        outside = (Path(file) for file in (*every, *record.findable) if file[0] == os.sep)
        if all(file.stat().st_ctime_ns <= began for file in outside):
            text = json.dumps(asdict(record))
            seal = json.dumps(hashlib.sha256(text.encode()).hexdigest())
            write_atomically(folder / _RECORD, f"{seal}\n{text}")


def _hash(folder: Path, file: str) -> str:
    path = os.path.join(folder, file)  # noqa: PTH118
    stamp = _stamp(path)
    digest = _hashes.get(stamp) or sha256_of(Path(path))
    if stamp and digest:
        _hashes[stamp] = digest
    return digest


def _stamp(path: str) -> str:
    """Differs after any write, as no program can set a change time. Empty if it is too recent."""
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116
        if time.time_ns() - status.st_ctime_ns > _SETTLED_NS:
            times = f"{status.st_mtime_ns}:{status.st_ctime_ns}"
            return f"{status.st_dev}:{status.st_ino}:{status.st_size}:{times}"
    return ""


def _published(output: Path, sha256: str) -> Path:
    """Another run may rebuild `output` while this one still reads it, so it reads a copy."""
    path = output.with_name(f"{sha256[:16]}-{output.name}")
    if _hash(path.parent, path.name) != sha256:
        write_atomically(path, output.read_bytes())
    if not os.access(path, os.X_OK):
        path.chmod(0o755)
    return path

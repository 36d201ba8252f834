"""The only owner of subprocesses. Each has a deadline, and none outlives aeadbench."""

import io
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from aeadbench.errors import UserError

Command = Sequence[str | Path]


class Cancelled(BaseException):
    """Raised in worker threads while `cancelling` holds, so that no cut-off job counts as done."""


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str
    timed_out: bool

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.timed_out


class Child:
    """A running subprocess, the leader of its own process group."""

    def __init__(self, popen: "subprocess.Popen[bytes]", stderr: IO[bytes]) -> None:
        assert isinstance(popen.stdout, io.BufferedReader)
        self._popen = popen
        self._stderr = stderr
        self.stdin = popen.stdin
        self.stdout = popen.stdout
        self.timed_out = False

    def wait(self) -> int:
        return self._popen.wait()

    def stderr(self) -> str:
        return written_so_far(self._stderr)

    def has_written(self, within_seconds: float = 0) -> bool:
        return is_readable(self.stdout, within_seconds)

    def ask_to_stop(self) -> None:
        if self._popen.poll() is None:
            self._signal(signal.SIGTERM)

    def stop(self) -> None:
        self.ask_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(1)
        self._signal(signal.SIGKILL)
        self._popen.wait()

    def expire(self) -> None:
        self.timed_out = True
        self.stop()

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, number)


_lock = threading.Lock()
_children: set[Child] = set()
_cancelled = threading.Event()
_watchdog: "subprocess.Popen[bytes] | None" = None


def written_so_far(file: IO[bytes]) -> str:
    """All that another process has written to the file, without moving that one's position."""
    descriptor = file.fileno()
    return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")


def is_readable(pipe: IO[bytes], within_seconds: float = 0) -> bool:
    """The end of the file counts."""
    poller = select.poll()
    poller.register(pipe)
    return bool(poller.poll(within_seconds * 1000))


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _tell_watchdog(line: str) -> None:
    global _watchdog
    if _watchdog is None or _watchdog.poll() is not None:
        _watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("watchdog.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
    assert _watchdog.stdin is not None
    _watchdog.stdin.write(f"{line}\n".encode())


def remove_at_exit(folder: Path) -> None:
    """For a temporary folder, which a process that is killed cannot remove itself."""
    with _lock:
        _tell_watchdog(f"+{json.dumps(str(folder.absolute()))}")


def check_cancelled() -> None:
    """For long work in a thread that starts no subprocess, such as a serial exchange."""
    if _cancelled.is_set():
        raise Cancelled


@contextmanager
def cancelling() -> Iterator[None]:
    """Ends every child, and refuses new ones while the caller waits for its threads."""
    with _lock:
        _cancelled.set()
        running = list(_children)
    try:
        for child in running:
            child.ask_to_stop()
        for child in running:
            child.stop()
        yield
    finally:
        _cancelled.clear()


@contextmanager
def spawn(
    command: Command,
    *,
    deadline: float,
    stdin: bytes | None = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    pass_fds: Sequence[int] = (),
) -> Iterator[Child]:
    """Starts a command whose output is read as it comes. Leaving the block ends it.

    `stdin` is its whole input, or None for a pipe. `env` adds to ours. `deadline` is in seconds.
    """
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as stderr:
        given.write(stdin or b"")
        given.seek(0)
        with _lock:
            check_cancelled()
            try:
                popen = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE if stdin is None else given,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    cwd=cwd,
                    # Tools' messages are parsed, and stored in results.
                    env={**os.environ, "LC_ALL": "C", **(env or {})},
                    start_new_session=True,
                    pass_fds=pass_fds,
                )
            except OSError as error:
                raise UserError(
                    f"{command[0]}: cannot be run ({error.strerror}). "
                    "`aeadbench doctor` says what to install."
                ) from error
            child = Child(popen, stderr)
            _children.add(child)
            _tell_watchdog(f"+{popen.pid}")
        timer = threading.Timer(deadline, child.expire)
        timer.daemon = True
        timer.start()
        try:
            yield child
        finally:
            timer.cancel()
            child.stop()
            for pipe in filter(None, (child.stdin, child.stdout)):
                with suppress(BrokenPipeError):
                    pipe.close()
            with _lock:
                _children.discard(child)
                _tell_watchdog(f"-{popen.pid}")
            check_cancelled()


def run(
    command: Command,
    *,
    deadline: float,
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Runs a command to its end, or to its deadline."""
    with spawn(command, deadline=deadline, stdin=stdin, cwd=cwd, env=env) as child:
        stdout = child.stdout.read().decode(errors="replace")
        return Finished(child.wait(), stdout, child.stderr(), child.timed_out)


def run_on_terminal(command: Command, *, deadline: float) -> bool:
    """Runs a command that may ask the user something, as sudo does. True if it succeeds."""
    try:
        # Its output is progress, which belongs on standard error.
        return subprocess.run(command, stdout=2, timeout=deadline, check=False).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False

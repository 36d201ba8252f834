"""Sends jobs to worker processes on this machine, and keeps those alive between stages.

Workers are forked from a subprocess like any other. Unlike those of `multiprocessing`, they do not
import the user's script, the death of one costs no other its job, and the watchdog ends them.
"""

import atexit
import fcntl
import os
import pickle
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from aeadbench import process
from aeadbench.errors import EngineError, UserError
from aeadbench.sweep.forking import STATUS_MARK
from aeadbench.sweep.installation import difference
from aeadbench.sweep.worker import Order

_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; from aeadbench.collector import collect_rarely; "
    "collect_rarely(); from aeadbench.sweep.worker import main; main({!r}, {!r})"
)
_MOST_EARLY = 4
"""With more cores than that, there are some to spare for importing."""
_IDLE_SECONDS = 300
"""After which a worker gives its memory back, as in a notebook that is left open."""


class WorkerDied(EngineError):
    """The job may well succeed in another."""


class OtherInstallation(UserError):
    pass


class Answered(NamedTuple):
    outcome: bytes
    """The pickled result and error."""
    printed: str


class _Worker:
    def __init__(self, theirs: ExitStack) -> None:
        """`theirs` closes the other ends of its pipes, once its parent has them."""
        orders, replies = os.pipe(), os.pipe()
        self._orders, self.replies = os.fdopen(orders[1], "wb"), os.fdopen(replies[0], "rb")
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        # Above the standard streams, of which this process may have been given some closed.
        ends = orders[0], replies[1], self._stderr.fileno()
        self.streams = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 3) for end in ends]
        for end in (*ends[:2], *self.streams):
            theirs.callback(os.close, end)
        self.parent: _Parent
        self.installation: dict[str, str] = {}
        self.retirement = threading.Timer(0, self.close)
        self._printed = 0

    def send(self, order: Order) -> None:
        # If it has died, reading from it says why.
        with suppress(BrokenPipeError):
            pickle.dump(order, self._orders)
            self._orders.flush()

    def receive(self, check_wanted: Callable[[], None]) -> Any:
        while not process.is_readable(self.replies, 0.5):
            check_wanted()
        try:
            return pickle.load(self.replies)
        except (EOFError, pickle.UnpicklingError):
            process.check_cancelled()
            if ending := process.written_so_far(self._stderr).partition(STATUS_MARK)[2]:
                status, said = int(ending.split()[0]), self.printed()
            else:
                status, said = self.parent.child.wait(), self.parent.child.stderr()
            cause = f"signal {-status}" if status < 0 else f"exit status {status}"
            last_words = said.strip().splitlines()[-1:]
            raise WorkerDied(": ".join([f"its worker ended with {cause}", *last_words])) from None

    def printed(self) -> str:
        """Since it was last asked."""
        text = process.written_so_far(self._stderr).partition(STATUS_MARK)[0]
        new, self._printed = text[self._printed :], len(text)
        return new.strip()

    def dismiss(self) -> None:
        """It leaves when it has no job."""
        with suppress(BrokenPipeError):
            self._orders.close()

    def close(self) -> None:
        self.dismiss()
        with self.replies, self._stderr:
            self.parent.release(self)


class _Parent:
    """The subprocess that some workers are forked from. They are in its process group."""

    def __init__(self, workers: Sequence[_Worker], modules: tuple[str, ...]) -> None:
        # An import may have left a finder of its own in the list.
        places = [str(Path(place).absolute()) for place in sys.path if isinstance(place, str)]
        streams = [worker.streams for worker in workers]
        self._workers, self._resources = set(workers), ExitStack()
        self._lock = threading.Lock()
        # Each subprocess of a job has a deadline of its own.
        self.child = self._resources.enter_context(
            process.spawn(
                [sys.executable, "-P", "-c", _PROGRAM.format(modules, streams), *places],
                deadline=threading.TIMEOUT_MAX,
                env={"OPENBLAS_NUM_THREADS": "1", "LC_ALL": os.environ.get("LC_ALL", "")},
                pass_fds=[descriptor for own in streams for descriptor in own],
            )
        )

    def release(self, worker: _Worker) -> None:
        """The last to be released ends whatever is left of them all."""
        with self._lock:
            self._workers.discard(worker)
            if not self._workers:
                self._resources.close()


_lock = threading.Lock()
_idle: list[_Worker] = []


def _start(count: int, modules: tuple[str, ...] = ()) -> list[_Worker]:
    with ExitStack() as theirs:
        workers = [_Worker(theirs) for _ in range(count)]
        parent = _Parent(workers, modules)
    for worker in workers:
        worker.parent = parent
    return workers


def start_early(count: int, *modules: str) -> None:
    """Imports what the jobs will need, once for `count` workers, while this process is starting."""
    # On macOS, libraries that are already loaded may not survive a fork.
    if not _idle and count > 1 and sys.platform == "linux":
        for worker in _start(min(count, _MOST_EARLY), modules):
            _rest(worker)


def call_worker(
    order: Order, ours: Mapping[str, str], check_wanted: Callable[[], None]
) -> Answered:
    """Waits for the answer of a worker whose installation is `ours`.

    If `check_wanted` raises an exception, the job is ended. Workers that started early end only
    together, as in `process.cancelling`.
    """
    worker = _take(ours) or _start(1)[0]
    try:
        worker.installation = worker.installation or worker.receive(check_wanted)
        if other := difference(ours, worker.installation):
            raise OtherInstallation(other)
        worker.send(order)
        answered = Answered(worker.receive(check_wanted), worker.printed())
    except BaseException:
        worker.close()
        raise
    _rest(worker)
    return answered


def _rest(worker: _Worker) -> None:
    worker.retirement = threading.Timer(_IDLE_SECONDS, _retire, [worker])
    worker.retirement.daemon = True
    with _lock:
        _idle.append(worker)
        worker.retirement.start()


def _take(ours: Mapping[str, str]) -> _Worker | None:
    with _lock:
        while _idle:
            worker = _idle.pop()
            worker.retirement.cancel()
            if not worker.installation and not worker.parent.child.has_written():
                return worker
            # An idle worker writes nothing, so all that there can be to read is the end of file.
            if not process.is_readable(worker.replies) and not difference(
                ours, worker.installation
            ):
                return worker
            worker.close()
    return None


def _retire(worker: _Worker) -> None:
    with _lock:
        if worker in _idle:
            _idle.remove(worker)
            worker.close()


@atexit.register
def close_idle_workers() -> None:
    with _lock:
        for worker in _idle:
            worker.retirement.cancel()
            worker.dismiss()
        while _idle:
            _idle.pop().close()

"""Makes several workers of one process, which then stays only to say how each of them ends."""

import gc
import json
import os
import signal
import sys
from collections.abc import Sequence

STATUS_MARK = "\0status "
"""Begins a last line in a worker's standard error."""


def fork_each(streams: Sequence[Sequence[int]]) -> None:
    """Forks a worker for each set of standard streams. It returns only in the workers."""
    # Or each worker's collector would walk, and so copy, the pages that they share.
    gc.freeze()
    workers = []
    for own in streams:
        if not (pid := os.fork()):
            for standard, descriptor in enumerate(own):
                os.dup2(descriptor, standard)
            for descriptor in (each for some in streams for each in some):
                os.close(descriptor)
            return
        workers.append((pid, own))
    # The workers get that signal too, and whoever sends it waits for this process.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # A new program gives up the memory of this one.
    os.execv(sys.executable, [sys.executable, "-I", "-S", __file__, json.dumps(workers)])


def _report_ends(workers: dict[int, list[int]]) -> None:
    while workers:
        pid, status = os.wait()
        if streams := workers.pop(pid, None):
            os.write(streams[2], f"{STATUS_MARK}{os.waitstatus_to_exitcode(status)}\n".encode())
            for descriptor in streams:
                os.close(descriptor)


if __name__ == "__main__":
    _report_ends(dict(json.loads(sys.argv[1])))

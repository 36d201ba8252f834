"""The program of a worker process: it takes one job at a time, and answers it.

It says first what its installation is. Both ways, a message is one pickle on a pipe.
"""

import atexit
import importlib
import os
import pickle
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import cloudpickle

from aeadbench import process
from aeadbench.errors import EngineError, UserError
from aeadbench.sweep.forking import fork_each
from aeadbench.sweep.installation import installation

_leaving = threading.Event()


class Order(NamedTuple):
    job: bytes
    """A pickled function of no arguments."""
    batch: str
    """Is the same for the jobs of one stage, which may share their oracles."""
    folder: str
    environment: dict[str, str]


def main(modules: Sequence[str], streams: Sequence[Sequence[int]]) -> None:
    """Imports `modules`, and then starts a worker on each set of standard streams."""
    atexit.register(_end_quickly)
    signal.signal(signal.SIGTERM, _leave)
    facts = installation()
    for module in modules:
        # The job that needs it reports what is wrong.
        with suppress(Exception):
            importlib.import_module(module)
    sys.stdout.flush()
    fork_each(streams)
    _serve(facts)


def _serve(facts: dict[str, str]) -> None:
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A plug-in may read and print.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(message: object) -> None:
        pickle.dump(message, replies)
        sys.stdout.flush()
        replies.flush()

    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="aeadbench-worker-"))
        process.remove_at_exit(Path(scratch))
        stack.callback(_if_loaded, "aeadbench.engines.renode.pool", "close_idle")
        tempfile.tempdir = scratch
        send(facts)
        batch = ""
        while orders.peek(1):
            order: Order = pickle.load(orders)
            if order.batch != batch:
                batch = order.batch
                _if_loaded("aeadbench.checks.oracles", "forget_oracles")
                importlib.invalidate_caches()
            send(_answer(order))
        _leave()


def _if_loaded(module: str, function: str) -> None:
    """A worker that only draws figures is spared the import."""
    if module in sys.modules:
        getattr(sys.modules[module], function)()


def _leave(*_: object) -> None:
    # A second signal must not cut the clearing up short.
    signal.signal(signal.SIGTERM, lambda *_: None)
    _leaving.set()
    sys.exit()


def _end_quickly() -> None:
    """The last exit handler. Taking the modules apart would only keep the command waiting."""
    if _leaving.is_set():
        sys.stdout.flush()
        os._exit(0)


def _answer(order: Order) -> bytes:
    """The job's result and its error, of which one is None."""
    error: Exception
    try:
        os.chdir(order.folder)
        if os.environ != order.environment:
            os.environ.clear()
            os.environ.update(order.environment)
        return bytes(cloudpickle.dumps((pickle.loads(order.job)(), None)))
    # Made anew, since a subclass with arguments of its own cannot be unpickled.
    except UserError as raised:
        error = UserError(str(raised))
    except EngineError as raised:
        error = EngineError(str(raised))
    except OSError as raised:
        error = OSError(raised.errno, raised.strerror or str(raised), raised.filename)
    except Exception:
        error = RuntimeError(f"in a worker:\n{traceback.format_exc()}")
    return pickle.dumps((None, error))

"""Pickles a job for a worker process."""

import io
import pickle
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar

import cloudpickle

from aeadbench.engines import Engine
from aeadbench.errors import UserError
from aeadbench.model.target import Target

T = TypeVar("T")
U = TypeVar("U")


class _JobPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: object) -> Any:
        # An engine may hold a lock or a library, and must find the worker's own tools.
        if isinstance(thing, Engine):
            return _reopened, (type(thing), thing.target)
        return super().reducer_override(thing)


def _reopened(kind: type[Engine], target: Target) -> Engine:
    engine = kind(target)
    if missing := [need.name for need in engine.needs() if not need.found]:
        raise UserError(f"{engine.name} needs {', '.join(missing)}, not installed.")
    engine.check_target()
    return engine


def pickled(job: Callable[..., object]) -> bytes:
    file = io.BytesIO()
    _JobPickler(file).dump(job)
    return file.getvalue()


def for_a_stage(work: Callable[[T], U], batch: str) -> Callable[[T], U]:
    """It is pickled once, and a worker keeps its copy for as long as the batch is the same."""
    return partial(_call, pickled(work), batch)


def _call(work: bytes, batch: str, item: object) -> Any:
    return _unpickled(work, batch)(item)


@lru_cache(maxsize=1)
def _unpickled(work: bytes, batch: str) -> Any:
    return pickle.loads(work)

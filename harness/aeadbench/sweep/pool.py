"""Runs jobs side by side: in this process, in worker processes, or on a cluster.

There is one executor. Each of its threads sees one job through, wherever that runs.
"""

import os
import pickle
import secrets
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from aeadbench import process
from aeadbench.errors import EngineError, UserError
from aeadbench.grouping import grouped
from aeadbench.model.outcome import ENGINE_ERROR, Failure
from aeadbench.process import usable_cores
from aeadbench.sweep.cluster import Cluster
from aeadbench.sweep.installation import installation
from aeadbench.sweep.pickling import for_a_stage, pickled
from aeadbench.sweep.worker import Order
from aeadbench.sweep.workers import OtherInstallation, WorkerDied, call_worker

T = TypeVar("T")
U = TypeVar("U")

_MOST_AT_ONCE = 1024
_TRIES = 3
"""Of a job whose worker dies. The last is made alone, in case memory was short."""


class Observer:
    """Is told how the work is going. This one says nothing."""

    def stage(self, name: str, total: int) -> None:
        pass

    def progress(self, finished: int, running: Sequence[str]) -> None:
        """`running` is in the order of starting."""

    def notice(self, text: str) -> None:
        pass

    def warn(self, text: str) -> None:
        """For what is not done as the user asked."""


@dataclass(frozen=True)
class Pool:
    workers: int | None = None
    """None for one on each core, or for all that the cluster has."""
    observer: Observer = field(default_factory=Observer)
    cluster: Cluster | None = None

    def map(
        self,
        stage: str,
        work: Callable[[T], U],
        items: Sequence[T],
        alone: Callable[[T], bool] = lambda item: False,
        *,
        here: Callable[[T], bool] = lambda item: False,
        lost: Callable[[T, Failure], U] | None = None,
        keep: Callable[[U], None] = lambda result: None,
        kind: Callable[[T], Hashable] = lambda item: None,
    ) -> list[U]:
        """The results, in the order of `items`. An error or Ctrl-C ends all the work at once.

        `work`, an item and its result are pickled, unless the item must run `here`, in this
        process. So must those that run `alone`, which come last, one at a time. `lost` gives the
        result of an item that kills every worker. `keep` gets each result as it comes, here.
        Items of one `kind` share what a worker loads and builds for them, so it keeps to a kind.
        """
        self.observer.stage(stage, len(items))
        last = [place for place, item in enumerate(items) if alone(item)]
        rest = [place for place, item in enumerate(items) if not alone(item)]
        staying = [place for place in rest if here(items[place])]
        leaving = [place for place in rest if not here(items[place])]
        cores = usable_cores() if self.cluster else self.workers or usable_cores()
        if not self.cluster and min(cores, len(leaving)) <= 1:
            staying, leaving = rest, []
        with _threads(_MOST_AT_ONCE) as executor:
            jobs = _Stage(executor, self.observer, items, lost, keep, kind)
            if leaving:
                batch = secrets.token_hex(8)
                sent = partial(self._send, batch, installation(), for_a_stage(work, batch))
                jobs.run(sent, leaving, self._width)
            jobs.run(work, staying, lambda: min(cores, self.workers or cores))
            jobs.run(work, last, lambda: 1)
        return [jobs.results[place] for place in range(len(items))]

    @contextmanager
    def meanwhile(self, chores: Iterable[Callable[[], object]]) -> Iterator[None]:
        """Runs the chores in a thread during the block, and then waits for them.

        They must only save later jobs some work. With one core or a cluster they are not run, and
        their errors are left for those jobs to report.
        """
        spare = not self.cluster and (self.workers or usable_cores()) > 1
        with _threads(1) as executor:
            futures = [executor.submit(chore) for chore in chores if spare]
            yield
            wait(futures)

    def _width(self) -> int:
        if self.cluster:
            return min(self.cluster.width(), self.workers or _MOST_AT_ONCE)
        return self.workers or usable_cores()

    def _send(self, batch: str, ours: dict[str, str], work: Callable[[T], U], item: T) -> U:
        job = pickled(partial(work, item))
        if self.cluster:
            answered, who = self.cluster.call(job, batch, ours)
        else:
            order, who = Order(job, batch, str(Path.cwd()), dict(os.environ)), ""
            try:
                answered = call_worker(order, ours, process.check_cancelled)
            except OtherInstallation as error:
                raise UserError(
                    f"a worker differs from this process: {error}. The installation has changed "
                    "since Python started, so start it again."
                ) from error
        if answered.printed:
            self.observer.notice(answered.printed)
        result: U
        result, raised = pickle.loads(answered.outcome)
        if who and isinstance(raised, UserError | OSError):
            raise UserError(f"--cluster: the worker {who}: {raised}")
        if raised:
            raise raised
        return result


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """An error or Ctrl-C ends all their work at once."""
    with ThreadPoolExecutor(count) as executor:
        try:
            yield executor
        except BaseException:
            executor.shutdown(wait=False, cancel_futures=True)
            with process.cancelling():
                executor.shutdown()
            raise


@dataclass
class _Stage(Generic[T, U]):
    executor: ThreadPoolExecutor
    observer: Observer
    items: Sequence[T]
    lost: Callable[[T, Failure], U] | None
    keep: Callable[[U], None]
    kind: Callable[[T], Hashable]
    results: dict[int, U] = field(default_factory=dict)
    _deaths: Counter[int] = field(default_factory=Counter)
    _keeping: threading.Lock = field(default_factory=threading.Lock)

    def run(self, work: Callable[[T], U], places: Sequence[int], width: Callable[[], int]) -> None:
        """Submits no more than can run, so that what is submitted is what is running."""
        waiting = grouped(reversed(places), self._kind_at)
        last_tries: list[int] = []
        freed: list[Hashable] = []
        running: dict[Future[U], int] = {}
        while waiting or running:
            room = width()
            while waiting and len(running) < room:
                place = self._next(waiting, freed.pop() if freed else None, running.values())
                running[self.executor.submit(self._see_through, work, place)] = place
            self._tell(list(running.values()))
            # It wakes now and then, since a cluster may grow.
            for future in wait(running, 1, FIRST_COMPLETED).done:
                place = running.pop(future)
                freed.append(self._kind_at(place))
                try:
                    self.results[place] = future.result()
                except WorkerDied as error:
                    self.observer.notice(f"{self.items[place]}: {error}. Trying again.")
                    self._deaths[place] += 1
                    if self._deaths[place] < _TRIES - 1:
                        waiting.setdefault(self._kind_at(place), []).insert(0, place)
                    else:
                        last_tries.append(place)
            self._tell(list(running.values()))
        for place in last_tries:
            self.run(work, [place], lambda: 1)

    def _kind_at(self, place: int) -> Hashable:
        return self.kind(self.items[place])

    def _next(
        self, waiting: dict[Hashable, list[int]], last: Hashable, running: Iterable[int]
    ) -> int:
        """Of the kind that the free worker had `last`, or else of one that the fewest have now."""
        busy = Counter(map(self._kind_at, running))
        kind = min(waiting, key=lambda each: (each != last, busy[each], waiting[each][-1]))
        place = waiting[kind].pop()
        if not waiting[kind]:
            del waiting[kind]
        return place

    def _tell(self, running: Sequence[int]) -> None:
        self.observer.progress(len(self.results), [str(self.items[place]) for place in running])

    def _see_through(self, work: Callable[[T], U], place: int) -> U:
        """Keeps the result in this thread, where Ctrl-C cannot interrupt that."""
        item = self.items[place]
        try:
            result = work(item)
        except WorkerDied as error:
            if self._deaths[place] < _TRIES - 1:
                raise
            why = f"{error}, in the last of {_TRIES} tries; it may need more memory"
            if self.lost is None:
                raise EngineError(f"{item}: {why}.") from error
            result = self.lost(item, Failure(ENGINE_ERROR, why))
        with self._keeping:
            self.keep(result)
        return result

"""The time and memory that aeadbench itself takes: `make benchmark`.

The commonest commands run by turns in this checkout and in an earlier commit, which is the
argument. `--scaling` adds larger sweeps, in this checkout alone.
"""

import argparse
import io
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "f98d85a"
DEADLINE = 3600
CORES = 2
TURNS = 5


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of all its processes together."""


def cost(checkout: Path, folder: Path, *words: str, watched: bool = True) -> Cost:
    """Runs a command in `folder`, which holds its cache too.

    Looking at its memory takes time from it, so that is done only if it is `watched`.
    """
    env = {
        **os.environ,
        "AEADBENCH_CACHE": str(folder / "cache"),
        "PYTHONPATH": str(checkout / "harness"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    command = [sys.executable, "-m", "aeadbench", *words]
    silent = subprocess.DEVNULL
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=env, stdout=silent, stderr=silent)
    while True:
        try:
            process.wait(0.25 if watched else DEADLINE)
            break
        except psutil.TimeoutExpired:
            peak = max(peak, resident_bytes(process))
            if time.perf_counter() - start > DEADLINE:
                process.kill()
    if process.returncode:
        sys.exit(f"aeadbench {' '.join(words)} ended with status {process.returncode}")
    return Cost(time.perf_counter() - start, peak / 1e6)


def resident_bytes(process: psutil.Process) -> int:
    """A page that several processes share is divided among them."""
    total = 0
    for each in [process, *process.children(recursive=True)]:
        try:
            total += each.memory_full_info().pss
        except psutil.Error:
            continue
    return total


def session(checkout: Path, *, watched: bool = False) -> Iterator[tuple[str, Cost]]:
    """A first sweep, and then the loop of editing one's own code and measuring it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = partial(cost, checkout, folder, watched=watched)
        yield "`run paper`, from an empty cache", run("run", "paper")
        yield "The same again", run("run", "paper")
        run("new", "impl", "mine")
        one = "run", "--impl", "./mine", "--target", "cortex-m3", "--msg", "64", "--out", "one"
        for label, flags in (("with its report", ()), ("with `--no-report`", ("--no-report",))):
            with next((folder / "mine").rglob("*.c")).open("a") as source:
                source.write("\n")
            yield f"One edited build at one size, {label}", run(*one, *flags)
        shutil.rmtree(folder / "cache")
        yield "`leaks`, from an empty cache", run("leaks")


def side_by_side(commit: str) -> None:
    archive = subprocess.run(
        ["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True, timeout=60
    )
    with (
        tempfile.TemporaryDirectory() as name,
        tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar,
    ):
        earlier = Path(name)
        tar.extractall(earlier, filter="data")
        subprocess.run(
            [sys.executable, "-m", "compileall", "-q", name, ROOT / "harness"],
            check=True,
            timeout=600,
        )
        # Each command follows its rival at once, since a shared machine's speed drifts.
        pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for _turn in range(TURNS):
            for (label, ours), (_, theirs) in zip(session(ROOT), session(earlier), strict=True):
                pairs[label].append((ours.seconds, theirs.seconds))
    print(f"| Command | Seconds | At {commit} | Times as fast | Least to most | Peak MB |")
    print("| --- | --: | --: | --: | --: | --: |")
    for label, memory in session(ROOT, watched=True):
        now, then = map(statistics.median, zip(*pairs[label], strict=True))
        ratios = sorted(theirs / ours for ours, theirs in pairs[label])
        times = f"{statistics.median(ratios):.1f} | {ratios[0]:.1f} to {ratios[-1]:.1f}"
        print(
            f"| {label} | {now:.1f} | {then:.1f} | {times} | {memory.megabytes:.0f} |", flush=True
        )


def scaling() -> None:
    lengths = ",".join(str(16 + 8 * step) for step in range(10))
    targets = "--target", "avr,cortex-m0plus,cortex-m3,cortex-m4"
    sweeps = {
        "10 AAD lengths": ("--aad", lengths),
        "3 levels": ("--opt", "O2,O3,Os"),
        "4 targets, 2 compilers and 4 levels": (
            *(*targets, "--opt", "O1,O2,O3,Os", "--compiler", "gcc,clang"),
        ),
    }
    print("\n| `run paper` with | Seconds | Peak MB |\n| --- | --: | --: |")
    for label, flags in sweeps.items():
        with tempfile.TemporaryDirectory() as folder:
            seconds, megabytes = cost(ROOT, Path(folder), "run", "paper", *flags)
        print(f"| {label} | {seconds:.0f} | {megabytes:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=FIRST_RELEASE)
    parser.add_argument("--scaling", action="store_true")
    given = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    side_by_side(given.commit)
    if given.scaling:
        scaling()


if __name__ == "__main__":
    main()

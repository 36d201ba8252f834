"""`--cluster`, on a scheduler and workers that are started here and listen on loopback alone."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

import psutil
import pytest

from aeadbench import api, paths
from aeadbench.errors import UserError
from aeadbench.sweep.vouching import require_our_files
from support.builds import build
from support.command import COMMAND, ROOT, aeadbench, environment, read_rows
from support.fragile import all_gone, give_orders, install_fragile, wait_until
from support.planted import plant

NODE = """\
import asyncio, sys
from distributed import Scheduler, Worker

async def main():
    local = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    node = Worker(sys.argv[1], nthreads=1, **local) if sys.argv[1:] else Scheduler(**local)
    async with node:
        print(node.address, flush=True)
        await node.finished()

asyncio.run(main())
"""
ONE_BUILD = "--target", "msp430", "--impl", "chachapoly/portable", "--msg", "16"


@contextmanager
def node(folder, *scheduler, imports=(ROOT / "harness",), **env):
    """A scheduler; or, given one's address, a worker with a cache setting of its own."""
    env = environment(
        PYTHONPATH=os.pathsep.join(map(str, imports)),
        AEADBENCH_CACHE=str(folder / "unused"),
        DASK_TEMPORARY_DIRECTORY=str(folder),
        DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED="False",
        **env,
    )
    command = [sys.executable, "-c", NODE, *scheduler]
    with psutil.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as started:
        try:
            started.address = started.stdout.readline().strip()
            assert {each.laddr.ip for each in started.net_connections()} == {"127.0.0.1"}
            yield started
        finally:
            if started.poll() is None:
                started.kill()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with node(tmp_path_factory.mktemp("scheduler")) as started:
        yield started.address


def test_a_cluster_gives_the_same_files_although_a_worker_dies(tmp_path, scheduler, monkeypatch):
    site = install_fragile(tmp_path / "site")
    monkeypatch.syspath_prepend(site)
    monkeypatch.chdir(tmp_path)
    impls = ["chachapoly/portable", plant(tmp_path / "code").name]
    asked = {"targets": "msp430", "impls": impls, "simulator": "fragile", "msg": 16}
    api.run(out="here", jobs=1, **asked)
    with ExitStack() as stack:
        workers = [
            stack.enter_context(node(tmp_path, scheduler, imports=(ROOT / "harness", site)))
            for _ in range(2)
        ]
        give_orders(site, "kill giver", "kill self")
        api.run(out="there", cluster=scheduler, **asked)
        assert sum(worker.poll() is None for worker in workers) == 1
        assert not any(site.glob("order-*"))
        for name in ("results.csv", "run.json"):
            assert (tmp_path / "there" / name).read_text() == (tmp_path / "here" / name).read_text()
        assert not (tmp_path / "unused").exists()


def test_a_job_ends_with_its_run_or_its_scheduler(tmp_path):
    site = install_fragile(tmp_path / "site")
    words = ["run", "--target", "msp430", "--impl", plant(tmp_path / "code"), "--out", tmp_path]
    env = environment(PYTHONPATH=f"{ROOT / 'harness'}{os.pathsep}{site}")
    with (
        node(tmp_path) as scheduler,
        node(tmp_path, scheduler.address, imports=(ROOT / "harness", site)) as worker,
    ):
        command = [*COMMAND, *words, "--simulator", "fragile", "--cluster", scheduler.address]
        for victim in (None, scheduler):
            give_orders(site, "hang")
            with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as run:
                wait_until((site / "hanging").exists)
                busy = [each for each in worker.children(recursive=True) if each.name() == "sleep"]
                (victim or run).kill()
                said = run.stderr.read()
            assert busy
            wait_until(partial(all_gone, busy))
    assert run.returncode == 1
    assert "has stopped serving this run" in said
    assert "Traceback" not in said


def test_a_worker_with_another_aeadbench_gives_no_figure(tmp_path, scheduler):
    copy = shutil.copytree(paths.PACKAGE, tmp_path / "other" / "aeadbench")
    with (copy / "sweep" / "measure.py").open("a") as file:
        file.write("# edited\n")
    with node(tmp_path, scheduler, imports=[copy.parent]) as worker:
        done = aeadbench("run", *ONE_BUILD, "--cluster", scheduler, cwd=tmp_path, status=2)
    assert f"the worker {worker.address}: aeadbench is" in done.stderr
    assert not any(tmp_path.glob("results/**/*.csv"))


def test_a_worker_with_another_compiler_gives_no_figure(tmp_path, scheduler):
    compiler = build("msp430", "chachapoly/portable").firmware.target.compilers[0].cc
    (tmp_path / compiler).write_text("#!/bin/sh\necho 'clang version 3'\n")
    (tmp_path / compiler).chmod(0o755)
    with node(tmp_path, scheduler, PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}"):
        done = aeadbench("run", *ONE_BUILD, "--cluster", scheduler, cwd=tmp_path, status=2)
    assert f"{compiler} is clang version 3 there" in done.stderr
    assert not any(tmp_path.glob("results/**/*.csv"))


def test_a_library_that_differs_on_a_worker_is_refused():
    firmware = build("msp430", "chachapoly/portable").firmware
    require_our_files([firmware])
    name = next(iter(firmware.sources))
    with pytest.raises(UserError, match="is not the same on a worker as here"):
        require_our_files([replace(firmware, sources={**firmware.sources, name: "0" * 64})])


def test_the_host_is_built_and_measured_here(tmp_path, scheduler):
    """The cluster has no worker."""
    words = ["--target", "host", "--impl", "chachapoly/portable", "--msg", "16", "--out", tmp_path]
    aeadbench("run", *words, "--cluster", scheduler)
    assert [row["status"] for row in read_rows(tmp_path)] == ["ok"] * 2


@pytest.mark.quick
def test_no_scheduler_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr("aeadbench.sweep.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{ours.getsockname()[1]}"
        for address in (closed, f"nonsense://{closed}", "127.0.0.1:port", ""):
            done = aeadbench("kernels", "--cluster", address, cwd=tmp_path, status=2)
            assert "Give the address that `dask scheduler` prints" in done.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.quick
def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"pip install 'aeadbench\[cluster\]'"):
        api.kernels(out=tmp_path, cluster="")

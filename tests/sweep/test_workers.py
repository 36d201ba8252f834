"""Jobs run in worker processes, and the run survives their death."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from aeadbench import process
from aeadbench.errors import EngineError, UserError
from aeadbench.sweep import pool
from aeadbench.sweep.pool import Observer, Pool
from aeadbench.sweep.workers import close_idle_workers, start_early
from support.command import COMMAND, aeadbench, environment, read_rows
from support.fragile import all_gone, give_orders, install_fragile, wait_until
from support.planted import plant


class Listening(Observer):
    def __init__(self):
        self.seen, self.notices = [], []

    def progress(self, finished, running):
        self.seen.append((finished, list(running)))

    def notice(self, text):
        self.notices.append(text)


@pytest.mark.quick
def test_what_must_run_alone_does_so_here_while_the_rest_share_workers(tmp_path):
    def work(item):
        (tmp_path / f"began-{item}").touch()
        (tmp_path / f"running-{item}").touch()
        if item % 2:
            wait_until((tmp_path / f"began-{4 - item}").exists)
        else:
            time.sleep(0.02)
            assert [path.name for path in tmp_path.glob("running-*")] == [f"running-{item}"]
        (tmp_path / f"running-{item}").unlink()
        return item, os.getpid()

    items, pids = zip(*Pool(4).map("", work, range(4), lambda item: item % 2 == 0), strict=True)
    assert items == (0, 1, 2, 3)
    assert pids[0] == pids[2] == os.getpid()
    assert len(set(pids)) == 3


@pytest.mark.quick
@pytest.mark.parametrize(("jobs", "items"), [(1, "ab"), (4, "a")])
def test_one_job_at_a_time_takes_no_worker(jobs, items):
    assert set(Pool(jobs).map("", lambda _: os.getpid(), items)) == {os.getpid()}


@pytest.mark.quick
def test_workers_are_reused_and_follow_our_folder_and_environment(tmp_path, monkeypatch):
    Pool(2).map("", str, "ab")
    before = {child.pid for child in psutil.Process().children(recursive=True)}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLOUR", "red")
    found = Pool(2).map("", lambda _: (os.getpid(), Path.cwd(), os.environ["COLOUR"]), "ab")
    for pid, *surroundings in found:
        assert pid in before
        assert surroundings == [tmp_path, "red"]
        assert psutil.Process(pid).net_connections("all") == []


@pytest.mark.quick
def test_a_worker_keeps_to_its_kind_of_job():
    kinds, observer = "aaabbb", Listening()
    Pool(2, observer).map("", abs, range(6), kind=kinds.__getitem__)
    assert observer.seen[0] == (0, ["0", "3"])


def test_workers_that_start_early_have_their_modules_and_outlive_each_other(tmp_path):
    def work(item):
        (tmp_path / f"began-{item}").touch()
        wait_until((tmp_path / f"began-{1 - item}").exists)
        if item and not (tmp_path / "died").exists():
            print("last words", flush=True)
            (tmp_path / "died").touch()
            os._exit(7)
        if item:
            (tmp_path / "tried-again").touch()
        wait_until((tmp_path / "tried-again").exists)
        return "colorsys" in sys.modules

    close_idle_workers()
    before, observer = set(psutil.Process().children(recursive=True)), Listening()
    start_early(2, "this_module_is_missing", "colorsys")
    assert Pool(2, observer).map("", work, range(2)) == [True, False]
    assert observer.notices == ["1: its worker ended with exit status 7: last words. Trying again."]
    started = set(psutil.Process().children(recursive=True)) - before
    close_idle_workers()
    wait_until(lambda: all_gone([each for each in started if not is_our_watchdog(each)]))


def test_early_workers_that_an_error_ended_are_given_no_job():
    close_idle_workers()
    start_early(2)
    with process.cancelling():
        pass
    observer = Listening()
    assert Pool(2, observer).map("", abs, [-1, -2]) == [1, 2]
    assert not observer.notices


def is_our_watchdog(child):
    return process._watchdog is not None and child.pid == process._watchdog.pid


def test_progress_names_what_is_running_and_what_workers_print_is_a_notice():
    observer = Listening()
    Pool(1, observer).map("", str, "ab")
    assert [seen for seen in observer.seen if seen[1]] == [(0, ["a"]), (1, ["b"])]
    Pool(2, observer).map("", lambda item: print(f"of {item}"), "ab")
    assert sorted(observer.notices) == ["of a", "of b"]


@pytest.mark.quick
def test_a_worker_keeps_its_copy_of_the_work_for_one_stage_only():
    seen = []

    def work(item):
        seen.append(item)
        return len(seen)

    for _ in range(2):
        counts = Pool(2).map("", work, range(6))
        assert 1 in counts and 3 <= max(counts) <= 5
    assert not seen


@pytest.mark.quick
@pytest.mark.parametrize(("jobs", "done"), [(1, []), (2, ["second"])])
def test_chores_take_a_spare_core_and_may_fail(jobs, done):
    found = []
    with Pool(jobs).meanwhile([lambda: 1 / 0, lambda: found.append("second")]):
        pass
    assert found == done


def test_an_error_ends_the_chores_at_once(tmp_path):
    def chore():
        process.run(["sh", "-c", "touch began; sleep 600"], deadline=600, cwd=tmp_path)

    with pytest.raises(UserError), Pool(2).meanwhile([chore, (tmp_path / "next").touch]):
        wait_until((tmp_path / "began").exists)
        raise UserError("the cause")
    assert not (tmp_path / "next").exists()


@pytest.mark.quick
@pytest.mark.parametrize("kind", [UserError, EngineError])
def test_an_expected_error_comes_back_as_it_is(kind):
    def work(item):
        if item:
            raise kind("the cause")

    with pytest.raises(kind, match=r"^the cause$"):
        Pool(2).map("", work, [0, 1])


@pytest.mark.quick
def test_a_worker_of_another_installation_is_given_no_job(tmp_path, monkeypatch):
    ours = pool.installation()
    monkeypatch.setattr(pool, "installation", lambda: ours | {"numpy": "1.0"})
    with pytest.raises(UserError, match=r"numpy is .* there, but 1\.0 here"):
        Pool(2).map("", lambda name: (tmp_path / name).touch(), "ab")
    assert not any(tmp_path.iterdir())


def test_a_build_that_kills_every_worker_is_a_row_and_one_death_loses_nothing(
    tmp_path, monkeypatch
):
    site, out = install_fragile(tmp_path / "site"), tmp_path / "run"
    monkeypatch.syspath_prepend(site)
    words = ["run", "--target", "msp430", "--simulator", "fragile", "--msg", "16", "--out", out]
    words += ["--impl", f"chachapoly/portable,{plant(tmp_path / 'code')}", "-j2"]
    give_orders(site, *["kill self"] * 3)
    assert aeadbench(*words, status=1).stderr.count("Trying again") == 2
    rows = read_rows(out)
    assert [row["status"] for row in rows] == ["ok"] * 2 + ["engine-error"] * 2
    assert "its worker ended with signal 9" in rows[-1]["reason"]

    def die_once(item):
        if item and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return item

    assert Pool(2).map("", die_once, [0, 1]) == [0, 1]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.matrix
def test_a_kill_leaves_no_worker_and_no_temporary_folder(tmp_path, ending):
    site, out, scratch = install_fragile(tmp_path / "site"), tmp_path / "run", tmp_path / "tmp"
    scratch.mkdir()
    give_orders(site, "hang")
    words = ["run", "--target", "msp430", "--simulator", "fragile", "--msg", "16", "--out", out]
    words += ["--impl", f"chachapoly/portable,{plant(tmp_path / 'code')}", "-j2"]
    env = environment(TMPDIR=str(scratch))
    env["PYTHONPATH"] += f"{os.pathsep}{site}"
    with psutil.Popen([*COMMAND, *words], env=env, stderr=subprocess.PIPE) as run:
        wait_until(lambda: (site / "hanging").exists() and len(read_rows(out)) == 2)
        children = run.children(recursive=True)
        assert any(scratch.iterdir())
        assert not any(each.net_connections("all") for each in (run, *children))
        run.send_signal(ending)
        assert b"Traceback" not in run.stderr.read()
    wait_until(lambda: all_gone(children))
    assert not any(scratch.iterdir())
    assert [row["status"] for row in read_rows(out)] == ["ok"] * 2


@pytest.mark.parametrize("first", ["", "import os; os.close(0)"])
def test_a_script_needs_no_main_guard_and_no_standard_input(tmp_path, first):
    (tmp_path / "script.py").write_text(
        f"from aeadbench.sweep.pool import Pool\n{first}\n"
        "print('once')\n"
        "def twice(number): return 2 * number\n"
        "print(Pool(2).map('', twice, [1, 2]))\n"
    )
    command = [sys.executable, tmp_path / "script.py"]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("once\n[2, 4]\n", "")

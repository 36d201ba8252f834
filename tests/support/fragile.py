"""A plug-in engine that kills the worker that runs it, as a shortage of memory would."""

import time

import psutil

PLUGIN = """\
import os, signal, threading, time
from pathlib import Path
import psutil
from aeadbench import process
from aeadbench.engines.msp430 import Msp430

SITE = Path(__file__).parent

class Fragile(Msp430):
    name = "fragile"

    def __init__(self, target):
        super().__init__(target)
        self.lock = threading.Lock()

    def run(self, firmware, requests, detail):
        planted = any(name.endswith("planted.c") for name in firmware.sources)
        for order in sorted(SITE.glob("order-*"))[:1] if planted else ():
            what = order.read_text()
            order.unlink()
            if what == "hang":
                with process.spawn(["sleep", "600"], deadline=600) as child:
                    (SITE / "hanging").touch()
                    child.wait()
            # Our parent only forked us. Its parent gave the job.
            giver = psutil.Process().parent().ppid()
            os.kill(giver if what == "kill giver" else os.getpid(), signal.SIGKILL)
            time.sleep(600)
        return super().run(firmware, requests, detail)
"""


def install_fragile(site):
    (site / "fragile-1.dist-info").mkdir(parents=True)
    (site / "fragile.py").write_text(PLUGIN)
    (site / "fragile-1.dist-info/METADATA").write_text("Name: fragile\nVersion: 1\n")
    points = "[aeadbench.engines]\nfragile = fragile:Fragile\n"
    (site / "fragile-1.dist-info/entry_points.txt").write_text(points)
    return site


def give_orders(site, *orders):
    """Each is carried out once, by the engine at work on planted code."""
    (site / "hanging").unlink(missing_ok=True)
    for number, order in enumerate(orders):
        (site / f"order-{number}").write_text(order)


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def all_gone(processes):
    def gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(gone, processes))

"""What the benchmarks share: the shop, workspaces, and the cost of a whole process tree. Linux only."""

import ctypes
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from shop import WRAPPER

HERE = Path(__file__).parent
RECORDMON = Path(sys.executable).with_name("recordmon")
_SCRATCH = tempfile.TemporaryDirectory(prefix="recordmon-bench-")
_PR_SET_CHILD_SUBREAPER = 36
ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)  # so that the CPU time of a browser's orphans is counted


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # the peak of the tree's proportional set size
    output: str


@contextmanager
def shop(program=HERE / "shop.py", *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-B", program, *arguments], **pipes) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            server.terminate()


def scratch():
    return Path(tempfile.mkdtemp(dir=_SCRATCH.name))


def workspace(url, sites, keywords, more="", wrapper=WRAPPER, **defaults):
    folder = scratch()
    (folder / "wrappers").mkdir()
    lines = [
        "[web]\nport = 0",
        more,
        "[defaults]\ndelay = 0\njitter = 0",
        *(f"{k} = {v!r}" for k, v in defaults.items()),
    ]
    for site in (f"s{number}" for number in range(sites)):
        lines.append(
            f"[sites.{site}]\nurl = {url!r}\nkeywords = {json.dumps([f'{site}k{n}' for n in range(keywords)])}"
        )
        (folder / "wrappers" / f"{site}.toml").write_text(wrapper)
    (folder / "config.toml").write_text("\n".join(lines))
    return folder


def tree(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


def total(process, measure):
    values = []
    with suppress(psutil.Error):
        for each in tree(process):
            with suppress(psutil.Error):
                values.append(measure(each))
    return sum(values)


def megabytes(process):
    return total(process, lambda each: each.memory_full_info().pss / 1e6)


def cpu_so_far(process):
    return total(process, lambda each: sum(each.cpu_times()[:4]))


def cost(*command, cwd=None, memory=False):
    """Reading memory takes CPU from what is measured, so it has runs of its own."""
    others = set(psutil.Process().children())
    before, start, peak = sum(os.times()[2:4]), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, cwd=cwd, stdout=output, stderr=subprocess.STDOUT)
        while memory and process.poll() is None:
            peak = max(peak, megabytes(process))
            time.sleep(0.25)
        code, seconds = process.wait(), time.perf_counter() - start
        psutil.wait_procs(set(psutil.Process().children()) - others, timeout=10)
        output.seek(0)
        text = output.read()
    assert code == 0, text[-2000:]
    return Cost(seconds, sum(os.times()[2:4]) - before, peak, text)


@contextmanager
def running(*arguments, cwd=None):
    log = scratch() / "log"
    with log.open("w") as file, subprocess.Popen([RECORDMON, *arguments], cwd=cwd, stdout=file, stderr=file) as process:
        process.log = log
        try:
            wait_until(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield process
        finally:
            process.terminate()


def value(folder, query):
    with closing(sqlite3.connect(folder / "recordmon.db")) as db, db:
        return db.execute(query).fetchall()[0][0]


def checks(folder):
    return value(folder, "SELECT coalesce(max(id), 0) FROM checks")


def wait_until(condition, seconds=1800):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it took too long"
        time.sleep(0.1)

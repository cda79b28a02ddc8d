"""A repair's CPU time beside Scrapling 0.5's, from page to records, on the scorecard's redesigns.

    PYTHONPATH=PAGES/scorecard:. python benchmarks/repairs.py PAGES PYTHON_WITH_SCRAPLING

The two take turns, case by case. Each is given its memory of the old page, and reads only the new one.
"""

import gc
import pickle
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from scorecard_cases import lesson_of, scorecard_cases

from monitor.config.site import DEFAULT_THRESHOLD

PEER = """
import dataclasses, pickle, sys, time
import peers
while True:
    case = dataclasses.replace(pickle.load(sys.stdin.buffer), later=None)
    start = time.process_time()
    peers.parse(case.before[-1].html).xpath(case.wrapper.record)
    remembered = time.process_time()
    peers.scrapling(case)
    print(time.process_time() - remembered - (remembered - start), flush=True)
"""


def main():
    gc.set_threshold(50_000)  # as the command does
    times = defaultdict(list)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    cases = [case for case in scorecard_cases(Path(sys.argv[1])) if case.suite.startswith("redesign")]
    gc.freeze()
    with subprocess.Popen([sys.argv[2], "-c", PEER], **pipes) as peer:
        for case in cases:
            lesson = lesson_of(case)
            start = time.process_time()
            lesson.verdict(DEFAULT_THRESHOLD)
            ours = time.process_time() - start
            peer.stdin.write(pickle.dumps(case))
            peer.stdin.flush()
            theirs = float(peer.stdout.readline())
            for suite in (case.suite, "all"):
                times[suite].append((ours, theirs))
    for suite, pairs in sorted(times.items()):
        ours, theirs = (1000 * statistics.mean(each) for each in zip(*pairs))
        print(f"{suite}: recordmon {ours:.0f} ms, Scrapling {theirs:.0f} ms, {ours / theirs:.2f} times")


if __name__ == "__main__":
    main()

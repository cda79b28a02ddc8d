"""A repair's CPU time beside Scrapling 0.5's, from page to records, on the scorecard's redesigns.

    PYTHONPATH=SCORECARD:training python benchmarks/repairs.py PYTHON_WITH_SCRAPLING

The two take turns, case by case. Each is given its memory of the old page, and reads only the new one.
"""

import gc
import pickle
import statistics
import subprocess
import sys
import time
from collections import defaultdict

from corpus_cases import load, signature_of, sources_of, verdict_on, wrapper_of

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
    cases = [case for case in load()[0] if case.suite.startswith("redesign")]
    gc.freeze()
    with subprocess.Popen([sys.argv[1], "-c", PEER], **pipes) as peer:
        for case in cases:
            wrapper = wrapper_of(case.wrapper)
            signature = signature_of(case, wrapper)
            start = time.process_time()
            verdict_on(case, wrapper, signature, sources_of(case), DEFAULT_THRESHOLD)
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

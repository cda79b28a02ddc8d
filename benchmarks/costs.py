"""What a check costs, beside Scrapling and webchanges: costs.py PEERS_BIN [browser] [auto] [http] [idle]

Start-up is left out for every tool: a run of few searches is subtracted from a run of many.
"""

import statistics
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import rig
from rig import HERE, RECORDMON, cost

from monitor.fetch.browser.chromium import find_browser

ROUNDS, FEW, MANY = 3, 4, 64
PEERS = Path(sys.argv[1]).absolute()


def marginal(run, many=MANY):
    """Checks a second, and milliseconds of CPU for each."""
    few, more = run(FEW), run(many)
    return (many - FEW) / (more.seconds - few.seconds), 1000 * (more.cpu - few.cpu) / (many - FEW)


def scrapling(url, count, **how):
    urls = [url.format(keyword=f"s0k{number}") for number in range(count)]
    return cost(PEERS / "python", HERE / "scrapling_peer.py", find_browser(None), *urls, **how)


def recordmon(url, fetcher, shop=None):
    """Each workspace has had its baseline check. With the shop's address, a price changes before each run."""
    folders = {}

    def run(count, **how):
        if count not in folders:
            folders[count] = rig.workspace(url, 1, count, fetcher=fetcher)
            cost(RECORDMON, "run", cwd=folders[count])
        if shop:
            urlopen(f"{shop}/reprice").close()
        result = cost(RECORDMON, "run", cwd=folders[count], **how)
        assert result.output.count("40 records, 1 changed" if shop else "40 records") == count, result.output
        return result

    return run


def webchanges(url, shop):
    folders = {}

    def run(count):
        is_new, folder = count not in folders, folders.setdefault(count, rig.scratch())
        command = [PEERS / "webchanges", *(f"--{name}={folder / name}.yaml" for name in ("jobs", "config"))]
        command.append(f"--database={folder / 'snapshots.db'}")
        if is_new:
            job = "url: {}\nfilters:\n  - css: li.product h3 a, li.product .amount\n  - html2text\n"
            (folder / "jobs.yaml").write_text("---\n".join(job.format(url.format(keyword=n)) for n in range(count)))
            cost(*command)
        urlopen(f"{shop}/reprice").close()
        result = cost(*command)
        assert result.output.count("CHANGED: ") >= count, result.output
        return result

    return run


def by_shortcut(url, searches=20):
    """CPU for each of twenty rounds of `serve`, so with one audit in the browser for each search."""
    folder = rig.workspace(url, 1, searches, fetcher="auto", every="1s")
    with rig.running("serve", cwd=folder) as daemon:
        marks = []
        for rounds in (3, 23):
            rig.wait_until(lambda: rig.checks(folder) >= rounds * searches)  # noqa: B023
            marks.append((rig.cpu_so_far(daemon), rig.checks(folder)))
    assert rig.value(folder, "SELECT count(*) FROM checks WHERE status != 'ok' OR records != 40") == 0
    return None, 1000 * (marks[1][0] - marks[0][0]) / (marks[1][1] - marks[0][1])


def idle(url):
    folder = rig.workspace(url, 5, 2)
    with rig.running("serve", cwd=folder) as daemon:
        rig.wait_until(lambda: rig.checks(folder) == 10 and len(rig.tree(daemon)) == 1)
        before = rig.cpu_so_far(daemon)
        time.sleep(10)
        share = (rig.cpu_so_far(daemon) - before) / 10
        print(f"idle: no other process, {rig.tree(daemon)[0].memory_info().rss / 1e6:.0f} MB, {share:.1%} of a core")
    for command in ("--help", "status"):
        print(f"{command}: {statistics.median(cost(RECORDMON, command, cwd=folder).seconds for _ in range(9)):.2f} s")


def main(parts):
    with rig.shop() as shop:
        plain, scripted = (f"{shop}/{path}?q={{keyword}}" for path in ("plain", "scripted"))
        in_browser = recordmon(scripted, "browser")
        rows = {
            ("browser", "scripted page, Scrapling"): partial(marginal, partial(scrapling, scripted)),
            ("browser", "scripted page, browser"): partial(marginal, in_browser),
            ("auto", "scripted page, auto"): partial(by_shortcut, scripted),
            ("auto", "plain page, Scrapling"): partial(marginal, partial(scrapling, plain)),
            ("auto", "plain page, auto"): partial(by_shortcut, plain),
            ("http", "changed page, webchanges"): partial(marginal, webchanges(plain, shop), 204),
            ("http", "changed page, http"): partial(marginal, recordmon(plain, "http", shop), 204),
        }
        measured = defaultdict(list)
        for _ in range(ROUNDS):
            for (part, name), measure in rows.items():
                measured[name] += [measure()] if part in parts else []
        for name, results in measured.items():
            if results:
                rates, times = zip(*results)
                rate = f", {statistics.median(rates):.1f} checks/s" if rates[0] else ""
                print(f"{name}: {statistics.median(times):.1f} ms of CPU ({min(times):.1f} to {max(times):.1f}){rate}")
        if "browser" in parts:
            peaks = (run(MANY, memory=True).megabytes for run in (partial(scrapling, scripted), in_browser))
            print("peak memory: Scrapling {:.0f} MB, recordmon {:.0f} MB".format(*peaks))
        if "idle" in parts:
            idle(scripted)


if __name__ == "__main__":
    main(sys.argv[2:] or ["browser", "auto", "http", "idle"])

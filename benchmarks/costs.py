"""What a check costs, beside Scrapling and webchanges.

    costs.py PEERS_BIN [--shop FILE] [browser] [auto] [audits] [http] [idle]

Start-up is left out for every tool: a run of few searches is subtracted from a run of many.
"""

import argparse
import statistics
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import rig
from rig import HERE, RECORDMON, Cost, cost

from monitor.check.shortcuts import BETWEEN_AUDITS
from monitor.fetch.browser.chromium import find_browser

ROUNDS, FEW, MANY, MANY_BY_HTTP = 3, 4, 64, 204


class Shop(NamedTuple):
    plain: str
    scripted: str
    record: str  # CSS
    price: str
    address: str = ""

    def reprice(self):
        urlopen(f"{self.address}/reprice").close()

    @property
    def wrapper(self):
        return (
            f'record = {{ css = "{self.record}" }}\n[fields]\ntitle = {{ css = "a" }}\n'
            f'url = {{ css = "a", type = "url" }}\nprice = {{ css = "{self.price}", type = "price" }}\n'
        )


OWN_SHOP = Shop("/plain?q={keyword}", "/scripted?q={keyword}", "li.product", ".amount")
SCORECARDS_SHOP = Shop("/search?q={keyword}", "/search?q={keyword}&mode=js", "article.card", ".price")


def marginal(run, many=MANY):
    """Checks a second, and milliseconds of CPU for each."""
    few, more = run(FEW), run(many)
    return (many - FEW) / (more.seconds - few.seconds), 1000 * (more.cpu - few.cpu) / (many - FEW)


def scrapling(peers, shop, path, count, **how):
    urls = [shop.address + path.format(keyword=f"s0k{number}") for number in range(count)]
    return cost(peers / "python", HERE / "scrapling_peer.py", find_browser(None), shop.record, *urls, **how)


def recordmon(shop, path, fetcher, changes=False, runs=1):
    """The mean of these runs, in a workspace that has had the checks which earn a shortcut."""
    folders, seen = {}, {}

    def once(count, **how):
        if changes:
            shop.reprice()
        result = cost(RECORDMON, "run", cwd=folders[count], **how)
        assert result.output.count("40 records") == count, result.output
        assert not (changes and count in seen) or result.output.count("1 changed") == count, result.output
        seen[count] = True
        return result

    def run(count, **how):
        if count not in folders or fetcher == "auto":
            folders[count] = rig.workspace(shop.address + path, 1, count, wrapper=shop.wrapper, fetcher=fetcher)
            seen.pop(count, None)
            for _ in range(1 + (fetcher == "auto")):
                once(count)
        *figures, _ = zip(*(once(count, **how) for _ in range(runs)))
        return Cost(*map(statistics.mean, figures), "")

    return run


def webchanges(peers, shop):
    folders = {}

    def run(count):
        is_new, folder = count not in folders, folders.setdefault(count, rig.scratch())
        command = [peers / "webchanges", *(f"--{name}={folder / name}.yaml" for name in ("jobs", "config"))]
        command.append(f"--database={folder / 'snapshots.db'}")
        if is_new:
            filters = f"filters:\n  - css: {shop.record} a, {shop.record} {shop.price}\n  - html2text\n"
            jobs = (f"url: {shop.address}{shop.plain.format(keyword=n)}\n{filters}" for n in range(count))
            (folder / "jobs.yaml").write_text("---\n".join(jobs))
            cost(*command)
        shop.reprice()
        result = cost(*command)
        assert result.output.count("CHANGED: ") >= count, result.output
        return result

    return run


def idle(shop):
    def living():
        return rig.total(daemon, lambda each: each.status() != "zombie")

    folder = rig.workspace(shop.address + shop.scripted, 5, 2, wrapper=shop.wrapper)
    with rig.running("serve", cwd=folder) as daemon:
        rig.wait_until(lambda: rig.checks(folder) == 10 and living() == 2)  # with its fork server
        before = rig.cpu_so_far(daemon)
        time.sleep(10)
        share = (rig.cpu_so_far(daemon) - before) / 10
        print(f"idle: {rig.megabytes(daemon):.0f} MB, {share:.1%} of a core")
    for command in ("--help", "status"):
        print(f"{command}: {statistics.median(cost(RECORDMON, command, cwd=folder).seconds for _ in range(9)):.2f} s")


def rows_for(peers, shop):
    """By the parts that need each."""
    auto = partial(recordmon, shop, fetcher="auto", runs=3)
    audited = partial(recordmon, shop, fetcher="auto", runs=BETWEEN_AUDITS + 1)
    return {
        ("browser auto audits", "scripted page, Scrapling"): partial(scrapling, peers, shop, shop.scripted),
        ("browser", "scripted page, browser"): recordmon(shop, shop.scripted, "browser"),
        ("auto", "scripted page, auto, unchanged"): auto(shop.scripted),
        ("auto", "scripted page, auto, changed"): auto(shop.scripted, changes=True),
        ("audits", "scripted page, auto, changed, with audits"): audited(shop.scripted, changes=True),
        ("auto", "plain page, Scrapling"): partial(scrapling, peers, shop, shop.plain),
        ("auto", "plain page, auto, unchanged"): auto(shop.plain),
        ("auto", "plain page, auto, changed"): auto(shop.plain, changes=True),
        ("http", "changed page, webchanges"): webchanges(peers, shop),
        ("http", "changed page, http"): recordmon(shop, shop.plain, "http", changes=True),
    }


def measure(peers, shop, parts):
    rows = {key: run for key, run in rows_for(peers, shop).items() if set(key[0].split()) & set(parts)}
    measured = defaultdict(list)
    for _ in range(ROUNDS):
        for (part, name), run in rows.items():
            measured[name].append(marginal(run, MANY_BY_HTTP if part == "http" else MANY))
    for name, results in measured.items():
        rates, times = zip(*results)
        cpu = f"{statistics.median(times):.1f} ms of CPU ({min(times):.1f} to {max(times):.1f})"
        print(f"{name}: {statistics.median(rates):.1f} checks/s, {cpu}", flush=True)
    if "browser" in parts:
        peaks = (run(MANY, memory=True).megabytes for (part, _), run in rows.items() if "browser" in part)
        print("peak memory: Scrapling {:.0f} MB, recordmon {:.0f} MB".format(*peaks))
    if "idle" in parts:
        idle(shop)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path)
    parser.add_argument("parts", nargs="*", default=["browser", "auto", "audits", "http", "idle"])
    parser.add_argument("--shop", help="the scorecard's shop.py, in place of the one that stands here")
    arguments = parser.parse_intermixed_args()
    shop, command = (SCORECARDS_SHOP, [arguments.shop, "--port=0"]) if arguments.shop else (OWN_SHOP, [])
    with rig.shop(*command) as address:
        measure(arguments.peers.absolute(), shop._replace(address=address), arguments.parts)


if __name__ == "__main__":
    main()

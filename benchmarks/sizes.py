"""Each command's time on small and large inputs."""

import random
from urllib.request import urlopen

import rig
from rig import RECORDMON, cost
from shop import WORDS, results


def show(label, folder, *command):
    result = cost(RECORDMON, *command, cwd=folder)
    print(f"{result.seconds:6.2f} s  {label}: {' '.join(command)}", flush=True)


def records(count, fetcher):
    with rig.shop() as shop:
        folder = rig.workspace(f"{shop}/plain?q={{keyword}}&n={count}", 1, 1, fetcher=fetcher)
        label = f"{count} records, {len(results('', count, 0)) / 1e6 + 0.17:.1f} MB, {fetcher}"
        show(f"{label}, first", folder, "run")
        urlopen(f"{shop}/reprice").close()
        show(f"{label}, changed", folder, "run")
        urlopen(f"{shop}/redesign").close()
        show(f"{label}, redesigned", folder, "run")
        if fetcher == "http":
            show(label, folder, "export")
            show(label, folder, "rollback", "--site", "s0")
            show(label, folder, "discover", "--site", "s0", "--force")


def dictionary(lines):
    with rig.shop() as shop:
        folder, rng = rig.workspace(f"{shop}/plain?q={{keyword}}", 1, 1, fetcher="http"), random.Random(0)
        known = [part.partition("<")[0] for part in results("s0k0", 10, 0).replace('">', "\n").split("\n")]
        others = (f"{' '.join(rng.choices(WORDS, k=4))} {number}" for number in range(lines))
        (folder / "titles.txt").write_text("\n".join([*(each for each in known if each.endswith("s0k0")), *others]))
        show(f"{lines} lines", folder, "learn", "--site", "s0", "--force", "--dictionary", "title=titles.txt")


def sites(count):
    with rig.shop() as shop:
        folder = rig.workspace(f"{shop}/plain?q={{keyword}}", count, 1, fetcher="http")
        for command in ("run", "run", "status", "history", "export", "doctor"):
            show(f"{count} sites", folder, command)


if __name__ == "__main__":
    for fetcher, counts in (("http", (50, 500, 5000, 12000)), ("browser", (50, 500, 5000))):
        for count in counts:
            records(count, fetcher)
    for lines in (1000, 100_000):
        dictionary(lines)
    for count in (10, 1000):
        sites(count)

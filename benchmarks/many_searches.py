"""2,000 searches every five minutes with `fetcher = "auto"`: how late the latest starts, once shortcuts are earned.

Each of 400 sites has five keywords. Half are rendered by a script. Lateness is by the shop's own clock: the time
between two checks' first requests for a search, less five minutes. It takes about half an hour.
"""

import json
import statistics
import time
from itertools import pairwise
from urllib.request import urlopen

import rig

SITES, KEYWORDS, EVERY, ROUNDS = 400, 5, 300, 2


def main():
    with rig.shop() as shop:
        folder = rig.workspace(f"{shop}/plain?q={{keyword}}", SITES, KEYWORDS, fetcher="auto", every=f"{EVERY}s")
        config = folder / "config.toml"
        config.write_text(config.read_text().replace("/plain", "/scripted", SITES // 2))
        with rig.running("serve", cwd=folder) as daemon:
            rig.wait_until(lambda: rig.value(folder, "SELECT count(kind) FROM shortcuts") == SITES * KEYWORDS)
            # Audits are brought forward, so that each round has its usual twentieth of them.
            rig.value(folder, "UPDATE shortcuts SET checks_left = id % 20 RETURNING 1")
            earned, cpu = time.time(), rig.cpu_so_far(daemon)
            time.sleep(ROUNDS * EVERY + 60)
            share = (rig.cpu_so_far(daemon) - cpu) / (time.time() - earned)
        lateness = []
        for times in json.load(urlopen(f"{shop}/log")).values():
            starts = [later for earlier, later in pairwise([0, *times]) if later - earlier > EVERY / 3]
            lateness += [later - earlier - EVERY for earlier, later in pairwise(starts) if later > earned]
    print(f"{len(lateness)} checks: median {statistics.median(lateness):.1f} s late, at most {max(lateness):.1f} s")
    print(f"{share:.0%} of one core; not ok:", rig.value(folder, "SELECT count(*) FROM checks WHERE status != 'ok'"))


if __name__ == "__main__":
    main()

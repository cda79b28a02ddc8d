"""5,000 browser checks by one `serve` that is never idle: its memory, processes and file handles."""

import statistics
import time

import rig

CHECKS, STEP = 5000, 500


def main():
    with rig.shop() as shop:
        folder = rig.workspace(f"{shop}/scripted?q={{keyword}}", 2, 25, every="1s")
        with rig.running("serve", cwd=folder) as daemon:
            print("checks, then medians of: MB in all, MB in Python and Playwright's driver, processes, file handles")
            for mark in range(STEP, CHECKS + 1, STEP):
                samples = []
                while rig.checks(folder) < mark:
                    lasting = rig.total(daemon, lambda each: each.memory_full_info().pss * ("chrom" not in each.name()))
                    handles = rig.total(daemon, lambda each: each.num_fds())
                    samples.append((rig.megabytes(daemon), lasting / 1e6, len(rig.tree(daemon)), handles))
                    time.sleep(2)
                print(mark, *(round(statistics.median(column)) for column in zip(*samples)), flush=True)
        print("not ok:", rig.value(folder, "SELECT count(*) FROM checks WHERE status != 'ok' OR records != 40"))


if __name__ == "__main__":
    main()

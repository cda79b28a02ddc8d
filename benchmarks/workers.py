"""How many checks a second one `serve` can coordinate, from the CPU that it spends on each.

The worker, Redis and the shop share this machine's cores with it, so the rate that is reached is lower than that limit.
"""

import socket
import subprocess
import time
from urllib.request import urlopen

import rig

SITES, KEYWORDS, SECONDS = 40, 5, 20


def measure(shop, queue, fetcher):
    url = f"{shop}/plain?q={{keyword}}"
    folder = rig.workspace(url, SITES, KEYWORDS, f'[queue]\nurl = "{queue}"', fetcher=fetcher, every="1s")
    with rig.running("serve", cwd=folder) as daemon:
        rig.wait_until(lambda: rig.checks(folder) > 2 * SITES * KEYWORDS)

        def mark():
            return rig.checks(folder), sum(rig.tree(daemon)[0].cpu_times()[:2]), rig.cpu_so_far(daemon)

        before = mark()
        for _ in range(SECONDS):
            urlopen(f"{shop}/reprice").close()
            time.sleep(1)
        checks, loop, everything = (later - earlier for earlier, later in zip(before, mark()))
    judging = everything - loop
    print(f"{fetcher}: {checks / SECONDS:.1f} checks/s here; for each, {1000 * loop / checks:.1f} ms in the", end=" ")
    print(f"daemon and {1000 * judging / checks:.1f} ms judging, so a limit of {checks / max(loop, judging):.0f}/s")
    assert rig.value(folder, "SELECT count(*) FROM checks WHERE status != 'ok'") == 0


def main():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as redis, rig.shop() as shop:
        try:
            next(line for line in redis.stdout if "Ready to accept" in line)
            for fetcher, tabs in (("http", "16"), ("browser", "4")):
                with rig.running("worker", "--queue", queue := f"redis://127.0.0.1:{port}", "--tabs", tabs):
                    measure(shop, queue, fetcher)
        finally:
            redis.terminate()


if __name__ == "__main__":
    main()

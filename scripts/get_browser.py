"""Make sure that there is a Chromium: by Playwright's installer or, where that cannot download, by apt."""

import asyncio
import os
import shutil
import subprocess
import sys

from monitor.errors import PageError
from monitor.fetch.browser.chromium import Chromium


async def trouble() -> PageError | None:
    chromium = Chromium(None)
    try:
        await chromium.browser()
    except PageError as error:
        return error
    finally:
        await chromium.stop()
    return None


def installers() -> list[list[list[str]]]:
    playwright = [[sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]]
    if not shutil.which("apt-get"):
        return [playwright]
    is_root = os.geteuid() == 0
    apt_get = [*([] if is_root else ["sudo"]), "apt-get", "-qq"]
    apt = [[*apt_get, "update"], [*apt_get, "install", "-y", "chromium-headless-shell", "fonts-dejavu-core"]]
    return [apt, playwright] if is_root else [playwright, apt]  # apt brings the system libraries, but needs root


def main() -> None:
    for commands in installers():
        if asyncio.run(trouble()) is None:
            return
        for command in commands:
            print("Getting a browser:", *command, flush=True)
            if shutil.which(command[0]):
                subprocess.run(command, check=False)
    if error := asyncio.run(trouble()):
        sys.exit(str(error))


if __name__ == "__main__":
    main()

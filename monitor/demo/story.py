"""The demo: the real daemon and browser watch the shop through its redesign."""

import asyncio
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from monitor.check.outcome import Outcome
from monitor.config import load_config
from monitor.demo.bookshop import EXAMPLE_PORT, Shop
from monitor.errors import RecordmonError
from monitor.extract.records import Record
from monitor.serve.daemon import Daemon
from monitor.store.files import copy_example
from monitor.store.workspace import Workspace


async def play(
    narrate: Callable[[str], None], show: Callable[[Outcome], None], show_records: Callable[[Sequence[Record]], None]
) -> None:
    with Shop() as shop, _scratch_workspace(shop) as workspace:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        (site,) = workspace.config.settings.sites.values()
        outcomes: asyncio.Queue[Outcome] = asyncio.Queue()
        daemon = Daemon(workspace, outcomes.put_nowait)

        async def one_run(*expected: str) -> list[Outcome]:
            run = []
            for _ in site.searches:
                run.append(outcome := await outcomes.get())
                show(outcome)
                if outcome.verdict.status not in expected:
                    raise RecordmonError(f"the demo stopped, because a check ended {outcome.verdict.status}")
            return run

        async def story() -> None:
            narrate(f"A shop is open at {shop.url}, and recordmon searches it in headless Chromium.")
            show_records((await one_run("ok"))[0].verdict.records)
            shop.redesigned = True
            narrate(
                "\nThe shop is redesigned: new markup, struck-out prices, delivery costs and a list of staff picks."
            )
            repaired = max(await one_run("ok", "repaired"), key=lambda outcome: outcome.verdict.status == "repaired")
            show_records(repaired.verdict.records)
            narrate("\nThe wrapper has been repaired:")
            print(workspace.versions.path(repaired.site).read_text(encoding="utf-8").partition("\n[[fallback]]")[0])
            narrate(f"Open the report in a browser: {repaired.report}")

        serving, telling = asyncio.create_task(daemon.serve()), asyncio.create_task(story())
        ended, _ = await asyncio.wait([serving, telling], return_when=asyncio.FIRST_COMPLETED)
        telling.cancel()
        daemon.stopping.set()
        await serving
        shop.shutdown()
        ended.pop().result()


def _scratch_workspace(shop: Shop) -> Workspace:
    """The example, at this shop's port and at a pace that can be watched."""
    path = Path(tempfile.mkdtemp(prefix="recordmon-demo-")) / "config.toml"
    copy_example(path, with_site=True)
    text = path.read_text(encoding="utf-8").replace(str(EXAMPLE_PORT), str(shop.server_port))
    text = text.replace('"1h"', '"3s"').replace("delay = 2", "delay = 0")
    path.write_text(f"{text}\n[web]\nenabled = false\n", encoding="utf-8")
    return Workspace(load_config(path))

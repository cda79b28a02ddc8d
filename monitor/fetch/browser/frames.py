"""Reading a frame, once it has settled, together with the frames inside it."""

import asyncio
import operator
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import ElementHandle, Error, Frame

from monitor.fetch.job import Traffic
from monitor.fetch.policy.gate import Gate, Permit
from monitor.pages.page import MAX_BYTES, MAX_DEPTH, MAX_NODES, refuse_beyond_limits

_LIMITS = {"size": MAX_BYTES, "nodes": MAX_NODES, "depth": MAX_DEPTH}
_MOST_FRAMES = 10
_DEEPEST_FRAME = 3
_THROUGH_FRAME = re.compile(r"[^|(]*?/i?frame(?:\[[^]]*\])*(/[^|]+)")


@cache
def script(name: str) -> str:
    return files(__package__).joinpath(f"{name}.js").read_text()


@cache
def _settle_and_snapshot() -> str:
    snapshot = f"window[Symbol.for('recordmon')].whileRendered(() => ({script('snapshot')})(how))"
    return f"async (how) => ({{ ...(await ({script('settle')})(how)), ...{snapshot} }})"


@dataclass(frozen=True)
class Looking:
    """What for, and how."""

    wanted: tuple[str, ...]  # XPaths
    control: bool = False  # a displayed element will do, where records need text
    news: bool = False  # the records that were there before the last action are not the ones
    visibility: bool = False
    all_frames: bool = False  # otherwise frames are read only if the page itself lacks what is wanted


@dataclass
class Dom:
    xml: str
    places: list[tuple[Frame, int, bool]]  # of each element: its frame, its number there, and whether it is unseen
    settled: bool
    live: bool
    traffic: Traffic
    encoding: str

    @property
    def unseen(self) -> frozenset[int]:
        return frozenset(place for place, (_, _, unseen) in enumerate(self.places) if unseen)

    async def element(self, place: int) -> ElementHandle:
        frame, number, _ = self.places[place]
        handle = await frame.evaluate_handle("number => window[Symbol.for('recordmon')].elements[number]", number)
        element = handle.as_element()
        assert element
        return element


async def read_frame(frame: Frame, looking: Looking, gate: Gate, permit: Permit, depth: int = 0) -> Dom:
    taken = await _snapshot(frame, looking, gate)
    refuse_beyond_limits(**taken["size"])
    unseen = set(map(int, taken["unseen"].split()))
    places = [(frame, number, number in unseen) for number in range(taken["elements"])]
    traffic = Traffic(*(taken[name] for name in Traffic._fields))._replace(not_found=tuple(taken["not_found"]))
    dom = Dom(taken["xml"], places, taken["settled"], taken["live"], traffic, taken["encoding"])

    async def read_inner(place: int) -> Dom | None:
        inner = await (await dom.element(place)).content_frame()
        if inner is None or not inner.url.startswith(("http", "about:")):
            return None
        if inner.url.startswith("http"):
            await permit(inner.url)
        with suppress(Error):  # advertisements come and go
            return await read_frame(inner, replace(looking, wanted=_within(looking.wanted)), gate, permit, depth + 1)
        return None

    wanted = depth < _DEEPEST_FRAME and (looking.all_frames or not taken["present"])
    frames = taken["frames"][: _MOST_FRAMES * wanted]
    inners = dict(zip(frames, await asyncio.gather(*map(read_inner, frames))))
    for place in reversed(taken["frames"]):
        inner = inners.get(place)
        dom.xml = dom.xml.replace(f"<?frame {place}?>", inner.xml if inner else "")
        if inner:
            dom.places[place + 1 : place + 1] = inner.places
            dom.settled, dom.live = dom.settled and inner.settled, dom.live or inner.live
            dom.traffic = Traffic(*map(operator.add, dom.traffic, inner.traffic))
    refuse_beyond_limits(size=len(dom.xml) // 2, nodes=len(dom.places))
    return dom


def _within(xpaths: tuple[str, ...]) -> tuple[str, ...]:
    """What is left of each path inside the frame that it leads through."""
    return tuple(found[1] if (found := _THROUGH_FRAME.fullmatch(xpath)) else xpath for xpath in xpaths)


async def _snapshot(frame: Frame, looking: Looking, gate: Gate) -> dict[str, Any]:
    while True:
        how = vars(looking) | {"wanted": list(looking.wanted), "limit": 1000 * gate.patience, "limits": _LIMITS}
        try:
            return await frame.evaluate(_settle_and_snapshot(), how)  # type: ignore[no-any-return]
        except Error as error:
            if "context was destroyed" not in error.message:  # otherwise it has gone on to another page
                raise

"""What a fetcher is asked for, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

from monitor.extract.page import Page


@dataclass(frozen=True)
class Request:
    url: str
    keyword: str
    timeout: float
    records: tuple[str, ...] = ()  # XPaths of the records to wait for
    outline: str | None = None  # take a screenshot, with what this XPath selects outlined; "" outlines nothing


@dataclass(frozen=True)
class Visit:
    page: Page
    settled: bool = True  # False when the results were still changing as time ran out
    screenshot: bytes | None = None
    retry_after: str | None = None


class Session(Protocol):
    """One site's cookies and connections."""

    async def prepare(self) -> None: ...
    async def visit(self, request: Request) -> Visit: ...
    async def aclose(self) -> None: ...

"""What a fetcher is asked for, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol
from urllib.parse import urlsplit

from monitor.errors import PageError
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


class Session(Protocol):
    """One site's cookies and connections."""

    async def visit(self, request: Request) -> Visit: ...
    async def close(self) -> None: ...


def require_web_address(url: str) -> None:
    if urlsplit(url).scheme not in ("http", "https"):
        raise PageError(f"only http and https addresses are opened, not {url[:80]!r}")


def without_login(url: str) -> str:
    """A page's links are resolved against its address, and must not inherit its password."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()

"""recordmon from Python: on pages that the caller has fetched, and on a workspace's stored data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from monitor import toml_files
from monitor.clock import stamp
from monitor.config import load_config
from monitor.config.site import DEFAULT_THRESHOLD
from monitor.errors import RecordmonError
from monitor.fields.field_type import Value
from monitor.pages.documents import source_of
from monitor.pages.page import Page
from monitor.signature.layout import Signature, signatures_for
from monitor.store.files import write_whole
from monitor.store.versions import dump_signatures, load_signatures
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import parse_wrapper, rewritten
from monitor.verify.decision import decide
from monitor.verify.drafting import Circumstances, for_any_address
from monitor.verify.inputs import Fetched, Memory
from monitor.verify.search import Search, memory_after


@dataclass(frozen=True)
class Extractor:
    """A wrapper, and what its healthy pages have looked like."""

    wrapper: str  # the text of its file
    signatures: Sequence[Signature] = field(default=(), repr=False)

    @staticmethod
    def load(path: str | Path) -> "Extractor":
        """From a wrapper file, and the signature file beside it if there is one."""
        text, beside = toml_files.read_text(Path(path)), Path(path).with_suffix(".signature.json")
        signatures = load_signatures(toml_files.read_text(beside)) if beside.exists() else []
        return Extractor(text, signatures_for(parse_wrapper(text, path), signatures))

    def save(self, path: str | Path) -> None:
        """The signature file holds recent values, since repairs are surer with them."""
        write_whole(Path(path), self.wrapper)
        write_whole(Path(path).with_suffix(".signature.json"), dump_signatures(self.signatures))


@dataclass(frozen=True)
class Result:
    status: str  # as in `recordmon run`
    records: list[dict[str, Value]]  # none, unless they can be trusted
    message: str
    extractor: Extractor  # for the next page: it has learned from this one, or been repaired


def discover(page: str | bytes, url: str, keyword: str = "", locale: str | None = None) -> Extractor:
    """For a list, an item, a text, JSON or a feed. Raises RecordmonError where `recordmon add` would refuse."""
    draft = for_any_address(Circumstances("", locale), [_page(page, url, keyword)])
    if draft.refusal or not (draft.wrapper and draft.signature):
        raise RecordmonError(f"no wrapper was found: {draft.refusal}")
    return Extractor(rewritten("", draft.wrapper), [draft.signature])


def extract_records(
    extractor: Extractor, page: str | bytes, url: str, keyword: str = "", locale: str | None = None
) -> Result:
    """The page's records, if they verify. The wrapper stays as it is."""
    return _check(extractor, _page(page, url, keyword), locale, "off", DEFAULT_THRESHOLD)


def repair(
    extractor: Extractor,
    page: str | bytes,
    url: str,
    keyword: str = "",
    locale: str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Result:
    """As `extract_records`, but a wrapper that no longer fits is repaired, if the repair is sure enough."""
    return _check(extractor, _page(page, url, keyword), locale, "auto", threshold)


def read_records(workspace: str | Path, site: str) -> list[dict[str, Value]]:
    """The site's current records, each item once."""
    with _opened(workspace, site) as opened:
        return [row.record.values for row in opened.records.current(site)]


def read_changes(workspace: str | Path, site: str, since: datetime | None = None) -> list[dict[str, Any]]:
    """Oldest first. Each has `at`, `keyword`, `kind`, `record`, and in `fields` the values before and after."""
    with _opened(workspace, site) as opened:
        return [
            {
                "at": datetime.fromisoformat(row.at),
                "keyword": row.keyword or None,
                "kind": row.kind,
                "record": row.record.values,
                "fields": row.change.as_json()["fields"] if row.change.fields else {},
            }
            for row in opened.records.changes(site, stamp(since) if since else "")
        ]


def _page(page: str | bytes, url: str, keyword: str) -> Page:
    return Page(url, source_of(page)[1] if isinstance(page, bytes) else page.removeprefix("\ufeff"), keyword)


def _check(
    extractor: Extractor, page: Page, locale: str | None, mode: Literal["auto", "off"], threshold: float
) -> Result:
    wrapper = parse_wrapper(extractor.wrapper)
    memory = Memory(wrapper, extractor.signatures, threshold=threshold, repair=mode, locale=locale, can_refetch=False)
    (verdict,) = decide([Search(page.keyword, Fetched([page]))], memory).verdicts
    after = memory_after(memory, verdict.attempt, verdict.best)
    text = extractor.wrapper if after.wrapper is wrapper else rewritten(extractor.wrapper, after.wrapper)
    records = [record.values for record in verdict.records]
    return Result(verdict.status, records, verdict.message, Extractor(text, after.signatures))


def _opened(workspace: str | Path, site: str) -> Workspace:
    path = Path(workspace)
    config = load_config(path / "config.toml" if path.is_dir() else path, "none")
    config.site_names([site])
    return Workspace(config)

"""Writing the wrapper of a site whose wrapper is pending, because it is imported, or has yet to find anything."""

from collections.abc import Sequence
from dataclasses import replace

from monitor import sandbox
from monitor.check.reader import Reader
from monitor.check.versioning import announce
from monitor.config.site import Site
from monitor.report.wrapper_report import version_report
from monitor.signature.layout import Signature
from monitor.store.wrapper_text import rewritten
from monitor.verify.drafting import LIKELY, Circumstances, discovered
from monitor.verify.first_results import PENDING_WRAPPER
from monitor.verify.inputs import Fetched
from monitor.verify.search import Search
from monitor.verify.selections import of_selection
from monitor.verify.verdict import Verdict


def circumstances(name: str, site: Site, seen: Sequence[str] = ()) -> Circumstances:
    return Circumstances(name, site.locale, site.has_pages, site.fetcher != "http", seen)


async def learn_from_first_results(reader: Reader, searches: Sequence[Search], verdicts: Sequence[Verdict]) -> bool:
    """Returns whether the wrapper has been written. No baseline starts, so that the results are announced as new."""
    found = {verdict.keyword for verdict in verdicts if len(verdict.records) > 1 or verdict.status == "broken"}
    pages = [each.fetched.pages[0] for each in searches if each.keyword in found]
    if not pages or reader.options.dry_run:
        return False
    site = replace(circumstances(reader.name, reader.site), has_pages=False, has_results=True, least_chance=LIKELY)
    draft = await sandbox.run(discovered, site, pages)
    is_borne_out = draft.has_keyword or any(verdict.records for verdict in verdicts)
    if draft.refusal or draft.kind != "list" or not is_borne_out or not (draft.wrapper and draft.signature):
        return False
    is_other_link = reader.site.next_page and draft.next_page and draft.next_page != reader.site.next_page
    controls = {str(reader.site.next_page): draft.next_page} if is_other_link else {}
    wrapper = draft.wrapper.model_copy(update={"controls": reader.version.wrapper.controls | controls})
    _write(reader, rewritten("", wrapper), draft.signature)
    return True


async def learn_from_first_page(reader: Reader, fetched: Fetched) -> None:
    """For an imported watch, of which only a selector is known, if that."""
    if fetched.stuck or not fetched.pages or fetched.pages[0].status >= 400 or reader.options.dry_run:
        return
    site = circumstances(reader.name, reader.site)
    draft = await sandbox.run(of_selection, site, fetched.pages[0], reader.version.wrapper.layouts[0])
    if not draft.refusal:
        _write(reader, rewritten("", draft.wrapper) if draft.wrapper else PENDING_WRAPPER, draft.signature)


def _write(reader: Reader, text: str, signature: Signature | None) -> None:
    workspace, before = reader.workspace, reader.version
    with workspace.db.transaction():
        reader.version = workspace.versions.add(reader.name, text, "discovered", [signature] if signature else [])
        announce(workspace, reader.version, version_report(workspace, before, reader.version))
